"""Multiplicative scatter correction."""

from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.preprocess.step import Step


class MSC(Step):
    """Regress each spectrum on a reference, and take out the offset and the slope.

    The `reference` is by default the mean of the training scans.

    References
    ----------
    Geladi, MacDougall and Martens (1985), Applied Spectroscopy 39, 491-500.

    Examples
    --------
    >>> MSC().fit([[1, 2, 4], [3, 4, 6]]).transform([[5, 7, 11]])
    array([[2., 3., 5.]])
    """

    needs_wavelengths = False
    learns = True
    fault = "is flat, or bears no likeness to the mean scan, so msc cannot scale it. Drop the scan."

    def __init__(
        self, reference: list[float] | None = None, *, wavelengths: Array | None = None
    ) -> None:
        self.reference = reference
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        if settings.reference is not None and len(settings.reference) != len(wavelengths):
            raise InputError(
                f"msc: reference has {len(settings.reference)} values for {len(wavelengths)} "
                "bands. Give one for each, or leave it out."
            )
        return wavelengths

    def learnt_from(self, X: Array) -> dict[str, Any]:
        return {"reference": X.mean(axis=0).tolist()} if self.reference is None else {}

    def apply(self, X: Array) -> Array:
        reference = np.array(self.settings_.reference)
        shape, centred = reference - reference.mean(), X - X.mean(axis=1, keepdims=True)
        slope = centred @ shape / (shape @ shape)
        scaled = centred / np.where(np.abs(slope) > 1e-12, slope, np.nan)[:, None]
        return np.asarray(scaled + reference.mean())
