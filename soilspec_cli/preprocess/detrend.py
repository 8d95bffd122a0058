"""Removing a curved baseline."""

from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.settings import Whole
from soilspec_cli.data.grid import on_axis
from soilspec_cli.preprocess.step import Step


class Detrend(Step):
    """Take off each spectrum its least-squares polynomial, along the data's own axis.

    After `SNV`, this is prospectr's `detrend`.

    References
    ----------
    Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43, 772-777.

    Examples
    --------
    >>> Detrend(order=1, wavelengths=[500, 600, 700]).fit_transform([[1, 5, 3]])
    array([[-1.,  2., -1.]])
    """

    def __init__(self, order: Whole = 2, *, wavelengths: Array | None = None) -> None:
        self.order = order
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        if settings.order >= len(wavelengths) - 1:
            raise InputError(
                f"detrend: order {settings.order} leaves nothing of {len(wavelengths)} bands. "
                "Lower it."
            )
        places = on_axis(wavelengths, self.axis_)
        within_one = 2 * (places - places.min()) / np.ptp(places) - 1
        self.basis_ = np.linalg.qr(np.polynomial.legendre.legvander(within_one, settings.order)).Q
        return wavelengths

    def apply(self, X: Array) -> Array:
        return np.asarray(X - X @ self.basis_ @ self.basis_.T)
