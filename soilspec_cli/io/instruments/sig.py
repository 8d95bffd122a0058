"""Spectra Vista (SVC) .sig files: wavelength, reference, target, and reflectance in percent."""

import re
from pathlib import Path

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.io.file_scans import WARNING, FileScans, damaged, detector_joins, one_scan
from soilspec_cli.io.instruments.keyed_text import number_columns, split_at_marker

MOST_OVERLAP_NM = 100


def read_scan(file: Path, data: bytes) -> FileScans:
    settings, lines = split_at_marker(file, data, "data=")
    wavelengths, _, _, percent = number_columns(file, lines, 4)
    if not np.isfinite(wavelengths).all() or (np.diff(wavelengths) < -MOST_OVERLAP_NM).any():
        raise damaged(file, "its wavelengths are out of order")
    # An unprocessed file steps back where detectors overlap. The later detector is kept there,
    # as in the files that the maker's software has processed.
    lowest_to_come = np.minimum.accumulate(wavelengths[::-1])[::-1]
    keep = np.append(wavelengths[:-1] < lowest_to_come[1:], True)
    fields = detector_joins(_joins(settings, wavelengths, wavelengths[keep]))
    fields[WARNING] = _errors(settings)
    return one_scan(file, wavelengths[keep], percent[keep] / 100, "reflectance", **fields)


def _joins(settings: str, written: Array, kept: Array) -> list[float | None]:
    """Where the wavelengths step back, or where the maker's software says that it cut them."""
    starts = written[1:][np.diff(written) <= 0].tolist()
    if not starts and (cut := re.search(r"Overlap: Remove @ ([0-9]+), ?([0-9]+)", settings)):
        starts = [float(nm) for nm in cut.groups()]
    ends = [float(kept[kept < start][-1]) for start in starts if start > kept[0]]
    if len(ends) == 1:  # two detectors: the second runs to the end
        ends.append(float(kept[-1]))
    return list(ends) if len(ends) == 2 else [None, None]


def _errors(settings: str) -> str:
    found = re.search(r"^error= *([0-9]+) *, *([0-9]+)", settings, re.MULTILINE)
    codes = zip(("reference", "target"), found.groups() if found else "00", strict=True)
    return " and ".join(f"error {code} in the {scan}" for scan, code in codes if code.strip("0"))
