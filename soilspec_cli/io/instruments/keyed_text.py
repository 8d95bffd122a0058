"""What .sed and .sig files share: lines of settings, a marker, then columns of numbers."""

import re
from pathlib import Path

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.io.file_scans import damaged


def split_at_marker(file: Path, data: bytes, marker: str) -> tuple[str, list[str]]:
    """The settings above the marker's line, and the lines below it that are not blank."""
    text = data.decode("latin-1")  # only ASCII is used, and comments may be in any code page
    found = re.search(rf"^{marker}[ \t]*\r?$", text, re.IGNORECASE | re.MULTILINE)
    lines = [line for line in text[found.end() :].splitlines() if line.strip()] if found else []
    if not found or len(lines) < 3:
        raise damaged(file, f"no values follow a '{marker}' line")
    return text[: found.start()], lines


def number_columns(file: Path, lines: list[str], width: int) -> Array:
    """The (width, bands) numbers, with either decimal mark."""
    try:
        rows = np.loadtxt([line.replace(",", ".") for line in lines], comments=None, ndmin=2)
    except ValueError as error:
        raise damaged(file, f"among its values, {str(error).split(';')[0]}") from error
    if rows.shape[1] != width:
        raise damaged(file, f"it has {rows.shape[1]} columns of values, not {width}")
    return rows.T
