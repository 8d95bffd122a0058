"""Partial least squares regression."""

from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import PlainValidator

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.common.settings import Counts, checked
from soilspec_cli.common.threads import sized_for
from soilspec_cli.models import pls_kernel
from soilspec_cli.models.base import Model, cut_to_fit
from soilspec_cli.models.transforms import TransformName
from soilspec_cli.sampling.folds import codes, deal, row_groups

DEFAULT_MOST = 40


def _folds(value: Any) -> str | int:
    if value == "loo":
        return "loo"
    if str(value).isdecimal() and int(value) >= 2:
        return int(value)
    raise ValueError("give loo, or a number of folds from 2")


Folds: TypeAlias = Annotated[
    int | str, PlainValidator(_folds, json_schema_input_type=int | Literal["loo"])
]


class PLS(Model):
    """One-response PLS, centred and not scaled, as in R's pls package.

    Parameters
    ----------
    components : int or sequence of int, default 1 to 40
        A number, or candidates to choose from by cross-validation.
    cv : "loo" or int
        Leave one soil out, or this many folds.
    rule : "min" or "one_se"
        The lowest RMSECV, or the pls package's one-sigma rule.

    Attributes
    ----------
    components_ : int
    coef_, intercept_ : the model, on the transformed scale
    vip_ : variable importance in projection, of shape (bands,)
    cv_rmse_, cv_se_ : for 0, 1, 2, ... components, where there was a choice
    """

    stored = ("transform_", "components_", "coef_", "intercept_")

    def __init__(
        self,
        components: Counts = None,
        cv: Folds = "loo",
        rule: Literal["min", "one_se"] = "min",
        *,
        target_transform: TransformName = "none",
        seed: int = 0,
    ) -> None:
        self.components = components
        self.cv = cv
        self.rule = rule
        self.target_transform = target_transform
        self.seed = seed

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same label in `groups` stay in one fold."""
        X, y = self._training(X, y)
        weight = _weights(sample_weight, len(y))
        if not weight.all():
            used = weight > 0
            X, y, weight = X[used], y[used], weight[used]
            groups = None if groups is None else np.asarray(groups)[used]
        with sized_for(X):
            self._fit(X, y, weight, groups)
        return self

    def _fit(self, X: Array, y: Array, weight: Array, groups: Any) -> None:
        asked = checked(self).components
        candidates = asked or tuple(range(1, DEFAULT_MOST + 1))
        self.fit_ = pls_kernel.fit(X, y, candidates[-1], weight)
        most, self._weight = len(self.fit_.slopes), weight
        self.cv_predictions_: Array | None = None
        if len(candidates) > 1:
            fold = self._fold(X, y, groups)
            most = max(0, min(most, len(y) - np.bincount(fold).max() - 1))
        why = f"{len(y)} scans of {X.shape[1]} bands support only {most} components"
        if candidates[0] > most:
            log.warning(f"PLS stops short of {candidates[0]} components: {why}.")
            candidates = (most,)
        elif asked:
            candidates = cut_to_fit(candidates, most, "model.components", why)
        self.candidates_ = tuple(count for count in candidates if count <= most)
        self.components_ = self.candidates_[0]
        if len(self.candidates_) > 1:
            self.cv_predictions_ = pls_kernel.cross_validate(
                X, y, self.candidates_[-1], fold, weight
            )
            self.components_ = self._choose(y, self.cv_predictions_, weight)
        self.coef_ = self.fit_.slopes[: self.components_] @ self.fit_.rotations[: self.components_]
        self.intercept_ = float(self.fit_.y_mean - self.fit_.x_mean @ self.coef_)

    def _fold(self, X: Array, y: Array, groups: Any) -> Array:
        soils = row_groups(X, y, groups)
        folds, count = checked(self).cv, soils.max() + 1
        if count < (2 if folds == "loo" else folds):
            raise InputError(
                f"model.cv is {folds}, but only {count} soils are there to train on. "
                "Lower model.cv, or add soils."
            )
        return soils if folds == "loo" else codes(deal(soils, folds, self.seed))

    def _choose(self, y: Array, predicted: Array, weight: Array) -> int:
        errors = predicted - y[:, None]
        share = weight / weight.sum()
        # As in the pls package, the model with no components is always judged leave-one-out.
        errors[:, 0] = (share @ y - y) / (1 - share)
        self.cv_rmse_ = np.sqrt(share @ errors**2)
        self.cv_se_ = np.sqrt(share @ (errors - share @ errors) ** 2 / (len(y) - 1))

        def pick(options: list[int]) -> int:
            rmse = self.cv_rmse_[options]
            if self.rule == "one_se":  # each count's own SE, of its signed residuals
                return options[int(np.argmax(rmse - self.cv_se_[options] < rmse.min()))]
            return options[int(np.argmin(rmse))]

        if pick([0, *self.candidates_]) == 0:
            log.warning("Cross-validation prefers no components: the mean predicts as well as PLS.")
        return pick(list(self.candidates_))

    def predict(self, X: Any) -> Array:
        linear = self._spectra(X) @ self.coef_ + self.intercept_
        return self.transform_.inverse(linear)

    @property
    def vip_(self) -> Array:
        fit, used = self.fit_, slice(self.components_)
        return pls_kernel.vip(fit.weights[used], fit.slopes[used], fit.score_squares[used])

    def chosen(self) -> dict[str, int]:
        return {"components": self.components_}

    def held_out(self, X: Array, y: Array, groups: Array) -> tuple[Array, Array]:
        return np.arange(len(y)), self.held_out_path(X, y, groups)[:, self.components_]

    def held_out_path(self, X: Array, y: Array, groups: Array) -> Array:
        """Cross-validated predictions of the training rows with 0, 1, 2, ... components."""
        path = self.cv_predictions_
        if path is None:
            z = self.transform_.forward(y)
            fold = self._fold(X, z, groups)
            path = pls_kernel.cross_validate(X, z, self.components_, fold, self._weight)
        return self.transform_.inverse(path)


def _weights(sample_weight: Any, rows: int) -> Array:
    weight = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weight.shape != (rows,) or not np.all(weight >= 0) or not 0 < weight.sum() < np.inf:
        raise InputError(f"sample_weight must be {rows} numbers from 0 up, and not all zero.")
    return weight
