"""Keeping or dropping ranges of wavelengths."""

from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator
from scipy import sparse

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.data.bands import SURELY_NM
from soilspec_cli.data.grid import SAME_NM, describe
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.step import LinearStep

Range = tuple[float, float]


def _several(value: Any) -> Any:
    lone = isinstance(value, list | tuple) and value and not isinstance(value[0], list | tuple)
    return [value] if lone else value


Ranges = Annotated[list[Range] | Range | None, BeforeValidator(_several)]


def _within(wavelengths: Array, bounds: Range) -> Array:
    if bounds[0] > bounds[1]:
        raise InputError(f"The range [{bounds[0]:g}, {bounds[1]:g}] must go from low to high.")
    return (wavelengths >= bounds[0] - SAME_NM) & (wavelengths <= bounds[1] + SAME_NM)


def _share_on(places: Array, bounds: Range) -> float:
    """How much of a range lies between the first band and the last."""
    inside = min(bounds[1], places.max()) - max(bounds[0], places.min())
    return float(max(inside + SAME_NM, 0) / (bounds[1] - bounds[0] + SAME_NM))


class _Selection(LinearStep):
    """Ranges are in nm or in wavenumbers, under two settings' names."""

    keys: tuple[str, str]
    keeps: bool

    def _ranges(self) -> tuple[list[Range], list[Range]]:
        in_nm, in_wavenumbers = (_several(getattr(self.settings_, key)) or [] for key in self.keys)
        if bool(in_nm) == bool(in_wavenumbers):
            raise InputError(
                f"{type(self).__name__.lower()}: give either {' or '.join(self.keys)}."
            )
        return in_nm, [(min(bounds), max(bounds)) for bounds in in_wavenumbers]

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        inside = np.zeros(len(wavelengths), dtype=bool)
        for ranges, places in zip(
            self._ranges(), (wavelengths, 1e7 / np.maximum(wavelengths, 1)), strict=True
        ):
            for bounds in ranges:
                inside |= _within(places, bounds)
        if not len(rows := np.flatnonzero(inside == self.keeps)):
            raise self._misfit("leaves none of")
        self.weights_ = sparse.eye_array(len(wavelengths), format="csr")[rows]
        kept: Array = wavelengths[rows]
        return kept

    def review(self) -> None:
        (in_nm, in_wavenumbers), nm = self._ranges(), self.wavelengths_in_
        wavenumbers = 1e7 / np.maximum(nm, 1)
        if any(not _share_on(nm, b) for b in in_nm) or any(
            not _share_on(wavenumbers, b) for b in in_wavenumbers
        ):
            raise self._misfit("has a range outside")
        if self.axis_ != "wavenumber" and nm[-1] <= SURELY_NM:
            return
        for bounds in in_nm:
            share = _share_on(wavenumbers, bounds)
            if share >= 0.8 and share > _share_on(nm, bounds) + 0.1:
                raise self._misfit("has a range that, as nm, does not fit")
            if share >= 0.8:
                log.warning(
                    f"{type(self).__name__.lower()}: [{bounds[0]:g}, {bounds[1]:g}] is taken as "
                    f"nm. For wavenumbers, write {{{self.keys[1]}: [...]}}."
                )

    def _misfit(self, problem: str) -> InputError:
        nm = self.wavelengths_in_
        wavenumbers = "-".join(f"{1e7 / max(end, 1):.0f}" for end in nm[[-1, 0]])
        return InputError(
            f"{type(self).__name__.lower()} {problem} the bands, {describe(nm)} ({wavenumbers} "
            f"cm-1). Change or remove it. A bare range is in nm; for wavenumbers, write "
            f"{{{self.keys[1]}: [from, to]}}."
        )

    def leaves(self, unit: Unit) -> Unit:
        return unit


class Trim(_Selection):
    """Keep the bands in a range of nm or of wavenumbers, ends included.

    Examples
    --------
    >>> Trim((550, 700), wavelengths=[500, 600, 700]).fit_transform([[0.1, 0.2, 0.3]])
    array([[0.2, 0.3]])
    """

    keys, keeps, bare = ("range_nm", "range_cm1"), True, "range_nm"

    def __init__(
        self,
        range_nm: Range | None = None,
        range_cm1: Range | None = None,
        *,
        wavelengths: Array | None = None,
    ) -> None:
        self.range_nm = range_nm
        self.range_cm1 = range_cm1
        self.wavelengths = wavelengths


class Exclude(_Selection):
    """Drop the bands in one or more ranges of nm or of wavenumbers, ends included.

    Examples
    --------
    >>> Exclude((550, 650), wavelengths=[500, 600, 700]).fit_transform([[0.1, 0.2, 0.3]])
    array([[0.1, 0.3]])
    """

    keys, keeps, bare = ("ranges_nm", "ranges_cm1"), False, "ranges_nm"

    def __init__(
        self,
        ranges_nm: Ranges = None,
        ranges_cm1: Ranges = None,
        *,
        wavelengths: Array | None = None,
    ) -> None:
        self.ranges_nm = ranges_nm
        self.ranges_cm1 = ranges_cm1
        self.wavelengths = wavelengths
