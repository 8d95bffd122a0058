"""ASD binary files (FieldSpec, LabSpec), laid out as in 'ASD File Format version 8'."""

import re
import struct
from pathlib import Path

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.io.file_scans import WARNING, FileScans, damaged, detector_joins, one_scan

HEADER_BYTES = 484
# From byte 186: what was measured, first wavelength, step, number type, bands, alarms, joins.
_HEADER = struct.Struct("<186x B 4x f f B 4x H 216x B 21x f f")
# After the spectrum: whether a white reference was taken, two times, a description's length.
_REFERENCE_HEADER = struct.Struct("<H 16x H")
_NUMBER_TYPES = {0: "<f4", 2: "<f8"}
_KINDS = {0: "raw counts", 2: "radiance", 4: "irradiance", 6: "transmittance", 8: "absorbance"}
_REFLECTANCE = 1
_ALARMS = (
    "VNIR saturation",
    "SWIR1 saturation",
    "SWIR2 saturation",
    "SWIR1 cooling",
    "SWIR2 cooling",
)


def read_scan(file: Path, data: bytes) -> FileScans:
    if len(data) < HEADER_BYTES or not re.match(rb"ASD|as[2-8]", data):
        raise damaged(file, "it does not start with an ASD header of version 1 to 8")
    kind, first, step, number_type, count, alarms, *joins = _HEADER.unpack_from(data)
    if number_type not in _NUMBER_TYPES or not (100 < first < 5000 and 0.01 < step < 100):
        raise damaged(file, "its header describes no spectrum")
    dtype = np.dtype(_NUMBER_TYPES[number_type])
    values = _spectrum(file, data, HEADER_BYTES, count, dtype)
    if data.startswith(b"ASD"):  # the old format stores the ratio itself, and no reference
        has_reflectance = kind == _REFLECTANCE
    else:  # later ones store counts, whatever kind the header names
        start = HEADER_BYTES + count * dtype.itemsize
        if len(data) < start + _REFERENCE_HEADER.size:
            raise damaged(file, "it ends before its white reference")
        has_reflectance, text_bytes = _REFERENCE_HEADER.unpack_from(data, start)
        if has_reflectance:
            white = _spectrum(file, data, start + _REFERENCE_HEADER.size + text_bytes, count, dtype)
            # A processed copy may hold the ratio, beside a reference that is still in counts.
            if not (np.median(values) < 2 and np.median(white) > 1000 and file.suffix != ".asd"):
                with np.errstate(all="ignore"):
                    values = values / white
    if not has_reflectance:
        raise InputError(
            f"{file} holds {_KINDS.get(kind, 'a spectrum')} with no white reference, so it gives "
            "no reflectance. Scan again after taking a white reference, or leave the file out."
        )
    wavelengths = first + step * np.arange(count)
    fields = detector_joins([nm if first < nm < first + step * count else None for nm in joins])
    fields[WARNING] = " and ".join(name for bit, name in enumerate(_ALARMS) if alarms >> bit & 1)
    return one_scan(file, wavelengths, values, "reflectance", **fields)


def _spectrum(
    file: Path, data: bytes, start: int, count: int, dtype: np.dtype[np.generic]
) -> Array:
    if len(data) < start + count * dtype.itemsize:
        raise damaged(file, f"it ends within a spectrum of {count:,} bands")
    with np.errstate(invalid="ignore"):
        return np.frombuffer(data, dtype, count, start).astype(float)
