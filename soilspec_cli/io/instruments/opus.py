"""Bruker OPUS files."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from brukeropus.file.block import FileBlock, pair_data_and_status_blocks
from brukeropus.file.data import Data
from brukeropus.file.parse import parse_directory, parse_header

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.file_scans import FileScans, damaged, one_scan
from soilspec_cli.io.options import FileUnit

# In diffuse reflectance, OPUS's 'absorbance' and 'log reflectance' are both log10 1/R.
_UNITS: dict[str, FileUnit] = {"r": "reflectance", "a": "absorbance", "logr": "absorbance"}
_UNITS |= {f"{key}_c": unit for key, unit in _UNITS.items()}  # the same, stored compactly
MOST_BLOCKS = 500


def read_scan(file: Path, data: bytes) -> FileScans:
    try:
        with np.errstate(all="ignore"):
            # Latest first: a spectrum corrected for the atmosphere comes before the raw one.
            pairs = pair_data_and_status_blocks(_spectrum_blocks(data))
            results = [pair for pair in pairs if pair[0].get_data_key() in _UNITS]
            if results:
                key = results[0][0].get_data_key()
                spectrum = Data(*results[0], key=key, vel=0)
                wavelengths, values = 1000 * spectrum.wl, np.asarray(spectrum.y, dtype=float)
    except Exception as error:  # the library has no error type of its own for a bad file
        raise damaged(file, f"it is not a sound OPUS file ({error})") from error
    if not results:
        raise InputError(
            f"{file} holds no single reflectance or absorbance spectrum. "
            "Save the result spectrum in OPUS, or leave the file out."
        )
    if values.shape != wavelengths.shape:
        raise damaged(file, "its spectrum is shorter than its axis")
    scan = one_scan(file, wavelengths, values, _UNITS[key])
    scan.axis = "wavenumber"
    return scan


def _spectrum_blocks(data: bytes) -> list[Any]:
    """The spectra and their axes. `read_opus` would also pass over blocks that are cut off."""
    _, start, most, _ = parse_header(data)
    blocks = []
    for kind, size, offset in parse_directory(data[start : start + 12 * min(most, MOST_BLOCKS)]):
        if size < 0 or offset + size > len(data):
            raise ValueError("a block runs past its end")
        block = FileBlock(data, kind, size, offset)
        if block.is_data_status():
            _check_parameters(data[offset : offset + size])
        if block.is_data_status() or block.is_data():
            block.parse()
            if block.parse_error:
                raise ValueError(block.parse_error)
            blocks.append(block)
    return blocks


def _check_parameters(block: bytes) -> None:
    """A negative length would send the library's parser round for ever."""
    position = 0
    while position < len(block) and block[position : position + 3] != b"END":
        (words,) = struct.unpack_from("<h", block, position + 6)
        if words < 0:
            raise ValueError("a parameter has a negative length")
        position += 8 + 2 * words
