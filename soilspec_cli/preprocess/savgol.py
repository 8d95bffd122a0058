"""Savitzky-Golay smoothing and derivatives."""

from math import factorial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.settings import Count, Positive, Whole
from soilspec_cli.data.grid import describe, shown, stretches, usual_step
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.step import LinearStep


class SavitzkyGolay(LinearStep):
    """Fit a polynomial in a moving window, and keep its value or derivative at the centre.

    As in prospectr there is no padding: half a window is dropped at each end of each stretch,
    and derivatives are per band step. Give the width as `window_nm`, `window_cm1` or `window`
    (in bands). The polynomial is fitted `along` nm or wavenumbers: by default, whichever the grid
    is even in.

    References
    ----------
    Savitzky and Golay (1964), Analytical Chemistry 36, 1627-1639.

    Examples
    --------
    >>> step = SavitzkyGolay(window=3, derivative=1, wavelengths=[500, 510, 520, 530])
    >>> step.fit_transform([[0.1, 0.2, 0.4, 0.8]])
    array([[0.15, 0.3 ]])
    """

    def __init__(
        self,
        window_nm: Positive | None = None,
        order: Whole = 2,
        derivative: Whole = 0,
        window: Count | None = None,
        along: Literal["nm", "wavenumber"] | None = None,
        window_cm1: Positive | None = None,
        *,
        wavelengths: Array | None = None,
    ) -> None:
        self.window_nm = window_nm
        self.order = order
        self.derivative = derivative
        self.window = window
        self.along = along
        self.window_cm1 = window_cm1
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        order, derivative = settings.order, settings.derivative
        half = _half_window(settings, wavelengths)
        centres = np.concatenate(
            [np.arange(len(wavelengths))[s][half:-half] for s in stretches(wavelengths)]
        )
        if not len(centres):
            raise InputError(
                f"savgol: a window of {2 * half + 1} bands does not fit in "
                f"{describe(wavelengths, self.axis_)}. Use a narrower window."
            )
        bands = centres[:, None] + np.arange(-half, half + 1)
        # True offsets, so that an uneven grid is fitted rightly too; within ±1 for accuracy.
        places = _places(wavelengths, settings.along)
        offsets = (places[bands] - places[centres, None]) / (usual_step(places) * half)
        shapes, which = np.unique(offsets, axis=0, return_inverse=True)
        filters = np.linalg.pinv(shapes[..., None] ** np.arange(order + 1))[:, derivative]
        filters *= factorial(derivative) / half**derivative
        starts = np.arange(len(centres) + 1) * bands.shape[1]
        self.weights_ = sparse.csr_array(
            (filters[which].ravel(), bands.ravel(), starts), shape=(len(centres), len(wavelengths))
        )
        kept: Array = wavelengths[centres]
        return kept

    def leaves(self, unit: Unit) -> Unit:
        return "other" if self.derivative else unit


def _places(wavelengths: Array, along: str | None) -> Array:
    """Where the bands lie, ascending, on the axis along which the polynomial is fitted."""
    wavenumbers = -1e7 / np.maximum(wavelengths, 1)
    in_nm, in_wavenumbers = (
        np.quantile(np.abs(np.diff(at) / usual_step(at) - 1), 0.75)
        for at in (wavelengths, wavenumbers)
    )
    if along == "nm" or (along is None and not in_wavenumbers < in_nm / 2):
        return wavelengths
    steps = np.diff(wavenumbers) / usual_step(wavenumbers)
    # Headers are rounded, so steps that are nearly whole are whole.
    return np.cumsum(np.r_[0, np.where(np.abs(steps - 1) < 0.15, 1, steps)])


def _half_window(settings: Any, wavelengths: Array) -> int:
    widths = [w for w in (settings.window_nm, settings.window_cm1, settings.window) if w]
    if len(widths) > 1 or not widths or (settings.window and not settings.window % 2):
        raise InputError(
            "savgol: give either window_nm, window_cm1, or window as an odd number of bands."
        )
    places, unit = shown(wavelengths, "wavenumber" if settings.window_cm1 else "nm")
    step = abs(usual_step(places))
    slack = 0.02 if settings.window_cm1 else 1e-6  # wavenumbers in headers are coarsely rounded
    window: int = settings.window or 2 * int(widths[0] / step / 2 + slack) + 1
    if window < 3 or window <= settings.order:
        raise InputError(
            f"savgol: the window holds {window} band(s) {step:g} {unit} apart, too few for order "
            f"{settings.order}. Widen it, or smooth before resampling."
        )
    if settings.derivative > settings.order:
        raise InputError(
            f"savgol: derivative {settings.derivative} needs an order at least as high."
        )
    return window // 2
