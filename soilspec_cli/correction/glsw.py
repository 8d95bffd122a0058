"""Generalised least squares weighting."""

from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.correction.base import Regularised, principal_axes


class GLSW(Regularised):
    """Shrink each direction in which moisture moves spectra, where EPO would remove it.

    With C the mean square matrix of the moist-dry differences, spectra are multiplied by
    (I + C / (alpha · trace C))^(-1/2). A smaller `alpha` shrinks harder.
    """

    stored = ("directions_", "shrinkage_")

    def _learn(self, dry: Array, moist: Array, settings: Any) -> None:
        power, self.directions_ = principal_axes(moist - dry)
        self.shrinkage_ = 1 - 1 / np.sqrt(1 + power / (self.alpha * power.sum()))

    def correct(self, X: Array, moist: Array | bool) -> Array:
        weighted: Array = X - (X @ self.directions_.T * self.shrinkage_) @ self.directions_
        return weighted
