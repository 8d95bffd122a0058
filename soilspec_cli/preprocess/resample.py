"""Interpolating onto another grid."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy import sparse

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.settings import Positive
from soilspec_cli.common.threads import blocks
from soilspec_cli.data.grid import (
    SAME_NM,
    Axis,
    covered,
    describe,
    linear_weights,
    on_axis,
    stretches,
    to_nm,
)
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.step import LinearStep

MOST_BANDS = 20_000


class Resample(LinearStep):
    """Interpolate at the multiples of `step_nm` or `step_cm1`, or at the wavelengths in `to`.

    Nothing is averaged, and nothing is put in a gap or past the ends.

    Examples
    --------
    >>> step = Resample(step_nm=50, method="linear", wavelengths=[500, 600, 700])
    >>> step.fit_transform([[0.1, 0.2, 0.4]])
    array([[0.1 , 0.15, 0.2 , 0.3 , 0.4 ]])
    """

    def __init__(
        self,
        step_nm: Positive | None = None,
        method: Literal["spline", "linear"] = "spline",
        to: Sequence[float] | None = None,
        step_cm1: Positive | None = None,
        *,
        wavelengths: Array | None = None,
    ) -> None:
        self.step_nm = step_nm
        self.method = method
        self.to = to
        self.step_cm1 = step_cm1
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        wanted = self._wanted(wavelengths)
        self.weights_ = linear_weights(wavelengths, wanted)
        if self.method == "spline" and self.weights_.nnz > len(wanted):
            self.weights_ = _spline_weights(wavelengths, wanted)
        return wanted

    def leaves(self, unit: Unit) -> Unit:
        return unit

    def _wanted(self, wavelengths: Array) -> Array:
        if [self.to is None, self.step_nm is None, self.step_cm1 is None].count(False) != 1:
            raise InputError("resample: give either step_nm, step_cm1 or to.")
        if self.to is not None:
            wanted = np.unique(np.asarray(self.to, dtype=float))
            outside = wanted[~covered(wavelengths, wanted)]
            if len(outside):
                raise InputError(
                    f"resample: {some(outside)} nm lie outside {describe(wavelengths)}. "
                    "Take them out of 'to'."
                )
            if not len(wanted):
                raise InputError("resample: 'to' is empty. List the wavelengths.")
            return wanted
        axis: Axis = "wavenumber" if self.step_cm1 else "nm"
        name, step = ("step_cm1", self.step_cm1) if self.step_cm1 else ("step_nm", self.step_nm)
        first, last = np.sort(on_axis(wavelengths[[0, -1]], axis)) / step
        if last - first > MOST_BANDS:
            raise InputError(f"resample: {name} gives over {MOST_BANDS:,} bands. Raise it.")
        multiples = np.arange(max(np.floor(first), axis == "wavenumber"), np.ceil(last) + 1)
        wanted = np.sort(to_nm(multiples * step, axis))
        if not len(wanted := wanted[covered(wavelengths, wanted)]):
            raise InputError(
                f"resample leaves no band in {describe(wavelengths, axis)}. Lower {name}."
            )
        return wanted


def _spline_weights(wavelengths: Array, wanted: Array) -> sparse.csr_array:
    """Not-a-knot cubic splines, one per stretch, as a matrix: their response to each band."""
    from scipy.interpolate import make_interp_spline  # slow to import, and seldom needed

    parts = []
    for stretch in stretches(wavelengths):
        knots = wavelengths[stretch]
        inside = wanted[(wanted >= knots[0] - SAME_NM) & (wanted <= knots[-1] + SAME_NM)]
        columns = []
        for bands in blocks(len(knots), 512):
            units = np.eye(len(knots), bands.stop - bands.start, -bands.start)
            response = make_interp_spline(knots, units, k=min(3, len(knots) - 1))(inside)
            columns.append(sparse.csr_array(np.where(np.abs(response) > 1e-15, response, 0)))
        parts.append(sparse.hstack(columns))
    return sparse.block_diag(parts, format="csr")
