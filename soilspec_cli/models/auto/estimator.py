"""The blended model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.threads import blocks, thread_map
from soilspec_cli.models.auto.blend import blend_weights, close_to_100
from soilspec_cli.models.auto.candidates import FOLDS, Data, Fit, deal_together
from soilspec_cli.models.auto.views import VIEWS, plain
from soilspec_cli.models.base import Model
from soilspec_cli.models.moist_error import HeldOut, moist_errors
from soilspec_cli.models.transforms import Transform, TransformName
from soilspec_cli.sampling.folds import row_groups

ALPHAS = (1e-3, 1e-5)  # mild and strong shrinkage; the blend decides between them
BLOCK_SCANS = 500


@dataclass(frozen=True)
class Calibration:
    """A row for each moist scan: it, its soil's dry scan, its soil (named as the library's groups
    are), and its lab values, which may be NaN or left out."""

    dry: Array
    moist: Array
    soils: Array
    y: Array | None = None


class Auto(Model):
    """Blend ridge regressions and Gaussian processes over views of the spectra, strengths of
    moisture correction and transforms of the target, by their expected error on moist scans.

    `y` may hold several targets, with NaN where a soil lacks one; they share the work.

    Parameters
    ----------
    unit : "reflectance" if that is what the spectra are, so that absorbance can be taken
    transforms : for each target, a transform to keep to, or None to choose
    texture : the columns of y that must sum to 100
    """

    stored = (
        *("members_", "outputs_", "transforms_", "means_", "weights_"),
        *("bounds_", "variances_", "unit", "texture", "flat_"),
    )

    def __init__(
        self,
        *,
        unit: str = "other",
        transforms: Sequence[TransformName | None] | None = None,
        texture: Sequence[int] = (),
        seed: int = 0,
    ) -> None:
        self.unit = unit
        self.transforms = transforms
        self.texture = texture
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(
        self, X: Any, y: Any, groups: Any = None, calibration: Calibration | None = None
    ) -> Self:
        for_y = {"dtype": np.float64, "ensure_2d": False, "ensure_all_finite": "allow-nan"}
        for_x = {"dtype": np.float64, "ensure_min_samples": FOLDS}
        X, y = validate_data(self, X, y, validate_separately=(for_x, for_y))
        if len(X) != len(y):
            raise InputError(f"X has {len(X)} rows and y has {len(y)}.")
        self.flat_, Y = y.ndim == 1, y.reshape(len(y), -1)
        pairs = calibration or Calibration(X[:0], X[:0], np.empty(0, dtype=object))
        pairs_y = np.full((len(pairs.moist), Y.shape[1]), np.nan)
        if pairs.y is not None:
            pairs_y[:] = np.reshape(pairs.y, pairs_y.shape)
        soils = row_groups(X, Y[:, 0], None) if groups is None else np.asarray(groups)
        X, dry, moist = (
            plain(np.asarray(a, float), self.unit) for a in (X, pairs.dry, pairs.moist)
        )
        fold = deal_together(soils, np.asarray(pairs.soils), self.seed)
        data = Data(X, dry, moist, *self._prepare_targets(Y, pairs_y), fold)
        plans = list(product(VIEWS, ALPHAS if calibration else ALPHAS[:1]))
        fits = [fit for found in thread_map(data.candidates, plans) for fit in found]
        self._blend(fits, Y, pairs_y, np.asarray(pairs.soils))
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
            asked = self.transforms and self.transforms[target]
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

    def _blend(self, fits: list[Fit], Y: Array, pairs_y: Array, soils: Array) -> None:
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
        if columns := list(self.texture):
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

    def shares(self, target: int = 0) -> dict[str, dict[str, float]]:
        """What was chosen: the blend's weight by transform, view, correction and model."""
        found: dict[str, dict[str, float]] = {}
        for (row, output), weight in np.ndenumerate(self.weights_):
            if self.outputs_[output] == target and weight:
                member = self.members_[row]
                for aspect, name in {
                    "transform": self.transforms_[output].name,
                    "view": member.view,
                    "GLSW alpha": f"{member.alpha:g}",
                    "model": "ridge" if member.landmarks is None else "Gaussian process",
                }.items():
                    found.setdefault(aspect, {}).setdefault(name, 0.0)
                    found[aspect][name] += float(weight)
        return {k: dict(sorted(v.items(), key=lambda item: -item[1])) for k, v in found.items()}
