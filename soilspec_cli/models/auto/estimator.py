"""The blended model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import validate_data

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.estimators import with_text_headers
from soilspec_cli.common.notes import log
from soilspec_cli.common.threads import blocks, thread_map
from soilspec_cli.data.texture import texture_columns
from soilspec_cli.models.auto.blend import blend_weights, close_to_100
from soilspec_cli.models.auto.candidates import Candidate, Data
from soilspec_cli.models.auto.member import Member
from soilspec_cli.models.auto.views import VIEWS, plain
from soilspec_cli.models.base import Model, MoistPairs, Takes
from soilspec_cli.models.moist_error import HeldOut, moist_errors
from soilspec_cli.models.transforms import Transform, TransformName
from soilspec_cli.sampling.folds import row_groups
from soilspec_cli.sampling.holdout import FOLDS, hold_out

ALPHAS = (1e-3, 1e-5)  # mild and strong shrinkage; the blend decides between them
BLOCK_SCANS = 500


class Auto(Model):
    """Blend ridge regressions and Gaussian processes over views of the spectra, strengths of
    moisture correction and transforms of the target, by their expected error on moist scans.

    `y` may hold several targets, with NaN where a soil lacks one; they share the work.

    Parameters
    ----------
    target_transform : a transform to keep to, one for each target, or None to choose
    unit : "reflectance" if that is what the spectra are, so that absorbance can be taken
    targets : the names of the columns of y. Clay, silt and sand are made to sum to 100.

    References
    ----------
    For the Gaussian process's covariance: Cho and Saul (2009), Advances in Neural Information
    Processing Systems 22.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((60, 3))
    >>> Auto().fit(X, X @ [1, 2, 3]).predict([[0.5, 0.5, 0.5]]).round(1)
    array([3.])
    """

    takes = Takes(targets=True, pairs=True)
    label = "auto"
    stored = (
        *("members_", "outputs_", "transforms_", "means_", "weights_"),
        *("bounds_", "variances_", "unit", "texture_", "flat_"),
    )
    stored_kinds: ClassVar = {"member": Member}

    def __init__(
        self,
        *,
        target_transform: TransformName | Sequence[TransformName | None] | None = None,
        unit: str = "other",
        targets: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        self.target_transform = target_transform
        self.unit = unit
        self.targets = targets
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None, pairs: MoistPairs | None = None) -> Self:
        for_y = {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}
        for_x = {"dtype": np.float64, "ensure_min_samples": 2}
        X, y = validate_data(self, with_text_headers(X), y, validate_separately=(for_x, for_y))
        if len(X) != len(y):
            raise InputError(f"X has {len(X)} rows and y has {len(y)}.")
        self.flat_, Y = y.ndim == 1, y.reshape(len(y), -1)
        soils = row_groups(X, Y[:, 0], None) if groups is None else np.asarray(groups)
        pairs = pairs or MoistPairs(X[:0], X[:0], soils[:0])
        pairs_y = np.full((len(pairs.moist), Y.shape[1]), np.nan)
        if pairs.y is not None:
            pairs_y[:] = np.reshape(pairs.y, pairs_y.shape)
        self.texture_ = texture_columns(self.targets, Y)
        X, dry, moist = (
            plain(np.asarray(a, float), self.unit) for a in (X, pairs.dry, pairs.moist)
        )
        folds = list(hold_out(soils, np.asarray(pairs.groups), self.seed, whole_library=True))
        data = Data(X, dry, moist, *self._prepare_targets(Y, pairs_y), folds)
        plans = list(product(VIEWS, ALPHAS if len(moist) else ALPHAS[:1]))
        fits = [fit for found in thread_map(data.candidates, plans) for fit in found]
        self._blend(fits, Y, pairs_y, np.asarray(pairs.groups))
        for index, target in enumerate(self.targets):
            log.warning(f"for {target}, auto blends {_describe(self.shares(index))}.")
        return self

    def _prepare_targets(self, Y: Array, pairs_y: Array) -> tuple[Array, Array]:
        """An output for each target and transform; returns the centred values of both sets."""
        self.outputs_: list[int] = []
        self.transforms_: list[Transform] = []
        both = np.vstack([Y, pairs_y])
        for target, column in enumerate(both.T):
            known = column[~np.isnan(column)]
            if np.count_nonzero(~np.isnan(Y[:, target])) < FOLDS or np.ptp(known) == 0:
                raise InputError(
                    f"auto needs {FOLDS} or more library soils with varied lab values."
                )
            asked = self.target_transform
            if isinstance(asked, list | tuple):
                asked = asked[target]
            free: list[TransformName] = ["none", "sqrt", "log"] if known.min() >= 0 else ["none"]
            for name in [asked] if asked else free:
                self.outputs_.append(target)
                self.transforms_.append(Transform.fitted(name, known))
        # No candidate may stray further past the lab values than they are wide, nor below 0.
        low, high = np.nanmin(both, axis=0), np.nanmax(both, axis=0)
        self.bounds_ = np.array([np.where(low >= 0, 0, 2 * low - high), 2 * high - low])
        pairs = zip(self.transforms_, self.outputs_, strict=True)
        Z = np.column_stack([transform.forward(both[:, target]) for transform, target in pairs])
        self.means_ = np.nanmean(Z[: len(Y)], axis=0)
        return Z[: len(Y)] - self.means_, Z[len(Y) :] - self.means_

    def _back(self, linear: Array, output: int) -> Array:
        values = self.transforms_[output].inverse(linear + self.means_[output])
        return np.asarray(np.clip(values, *self.bounds_[:, self.outputs_[output]]))

    def _blend(self, fits: list[Candidate], Y: Array, pairs_y: Array, soils: Array) -> None:
        shape, cuts = (len(fits), len(self.outputs_)), [len(Y), len(Y) + len(soils)]
        self.weights_, penalty = np.zeros(shape), np.zeros(shape, dtype=int)
        blended, self.variances_ = (
            np.empty((len(fits[0].held_out), Y.shape[1])),
            np.empty(Y.shape[1]),
        )
        for target in range(Y.shape[1]):
            outputs = [output for output, own in enumerate(self.outputs_) if own == target]
            predicted = np.stack(
                [self._back(f.held_out[:, o], o) for f in fits for o in outputs], axis=1
            )
            library, moist, dry = np.split(predicted.reshape(len(predicted), -1), cuts)
            known = ~np.isnan(Y[:, target])
            held = HeldOut(soils, pairs_y[:, target], moist, dry) if len(soils) else None
            errors = moist_errors(Y[known, target], library[known], held).reshape(
                -1, *predicted.shape[1:]
            )
            best, weights = blend_weights(errors)
            self.weights_[:, outputs] = weights.reshape(len(fits), -1)
            penalty[:, outputs] = best.reshape(len(fits), -1)
            candidates = np.arange(len(best))
            blended[:, target] = predicted[:, candidates, best] @ weights
            self.variances_[target] = np.sum((errors[:, candidates, best] @ weights) ** 2) + 1e-300
        self.members_ = [
            replace(fit.member, coefficients=fit.paths[:, np.arange(shape[1]), best])
            for fit, best in zip(fits, penalty, strict=True)
        ]
        self.library_held_out_, self.moist_held_out_, self.dry_held_out_ = np.split(
            self._closed(blended), cuts
        )

    def _closed(self, predicted: Array) -> Array:
        if columns := self.texture_:
            predicted[:, columns] = close_to_100(predicted[:, columns], self.variances_[columns])
        return predicted

    def predict(self, X: Any, moist: Array | bool = True) -> Array:
        """`moist` says which scans are; by default all."""
        X = plain(self._spectra(X), self.unit)
        wet, predicted = np.broadcast_to(moist, len(X)), np.zeros((len(X), len(self.variances_)))

        def work(rows: slice) -> None:
            for member, weights in zip(self.members_, self.weights_, strict=True):
                if weights.any():
                    linear = (
                        member.features(member.corrected(X[rows], wet[rows])) @ member.coefficients
                    )
                    for output in np.flatnonzero(weights).tolist():
                        share = weights[output] * self._back(linear[:, output], output)
                        predicted[rows, self.outputs_[output]] += share

        thread_map(work, blocks(len(X), BLOCK_SCANS))
        return self._closed(predicted)[:, 0] if self.flat_ else self._closed(predicted)

    def held_out(self, X: Array, y: Array, groups: Array, **given: Any) -> tuple[Array, Array]:
        return np.arange(len(y)), self.library_held_out_

    def held_out_pairs(self) -> tuple[Array, Array]:
        return self.moist_held_out_, self.dry_held_out_

    def error_scale(self, target: int) -> Transform:
        """The transform with the most weight."""
        name = next(iter(self.shares(target)["transform"]))
        pairs = zip(self.transforms_, self.outputs_, strict=True)
        return next(each for each, own in pairs if own == target and each.name == name)

    def methods(self) -> str:
        how = (
            " on moisture-weighted spectra, by their errors on held-out library and paired soils"
            if len(self.moist_held_out_)
            else ", by their cross-validation errors"
        )
        return f"The automatic model blended ridge regressions and Gaussian processes{how}."

    def shares(self, target: int = 0) -> dict[str, dict[str, float]]:
        """What was chosen: the blend's weight by transform, view, correction and model."""
        found: dict[str, dict[str, float]] = {}
        for (row, output), weight in np.ndenumerate(self.weights_):
            if self.outputs_[output] == target and weight:
                member = self.members_[row]
                for aspect, name in {
                    "transform": self.transforms_[output].name,
                    "view": member.view,
                    **({"GLSW alpha": f"{member.alpha:g}"} if member.moist_shift.any() else {}),
                    "model": "ridge" if member.landmarks is None else "Gaussian process",
                }.items():
                    found.setdefault(aspect, {}).setdefault(name, 0.0)
                    found[aspect][name] += float(weight)
        return {k: dict(sorted(v.items(), key=lambda item: -item[1])) for k, v in found.items()}


def _describe(shares: dict[str, dict[str, float]]) -> str:
    return "; ".join(
        f"{aspect}: "
        + ", ".join(f"{name} {share:.0%}" for name, share in parts.items() if share >= 0.005)
        for aspect, parts in shares.items()
    )
