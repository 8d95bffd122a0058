"""The file formats. Each is one module and one line in `FORMATS`."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from soilspec_cli.common.errors import InputError
from soilspec_cli.io import limits
from soilspec_cli.io.file_scans import EXPORT, FileScans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.tables.table import Table


@dataclass(frozen=True)
class Format:
    """A module with `open_tables(file, options)` if `is_table`, or else `read_scan(file, data)`.

    It is imported when first used, and its libraries with it.
    """

    module: str
    suffixes: tuple[str, ...]
    is_table: bool = False
    signature: bytes | None = None  # a regex for the first bytes, for files with other suffixes

    def load(self) -> Any:
        return import_module(f"{__package__}.{self.module}")


TEXT = Format("tables.text", (".csv", ".tsv", ".txt", ".dpt"), is_table=True)
FORMATS = (
    TEXT,
    Format("tables.workbook", (".xlsx", ".xlsm", ".xls", ".ods"), is_table=True),
    Format("tables.parquet", (".parquet", ".pq"), is_table=True, signature=rb"PAR1"),
    Format("instruments.asd", (".asd",), signature=rb"ASD|as[2-8]"),
    Format("instruments.sed", (".sed",)),
    Format("instruments.sig", (".sig",)),
    Format("instruments.opus", (".opus",), signature=rb"\n\n\xfe\xfe"),
)
SUFFIXES = {suffix: entry for entry in FORMATS for suffix in entry.suffixes}
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
_AFTER_ASD = re.compile(r"\.asd\.(?:sco|ref|txt)$", re.IGNORECASE)  # as ASD's own software saves
_NO_SCANS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)": "a web page. Download the file itself",
}
_UNSUPPORTED = (
    ".spc",
    ".spa",
    ".spg",
    ".sp",
    ".jdx",
    ".dx",
    ".mat",
    ".rds",
    ".rda",
    ".rdata",
    ".pdf",
)


def is_known(file: Path) -> bool:
    """Whether a file in a folder is taken for scans. OPUS and old ASD files end in a number."""
    suffix = _uncompressed(file).suffix.lower()
    return suffix in SUFFIXES or suffix[1:].isdigit() or bool(_AFTER_ASD.search(file.name))


def scan_name(file: Path) -> str:
    """The file's name without its suffix.

    Old ASD files keep theirs (.000, .001): it counts scans, where OPUS's .0, .1 counts replicates.
    """
    plain = _uncompressed(file)
    if _AFTER_ASD.search(plain.name):
        return plain.name.rsplit(".", 2)[0]
    return plain.name if re.fullmatch(r"\.[0-9]{3}", plain.suffix) else plain.stem


def open_file(file: Path, options: ReadOptions) -> FileScans | list[Table]:
    """An instrument file's scan, or a table file's tables."""
    try:
        entry = _format_of(file)
        size = file.stat().st_size
        if entry.is_table:
            limits.check(file, "bytes", size, limits.TABLE_BYTES, "Split it into several files.")
            return list(entry.load().open_tables(file, options))
        limits.check(file, "bytes", size, limits.INSTRUMENT_BYTES, "It cannot be one scan.")
        scan: FileScans = entry.load().read_scan(file, file.read_bytes())
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror or error}.") from error
    return scan


def _uncompressed(file: Path) -> Path:
    return file.with_suffix("") if file.suffix.lower() in COMPRESSED else file


def _format_of(file: Path) -> Format:
    if not file.is_file():
        raise InputError(f"{file} is not a regular file. Save the data to a file and name that.")
    with file.open("rb") as stream:
        start = stream.read(256)
    for signature, what in _NO_SCANS.items():
        if re.match(signature, start):
            raise InputError(f"{file} is not a supported scan file: it is {what}.")
    if file.suffix.lower() in _UNSUPPORTED:
        raise InputError(f"{file} is not a supported scan file. {EXPORT}")
    if known := SUFFIXES.get(file.suffix.lower()):
        return known
    return next((f for f in FORMATS if f.signature and re.match(f.signature, start)), TEXT)
