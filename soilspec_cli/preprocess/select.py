"""Keeping or dropping ranges of wavelengths."""

from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator
from scipy import sparse

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.data.grid import SAME_NM, describe
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.step import LinearStep

Range = tuple[float, float]


def _several(value: Any) -> Any:
    lone = isinstance(value, list | tuple) and value and not isinstance(value[0], list | tuple)
    return [value] if lone else value


def _within(wavelengths: Array, bounds: Range) -> Array:
    if bounds[0] > bounds[1]:
        raise InputError(f"The range [{bounds[0]:g}, {bounds[1]:g}] must go from low to high.")
    return (wavelengths >= bounds[0] - SAME_NM) & (wavelengths <= bounds[1] + SAME_NM)


class _Selection(LinearStep):
    def _keep(self, wavelengths: Array, mask: Array) -> Array:
        if not mask.any():
            raise InputError(
                f"{type(self).__name__.lower()} leaves none of the bands, {describe(wavelengths)}. "
                "Change its range, which is in nm."
            )
        self.weights_ = sparse.eye_array(len(wavelengths), format="csr")[np.flatnonzero(mask)]
        kept: Array = wavelengths[mask]
        return kept

    def leaves(self, unit: Unit) -> Unit:
        return unit


class Trim(_Selection):
    """Keep the bands in a range of nm, ends included.

    Examples
    --------
    >>> Trim((550, 700), wavelengths=[500, 600, 700]).fit_transform([[0.1, 0.2, 0.3]])
    array([[0.2, 0.3]])
    """

    def __init__(self, range_nm: Range, *, wavelengths: Array | None = None) -> None:
        self.range_nm = range_nm
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        return self._keep(wavelengths, _within(wavelengths, settings.range_nm))


class Exclude(_Selection):
    """Drop the bands in one or more ranges of nm, ends included.

    Examples
    --------
    >>> Exclude((550, 650), wavelengths=[500, 600, 700]).fit_transform([[0.1, 0.2, 0.3]])
    array([[0.1, 0.3]])
    """

    def __init__(
        self,
        ranges_nm: Annotated[list[Range] | Range, BeforeValidator(_several)],
        *,
        wavelengths: Array | None = None,
    ) -> None:
        self.ranges_nm = ranges_nm
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        keep = np.ones(len(wavelengths), dtype=bool)
        for bounds in settings.ranges_nm:
            keep &= ~_within(wavelengths, bounds)
        return self._keep(wavelengths, keep)
