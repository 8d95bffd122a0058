"""Generalised least squares weighting."""

from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.correction.base import Regularised, principal_axes


class GLSW(Regularised):
    """Shrink each direction in which moisture moves spectra, where EPO would remove it.

    With C the mean square matrix of the moist-dry differences, spectra are multiplied by
    (I + C / (alpha · trace C))^(-1/2). A smaller `alpha` shrinks harder.

    References
    ----------
    Martens, Høy, Wise, Bro and Brockhoff (2003), Journal of Chemometrics 17, 153-165.

    Examples
    --------
    >>> dry = np.array([[1.0, 2, 3], [2, 1, 4]])
    >>> GLSW(alpha=1 / 3, dry=dry, moist=dry + [0, 0, 5]).fit(dry).transform([[1, 2, 8]])
    array([[1., 2., 4.]])
    """

    label = "GLSW"
    stored = ("directions_", "shrinkage_")

    def _learn(self, dry: Array, moist: Array, settings: Any) -> None:
        power, self.directions_ = principal_axes(moist - dry)
        self.shrinkage_ = 1 - 1 / np.sqrt(1 + power / (self.alpha * power.sum()))

    def correct(self, X: Array, moist: Array | bool) -> Array:
        weighted: Array = X - (X @ self.directions_.T * self.shrinkage_) @ self.directions_
        return weighted

    def absorb(self, coefficients: Array, moist: bool) -> tuple[float, Array]:
        return 0.0, self.correct(coefficients, moist)  # the weighting is symmetric

    def methods(self) -> str:
        return "generalised least squares weighting"
