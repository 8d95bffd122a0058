"""Partial least squares regression."""

from typing import Any, Literal, Self

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.common.settings import Counts, checked, cut_to_fit
from soilspec_cli.common.threads import sized_for
from soilspec_cli.models import pls_kernel
from soilspec_cli.models.base import Model, Takes
from soilspec_cli.models.transforms import TransformName
from soilspec_cli.sampling.folds import CV, Folds, folds_for

DEFAULT_COMPONENTS = tuple(range(1, 41))


class PLS(Model):
    """One-response PLS, centred and not scaled, as in R's pls package.

    Parameters
    ----------
    components : int or sequence of int, default 1 to 40
        A number, or candidates to choose from by cross-validation.
    cv : "loo", int, a fold label for each row, or a scikit-learn splitter
        Leave one soil out, this many folds, or the folds that are given.
    rule : "min" or "one_se"
        The lowest RMSECV, or the pls package's one-sigma rule.

    Attributes
    ----------
    components_ : int
    coef_, intercept_ : the model, on the transformed scale
    vip_ : variable importance in projection, of shape (bands,)
    cv_rmse_, cv_se_ : for 0, 1, 2, ... components, where there was a choice

    References
    ----------
    Dayal and MacGregor (1997), Journal of Chemometrics 11, 73-85.
    Mevik and Wehrens (2007), Journal of Statistical Software 18(2).

    Examples
    --------
    >>> X = np.random.default_rng(0).random((30, 3))
    >>> PLS(cv=5).fit(X, X @ [1, 2, 3]).coef_
    array([1., 2., 3.])
    """

    takes = Takes(weights=True)
    has_importance = True
    stored = ("transform_", "components_", "coef_", "intercept_")

    def __init__(
        self,
        components: Counts = None,
        cv: CV = "loo",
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
        weight, settings = _weights(sample_weight, len(y)), checked(self)
        counts = settings.components or DEFAULT_COMPONENTS
        folds = folds_for(settings.cv, X, y, groups, self.seed) if len(counts) > 1 else None
        if not (used := weight > 0).all():
            X, y, weight, folds = X[used], y[used], weight[used], folds and folds.among(used)
        with sized_for(X):
            self._fit(X, y, weight, counts, folds)
        return self

    def _fit(
        self, X: Array, y: Array, weight: Array, counts: tuple[int, ...], folds: Folds | None
    ) -> None:
        self.fit_ = pls_kernel.fit(X, y, counts[-1], weight)
        most = len(self.fit_.slopes)
        if folds:
            most = min(most, folds.fewest_training_rows - 1)
        self.candidates_ = supported_counts(counts, self.components is not None, most, X)
        self.components_ = self.candidates_[0]
        self._cross_validated: tuple[Array, Array] | None = None
        if folds and len(self.candidates_) > 1:
            rows, path = pls_kernel.cross_validate(X, y, self.candidates_[-1], folds, weight)
            self._cross_validated = rows, path
            self.components_ = self._choose(y[rows], path, weight[rows])
        self.coef_ = self.fit_.slopes[: self.components_] @ self.fit_.rotations[: self.components_]
        self.intercept_ = float(self.fit_.y_mean - self.fit_.x_mean @ self.coef_)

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
        return self.importance()

    def importance(self, resampled: tuple[Array, Array, Array] | None = None) -> Array:
        if resampled is None:
            fit, used = self.fit_, slice(self.components_)
            return pls_kernel.vip(fit.weights[used], fit.slopes[used], fit.score_squares[used])
        X, y, weights = resampled
        z, count = self.transform_.forward(y), max(self.components_, 1)
        parts = pls_kernel.reweighted(X - X.mean(axis=0), z, weights, count)
        w, _, _, slopes, squares = map(np.array, zip(*parts, strict=True))
        return pls_kernel.vip(w, slopes, squares)

    def held_out(self, X: Array, y: Array, groups: Array, **given: Any) -> tuple[Array, Array]:
        z, weight = self.transform_.forward(y), _weights(given.get("sample_weight"), len(y))
        rows, path = self._cross_validated or pls_kernel.cross_validate(
            X, z, self.components_, folds_for(checked(self).cv, X, z, groups, self.seed), weight
        )
        return rows, self.transform_.inverse(path[:, self.components_])

    def chosen(self) -> dict[str, int]:
        return {"components": self.components_}

    def linear_terms(self) -> tuple[float, Array]:
        return self.intercept_, self.coef_

    def tuning_curve(self) -> Curve | None:
        if self._cross_validated is None:
            return None
        counts, scale = list(self.candidates_), self.transform_.name
        return Curve(
            "PLS components", "RMSECV", counts, self.cv_rmse_[counts], self.components_, scale
        )

    def methods(self) -> str:
        how = "with a fixed number of components"
        if self._cross_validated is not None:
            folds = "leave-one-out" if self.cv == "loo" else f"{self.cv}-fold"
            rule = "the one-sigma rule" if self.rule == "one_se" else "the lowest error"
            how = f"with components chosen by {rule} in {folds} cross-validation over whole soils"
        return f"Partial least squares (PLS) was fitted to centred, unscaled spectra, {how} [1, 2]."


def supported_counts(counts: tuple[int, ...], asked: bool, most: int, X: Array) -> tuple[int, ...]:
    """The counts of components up to `most`. Only a range that was asked for is cut with a note."""
    most = max(most, 0)
    why = f"{len(X)} scans of {X.shape[1]} bands support only {most} components"
    if counts[0] > most:
        log.warning(f"PLS stops short of {counts[0]} components: {why}.")
        return (most,)
    if asked:
        return cut_to_fit(counts, most, "model.components", why)
    return tuple(count for count in counts if count <= most)


def _weights(sample_weight: Any, rows: int) -> Array:
    weight = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weight.shape != (rows,) or not np.all(weight >= 0) or not 0 < weight.sum() < np.inf:
        raise InputError(f"sample_weight must be {rows} numbers from 0 up, and not all zero.")
    return weight
