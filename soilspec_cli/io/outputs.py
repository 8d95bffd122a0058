"""Refusing an output that would destroy something, or that its name would misdescribe."""

import gzip
from collections.abc import Callable, Iterable
from pathlib import Path

from soilspec_cli.common.errors import InputError


def refuse_overwriting(
    out: Path, inputs: Iterable[str | Path | None], is_ours: Callable[[Path], bool], force: bool
) -> None:
    """Only what soilspec wrote may be replaced, unless forced; an input never."""
    if not out.exists():
        return
    if not out.is_file():
        raise InputError(f"{out} is not a file. Give the name of a file to write.")
    if any(file and Path(file).exists() and out.samefile(file) for file in inputs):
        raise InputError(f"{out} is also an input, and would be overwritten. Choose another --out.")
    if not force and out.stat().st_size and not is_ours(out):
        raise foreign(out)


def foreign(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and is not an earlier result of this command. Choose another --out, or "
        "replace it with --force."
    )


def check_csv_name(out: Path) -> None:
    if Path(out.name.lower().removesuffix(".gz")).suffix not in (".csv", ".txt", ""):
        raise InputError(f"{out}: this is written as CSV. End the name in .csv or .csv.gz.")


def first_line(path: Path) -> str:
    """By which a table of ours is known again; empty if there is none to read."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return file.readline(2**16).decode(errors="replace").rstrip("\r\n")
    except (OSError, EOFError):
        return ""


def is_model(path: Path) -> bool:
    """By the name of the archive's first member, which a damaged model still has."""
    try:
        with path.open("rb") as file:
            return b"model.json" in file.read(64)
    except OSError:
        return False
