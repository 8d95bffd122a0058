"""Scans as one file gives them, before any option but the file's own is applied."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.data import grid
from soilspec_cli.io import limits
from soilspec_cli.io.options import FileUnit

EXPORT = "Export the scans as CSV UTF-8 or xlsx, with the wavelengths as headers."
WARNING = "instrument_warning"  # the column for what an instrument said of a scan


@dataclass
class FileScans:
    """Some scans of one file. Lighter than `Scans`, as a folder makes thousands of them.

    Attributes
    ----------
    wavelengths : array of shape (bands,)
        In nm; put in ascending order on construction, with the values.
    values : array of shape (scans, bands)
    unit : the unit of the values, or None for a table, which does not say
    meta : each column as a list or Series of text
    headers : the file's own headers, bands aside
    axis : the axis on which the file gives its bands
    """

    file: Path
    wavelengths: Array
    values: Array
    unit: FileUnit | None
    meta: dict[str, Any] = field(default_factory=dict)
    headers: tuple[str, ...] = ()
    axis: grid.Axis = "nm"

    def __post_init__(self) -> None:
        nm = self.wavelengths
        limits.check(self.file, "bands", len(nm), limits.BANDS, "Resample the scans.")
        if len(nm) < 2 or not (np.isfinite(nm).all() and nm.min() > 0):
            raise damaged(self.file, "it has no usable wavelengths")
        if (np.diff(nm) < 0).any():
            order = np.argsort(nm)
            self.wavelengths, self.values = nm[order], self.values.take(order, axis=1)
        twice = self.wavelengths[1:][np.diff(self.wavelengths) <= grid.SAME_NM]
        if len(twice):
            raise InputError(f"{self.file}: the band at {twice[0]:g} nm is there twice. Keep one.")


def one_scan(
    file: Path, wavelengths: Array, values: Array, unit: FileUnit, **fields: str
) -> FileScans:
    """The block of an instrument file. A band that was not measured becomes NaN."""
    finite = np.isfinite(values)
    if not finite.any():
        raise damaged(file, "it holds no values")
    row = np.where(finite, values, np.nan).astype(float)[np.newaxis]
    return FileScans(file, wavelengths, row, unit, {name: [text] for name, text in fields.items()})


def detector_joins(joins: Sequence[float | None]) -> dict[str, str]:
    """The columns in which `splice` finds the last wavelength of the first and second detector."""
    return {f"splice{n}_nm": f"{nm:.7g}" if nm else "" for n, nm in zip((1, 2), joins, strict=True)}


def damaged(file: object, why: object) -> InputError:
    reason = str(why).rstrip(".")
    return InputError(f"{file} is damaged or cut short: {reason}. Copy or export it again.")
