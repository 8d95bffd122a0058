"""Spectral Evolution .sed files."""

import re
from pathlib import Path

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.file_scans import FileScans, damaged, one_scan
from soilspec_cli.io.instruments.keyed_text import number_columns, split_at_marker

# The headers of reflectance, best first, and the value that each gives to a perfect white.
_WHITE = {"Reflect. %": 100, "Reflect. [1.0]": 1, "Tgt./Ref. %": 100, "Tgt./Ref. [1.0]": 1}


def read_scan(file: Path, data: bytes) -> FileScans:
    settings, lines = split_at_marker(file, data, "Data:")
    headers = [header.strip() for header in lines[0].strip().split("\t")]
    if "Wvl" not in headers:
        raise damaged(file, "it has no 'Wvl' column")
    header = next((header for header in _WHITE if header in headers), None)
    if header is None:
        raise InputError(
            f"{file} has no reflectance column, only {', '.join(headers)}. "
            "Save the scan as reflectance, or leave the file out."
        )
    columns = dict(zip(headers, number_columns(file, lines[1:], len(headers)), strict=True))
    channels = re.search(r"^Channels: *([0-9]{1,9})", settings, re.MULTILINE)
    if channels and int(channels[1]) > len(lines) - 1:
        raise damaged(file, f"it has {len(lines) - 1:,} of its {channels[1]} channels")
    return one_scan(file, columns["Wvl"], columns[header] / _WHITE[header], "reflectance")
