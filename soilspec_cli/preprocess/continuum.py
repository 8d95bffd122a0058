"""Continuum removal."""

from typing import Literal

import numpy as np
import scipy  # which imports its parts when they are first used

from soilspec_cli.common.arrays import Array
from soilspec_cli.preprocess.step import Step


class ContinuumRemoval(Step):
    """Divide each spectrum by its upper convex hull.

    On absorbance this is prospectr's type A: hull(1/x) · x - 1. In a config the earlier steps tell
    which it is; in Python, say `unit="absorbance"`.

    References
    ----------
    Clark and Roush (1984), Journal of Geophysical Research 89, 6329-6340.

    Examples
    --------
    >>> ContinuumRemoval(wavelengths=[500, 600, 700]).fit_transform([[0.2, 0.15, 0.4]])
    array([[1. , 0.5, 1. ]])
    """

    fault = "has an absorbance of 0, which has no continuum. Remove it before taking absorbance."

    def __init__(
        self,
        *,
        wavelengths: Array | None = None,
        unit: Literal["reflectance", "absorbance"] | None = None,
    ) -> None:
        self.wavelengths = wavelengths
        self.unit = unit

    def apply(self, X: Array) -> Array:
        inverted = (self.unit or self.unit_in_) == "absorbance"
        heights = 1 / X if inverted else X
        usable: Array = np.asarray(np.isfinite(heights).all(axis=1))
        hull = _upper_hull(self.wavelengths_in_, np.where(usable[:, None], heights, 0))
        # A dark end band is its own hull: 0 / 0 counts as touching it.
        removed: Array = np.divide(heights, hull, out=np.ones_like(hull), where=hull > 0)
        removed[~usable] = np.nan
        return 1 / removed - 1 if inverted else removed


def _upper_hull(wavelengths: Array, X: Array) -> Array:
    """The hull's slopes are the decreasing least-squares fit to the spectrum's own slopes."""
    scans, bands = X.shape
    if bands < 3:
        return X
    steps = np.diff(wavelengths)
    slopes = np.diff(X, axis=1) / steps
    # Each scan is scaled and put on its own level, so one call fits them all and none mix.
    slopes /= np.maximum(np.abs(slopes).max(axis=1, keepdims=True), np.finfo(float).tiny)
    levels = 3.0 * np.arange(scans)[:, None] - slopes
    starts = scipy.optimize.isotonic_regression(
        levels.ravel(), weights=np.tile(steps, scans)
    ).blocks[:-1]
    corner = np.zeros((scans, bands), dtype=bool)
    corner[np.divmod(starts, bands - 1)] = corner[:, -1] = True
    position = (wavelengths - wavelengths[0]) / (wavelengths[-1] - wavelengths[0])
    line = position + 2.0 * np.arange(scans)[:, None]
    hull: Array = np.interp(line, line[corner], X[corner])
    return hull
