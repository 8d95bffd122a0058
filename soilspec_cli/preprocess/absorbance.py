"""Reflectance to absorbance."""

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.step import Step


class Absorbance(Step):
    """log10(1 / reflectance).

    Examples
    --------
    >>> Absorbance().fit_transform([[0.1, 0.01]])
    array([[1., 2.]])
    """

    needs_wavelengths = False
    fault = (
        "has a reflectance of 0 or less at {band}, which has no absorbance. "
        "Leave the band out with trim or exclude, or drop the scan."
    )

    def __init__(self, *, wavelengths: Array | None = None) -> None:
        self.wavelengths = wavelengths

    def leaves(self, unit: Unit) -> Unit:
        if unit == "absorbance":
            raise InputError("absorbance is in the preprocessing twice. Remove one.")
        return "absorbance" if unit == "reflectance" else "other"

    def apply(self, X: Array) -> Array:
        absorbance: Array = np.log(X)  # the natural logarithm is the faster one
        absorbance *= -1 / np.log(10)
        return absorbance

    def inputs_for(self, outputs: Array) -> Array:
        return outputs
