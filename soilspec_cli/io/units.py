"""Reflectance, percent and absorbance: converting them, and telling them apart."""

from dataclasses import replace

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.file_scans import FileScans
from soilspec_cli.io.options import FileUnit

BRIGHTEST = 1.2  # a scan's median reflectance; a white panel can pass 1 slightly
DARKEST = 4.0  # a scan's median absorbance
CLEAR_SLOPE = 1.25  # between blue and near infrared; soils are usually beyond 2


class UnitNeededError(InputError):
    """A table was given with no unit."""

    def __init__(self, block: FileScans) -> None:
        self.likely = likely_unit(block.values, block.wavelengths)
        hint = f"like {self.likely}" if self.likely else "like reflectance or absorbance"
        super().__init__(
            f"{block.file}: a table does not say what its values are; these look {hint}. "
            "Set `unit` (--unit on the command line) to reflectance, percent or absorbance."
        )


def as_reflectance(scans: Scans) -> Scans:
    """Convert in place: a large library has no room for a copy."""
    values = scans.values
    if scans.unit == "absorbance":
        with np.errstate(over="ignore"):
            np.power(10.0, np.negative(values, out=values), out=values)
    elif scans.unit == "percent":
        values /= 100
    return replace(scans, values=np.ascontiguousarray(values), unit="reflectance")


def levels(values: Array) -> Array:
    """Each scan's median over a spread of bands, which noisy edges and water bands barely move."""
    spread = np.sort(values[:, :: max(1, values.shape[1] // 24)], axis=1)  # NaN sorts last
    counts = np.isfinite(spread).sum(axis=1)
    middle: Array = spread[np.arange(len(spread)), counts // 2]
    return middle


def likely_unit(values: Array, wavelengths: Array) -> FileUnit | None:
    """The unit that the values show, or None if both reflectance and absorbance would fit."""
    level = _typical(levels(values))
    rises = _rises(values, wavelengths)
    if level > DARKEST or (level > BRIGHTEST and rises):
        return "percent"
    if level > BRIGHTEST or rises is False:
        return "absorbance"
    return "reflectance" if rises else None


def check_unit(block: FileScans, unit: FileUnit) -> None:
    """Refuse a unit that the block as a whole contradicts."""
    level = _typical(levels(block.values))
    likely = likely_unit(block.values, block.wavelengths)
    if level > 100 * BRIGHTEST or level < -0.05:
        raise InputError(
            f"{block.file}: a typical value is {level:.4g}, which is not {unit}. "
            "Export the scans as reflectance, not as counts or after preprocessing."
        )
    if likely != unit and (likely or (unit == "percent" and level <= BRIGHTEST)):
        slope = {True: ", rising from blue to infrared", False: ", falling from blue to infrared"}
        rises = _rises(block.values, block.wavelengths)
        raise InputError(
            f"{block.file}: the unit is given as {unit}, but the values look like "
            f"{likely or 'reflectance or absorbance'} (typically {level:.3g}"
            f"{'' if rises is None else slope[rises]}). Set the unit to {likely or 'one of those'}."
        )


def check_each_scan(block: FileScans, unit: FileUnit) -> None:
    """Refuse scans in percent among others that are not, as pasting two tables together gives."""
    if unit == "percent":
        return
    level = levels(block.values)
    if len(over := np.flatnonzero(level > DARKEST)):
        name = f"sample '{list(block.meta['sample_id'])[over[0]]}'"
        raise InputError(
            f"{block.file}: {name} has values around {level[over[0]]:.3g}, which look like "
            f"percent, not {unit}. Put all the scans of a table in one unit."
        )


def _typical(numbers: Array) -> float:
    known = numbers[np.isfinite(numbers)]
    return float(np.median(known)) if len(known) else np.nan


def _rises(values: Array, wavelengths: Array) -> bool | None:
    """Whether nearly all scans rise, or fall, from blue to near infrared.

    Iron oxides and organic matter absorb blue light, so soil reflectance rises there and its
    absorbance falls.
    """
    windows = [
        slice(*np.searchsorted(wavelengths, ends).tolist()) for ends in ((400, 500), (750, 1300))
    ]
    if any(window.stop - window.start < 3 for window in windows):
        return None
    blue, infrared = (levels(values[:, window]) for window in windows)
    known = np.isfinite(blue) & np.isfinite(infrared)
    if known.any() and np.mean((infrared / CLEAR_SLOPE > blue)[known]) >= 0.8:
        return True
    if known.any() and np.mean((blue / CLEAR_SLOPE > infrared)[known]) >= 0.8:
        return False
    return None
