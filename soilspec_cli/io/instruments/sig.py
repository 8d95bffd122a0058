"""Spectra Vista (SVC) .sig files: wavelength, reference, target, and reflectance in percent."""

from pathlib import Path

import numpy as np

from soilspec_cli.io.file_scans import FileScans, damaged, one_scan
from soilspec_cli.io.instruments.keyed_text import number_columns, split_at_marker

MOST_OVERLAP_NM = 100


def read_scan(file: Path, data: bytes) -> FileScans:
    _, lines = split_at_marker(file, data, "data=")
    wavelengths, _, _, percent = number_columns(file, lines, 4)
    if not np.isfinite(wavelengths).all() or (np.diff(wavelengths) < -MOST_OVERLAP_NM).any():
        raise damaged(file, "its wavelengths are out of order")
    # An unprocessed file steps back where detectors overlap. The later detector is kept there,
    # as in the files that the maker's software has processed.
    lowest_to_come = np.minimum.accumulate(wavelengths[::-1])[::-1]
    keep = np.append(wavelengths[:-1] < lowest_to_come[1:], True)
    return one_scan(file, wavelengths[keep], percent[keep] / 100, "reflectance")
