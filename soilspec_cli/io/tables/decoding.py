"""A text file, compressed or not, as UTF-8 chunks of whole lines."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.io import limits
from soilspec_cli.io.file_scans import EXPORT, damaged

SAMPLE_BYTES = 2**18
# A few letters among many digits cannot tell one legacy code page from another.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
UNPACKING_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

Reader = Callable[[int], bytes]


def detect_encoding(file: Path) -> str:
    with _open(file) as stream:
        sample = stream.read(SAMPLE_BYTES)
    if len(sample) == SAMPLE_BYTES:
        while sample[-1:] >= b"\x80":  # never end inside a character
            sample = sample[:-4]
    match = from_bytes(
        sample, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(
            f"{file} is not a supported scan file, nor text in a usual encoding. {EXPORT} "
            "If it is such a table already, set `encoding`."
        )
    if match.encoding == "cp1252":
        log.warning("%s is read as cp1252. If names look wrong, set `encoding`.", file)
    return match.encoding


def line_chunks(file: Path, encoding: str, size: int) -> Iterator[bytes]:
    """About `size` bytes at a time, never ending inside a quoted cell."""
    stored, expanded = file.stat().st_size, 0
    with _open(file) as stream, decoding_errors(file, encoding):
        read, readline = _as_utf8(stream, encoding)
        while chunk := read(size):
            chunk += _rest_of_row(file, readline, b'"' in chunk and chunk.count(b'"') % 2 == 1)
            yield chunk if expanded else chunk.removeprefix(codecs.BOM_UTF8)
            expanded += len(chunk)
            limits.check_expansion(file, stored, expanded, limits.TABLE_BYTES)


@contextmanager
def decoding_errors(file: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{file} is not all {encoding} text. Save it as CSV UTF-8, or set `encoding` "
            "(cp1252 for Western Windows)."
        ) from None


def _as_utf8(stream: Any, encoding: str) -> tuple[Reader, Reader]:
    """The stream's `read` and `readline`. UTF-8 passes untouched, which is much faster."""
    ends_lines_with_newline = b"\n" in stream.readline(SAMPLE_BYTES)  # old Macs used \r alone
    stream.seek(0)
    if codecs.lookup(encoding).name in ("utf-8", "ascii") and ends_lines_with_newline:
        return stream.read, stream.readline
    text = io.TextIOWrapper(stream, encoding=encoding)
    return lambda size: text.read(size).encode(), lambda size: text.readline(size).encode()


def _rest_of_row(file: Path, readline: Reader, in_quotes: bool) -> bytes:
    lines = []
    for _ in range(100):  # an inch mark opens no cell, so do not wait for ever
        line = readline(limits.LINE_BYTES + 1)
        limits.check(file, "bytes in a line", len(line), limits.LINE_BYTES, "It is not a table.")
        lines.append(line)
        in_quotes ^= line.count(b'"') % 2 == 1
        if not in_quotes:
            break
    return b"".join(lines)


@contextmanager
def _open(file: Path) -> Iterator[Any]:
    suffix = file.suffix.lower()
    try:
        with ExitStack() as stack:
            if suffix != ".zip":
                yield stack.enter_context(_OPENERS.get(suffix, open)(file, "rb"))
                return
            archive = stack.enter_context(zipfile.ZipFile(file))
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise InputError(f"{file} holds {len(names)} files, not one table. Unpack it.")
            yield stack.enter_context(archive.open(names[0]))
    except PermissionError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}.") from error
    except UNPACKING_ERRORS as error:
        raise damaged(file, error) from error
