"""What the experiment expects of a model."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.models.transforms import Transform, TransformName


class Model(RegressorMixin, BaseEstimator):
    """A regressor that works on a transform of the target and can judge itself.

    `fit` may take any of `groups`, `sample_weight`, `anchors` and `covariates`; the experiment
    passes the ones that its signature names.
    """

    target_transform: TransformName
    most_held_out = 1_000  # how many scans to predict for calibrating the model
    stored: tuple[str, ...] = ()  # the fitted attributes that a saved model needs

    def _training(self, X: Any, y: Any) -> tuple[Array, Array]:
        """Checked spectra, and the transformed target."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        y = y.astype(float)
        if np.ptp(y) == 0:
            raise InputError(f"every training value is {y[0]:g}, so there is nothing to model.")
        self.transform_ = Transform.fitted(self.target_transform, y)
        return X, self.transform_.forward(y)

    def _spectra(self, X: Any) -> Array:
        check_is_fitted(self)
        spectra: Array = validate_data(self, X, reset=False, dtype=np.float64)
        return spectra

    def chosen(self) -> dict[str, int]:
        """The settings that `fit` chose, by the names of their parameters."""
        return {}

    def settled(self) -> Self:
        """An unfitted copy with those settings fixed."""
        return type(self)(**self.get_params() | self.chosen())

    def held_out(self, X: Array, y: Array, groups: Array) -> tuple[Array, Array]:
        """Given the training data again: some rows, and their cross-validated predictions."""
        raise NotImplementedError


def cut_to_fit(candidates: tuple[int, ...], most: int, key: str, why: str) -> tuple[int, ...]:
    """The candidates up to `most`, with a note if some had to go and an error if all did."""
    kept = tuple(count for count in candidates if count <= most)
    if not kept:
        raise InputError(f"{key} is {candidates[0]}, but {why}. Lower {key}.")
    if kept != candidates:
        log.warning(f"{key} is cut from {candidates[-1]} to {kept[-1]}: {why}.")
    return kept
