"""Reflectance to absorbance."""

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.preprocess.step import Step


class Absorbance(Step):
    """log10(1 / reflectance)."""

    needs_wavelengths = False
    fault = (
        "has a reflectance of 0 or less at {nm} nm, which has no absorbance. "
        "Leave the band out with trim or exclude, or drop the scan."
    )

    def __init__(self, *, wavelengths: Array | None = None) -> None:
        self.wavelengths = wavelengths

    def apply(self, X: Array) -> Array:
        absorbance: Array = np.log(X)  # the natural logarithm is the faster one
        absorbance *= -1 / np.log(10)
        return absorbance

    def inputs_for(self, outputs: Array) -> Array:
        return outputs
