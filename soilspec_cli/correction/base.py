"""What every moisture correction shares."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.estimators import with_text_headers
from soilspec_cli.common.settings import Positive, checked


class Correction(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A linear map learnt from calibration soils, not from the library that `fit` is given.

    `moist` has one row per moist scan, and `dry` the dry scan of the same soil in the same row.
    """

    dry: Array | None
    moist: Array | None
    label: ClassVar[str]  # in tables and figures
    stored: ClassVar[tuple[str, ...]] = ()  # the fitted attributes that a saved model needs
    searched: ClassVar[str | None] = None  # a setting that `alternatives` varies, with no new fit

    def fit(self, X: Any, y: Any = None) -> Self:
        dry, moist = self._pairs(validate_data(self, with_text_headers(X)).shape[1])
        self._learn(dry, moist, checked(self))
        return self

    def _pairs(self, bands: int) -> tuple[Array, Array]:
        dry, moist = np.asarray(self.dry, dtype=float), np.asarray(self.moist, dtype=float)
        if dry.ndim != 2 or dry.shape != moist.shape or dry.shape[1] != bands:
            raise InputError(
                f"{type(self).__name__} needs dry= and moist=, both of shape (moist scans, "
                f"{bands}); got {dry.shape} and {moist.shape}."
            )
        if np.array_equal(dry, moist):
            raise InputError("The moist calibration scans equal the dry ones. Check the source.")
        return dry, moist

    def transform(self, X: Any) -> Array:
        """Correct moist scans."""
        check_is_fitted(self)
        return self.correct(
            validate_data(self, with_text_headers(X), reset=False, dtype=np.float64), moist=True
        )

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit, and return the dry library as the model should see it."""
        return self.fit(X).correct(np.asarray(X, dtype=float), moist=False)

    def correct(self, X: Array, moist: Array | bool) -> Array:
        """Correct without checks; `moist` says which scans are."""
        raise NotImplementedError

    def absorb(self, coefficients: Array, moist: bool) -> tuple[float, Array]:
        """An offset and coefficients that do on scans what these do on corrected scans."""
        raise NotImplementedError

    def _learn(self, dry: Array, moist: Array, settings: Any) -> None:
        raise NotImplementedError

    def alternatives(self, asked: Any) -> list[Self]:
        """Fitted copies to choose from, given what a config asks of the `searched` setting."""
        return [self]

    def set_like(self, other: Self) -> Self:
        """This fit, with the `searched` setting as near the other's as it can be."""
        return self

    def chosen(self) -> dict[str, int]:
        """What was chosen, under its name in the metrics."""
        return {}

    def methods(self) -> str:
        """Its name in the methods paragraph."""
        return self.label

    def curve(self) -> Curve | None:
        """How well each value of the `searched` setting keeps soils apart."""
        return None

    def removed(self) -> Array | None:
        """The directions that it projects away, a row for each."""
        return None


class Regularised(Correction):
    """A correction with one setting, `alpha`, which is relative to the calibration's variance."""

    def __init__(
        self, alpha: Positive = 1e-4, *, dry: Array | None = None, moist: Array | None = None
    ) -> None:
        self.alpha = alpha
        self.dry = dry
        self.moist = moist


def principal_axes(rows: Array) -> tuple[Array, Array]:
    """Mean squares along the right singular vectors, and those vectors as rows, up to the rank."""
    _, singular, axes = np.linalg.svd(rows, full_matrices=False)
    rank = int(np.sum(singular > singular[0] * 1e-10))
    return singular[:rank] ** 2 / len(rows), axes[:rank]
