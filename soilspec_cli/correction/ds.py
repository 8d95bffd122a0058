"""Direct standardisation."""

from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.correction.base import Regularised, principal_axes


class DirectStandardisation(Regularised):
    """Map a moist scan to the dry scan that it would have given; dry scans are left alone.

    The map is a centred ridge regression of dry on moist, with a penalty of `alpha` times the
    moist scans' total variance. In a Pipeline, the scans given to `fit` count as dry and the
    scans given to `predict` as moist.

    References
    ----------
    Wang, Veltkamp and Kowalski (1991), Analytical Chemistry 63, 2750-2756.

    Examples
    --------
    >>> dry = np.array([[1.0, 2, 3], [2, 1, 4]])
    >>> DirectStandardisation(dry=dry, moist=2 * dry).fit(dry).transform([[2, 4, 6]]).round(2)
    array([[1., 2., 3.]])
    """

    label = "DS"
    stored = ("moist_mean_", "dry_mean_", "directions_", "slopes_")

    def _learn(self, dry: Array, moist: Array, settings: Any) -> None:
        if len(moist) < 2:
            raise InputError("Direct standardisation needs at least 2 moist scans. Add more.")
        self.moist_mean_, self.dry_mean_ = moist.mean(axis=0), dry.mean(axis=0)
        variance, self.directions_ = principal_axes(moist - self.moist_mean_)
        scores = (moist - self.moist_mean_) @ self.directions_.T
        covariance = scores.T @ (dry - self.dry_mean_) / len(dry)
        self.slopes_ = covariance / (variance + self.alpha * variance.sum())[:, None]

    def correct(self, X: Array, moist: Array | bool) -> Array:
        dried = (X - self.moist_mean_) @ self.directions_.T @ self.slopes_ + self.dry_mean_
        return np.where(np.reshape(moist, (-1, 1)), dried, X)

    def absorb(self, coefficients: Array, moist: bool) -> tuple[float, Array]:
        if not moist:
            return 0.0, coefficients
        mapped = self.slopes_ @ coefficients @ self.directions_
        return float(self.dry_mean_ @ coefficients - self.moist_mean_ @ mapped), mapped

    def methods(self) -> str:
        return "direct standardisation"
