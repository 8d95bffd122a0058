"""Fitting one run's model for one target."""

import inspect
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import collecting
from soilspec_cli.config.choices import Choice
from soilspec_cli.config.schema import Run
from soilspec_cli.correction.base import Correction
from soilspec_cli.correction.epo import EPO
from soilspec_cli.correction.registry import CORRECTIONS
from soilspec_cli.data.pairs import Pairs
from soilspec_cli.data.scans import DRY, MOIST, Scans
from soilspec_cli.experiment.columns import (
    covariate_table,
    in_condition,
    lab_values,
    numeric_covariates,
)
from soilspec_cli.experiment.predictor import Predictor
from soilspec_cli.experiment.split import Training, among, group_labels
from soilspec_cli.experiment.store import fingerprint
from soilspec_cli.models.base import cut_to_fit
from soilspec_cli.models.mbl.estimator import ANCHORS
from soilspec_cli.models.moist_error import LEAST_SOILS
from soilspec_cli.models.registry import MODELS
from soilspec_cli.models.transforms import Transform
from soilspec_cli.sampling.folds import codes

NO_SOILS = np.empty(0)
MOST_PAIRS = 200
MOST_KEPT = 24


def build(estimator: type, settings: dict[str, Any], **offered: Any) -> Any:
    """Construct with the settings, and whatever of the offered data the constructor takes."""
    taken = inspect.signature(estimator).parameters
    return estimator(**settings, **{key: offered[key] for key in offered if key in taken})


class Trainer:
    """Constructing one checks the run against the data, and fits nothing."""

    def __init__(self, run: Run, data: Training, target: str) -> None:
        self.run, self.data, self.target = run, data, target
        y = lab_values(data.library, target)
        used = in_condition(data.library, run.train_on, "train_on") & ~np.isnan(y)
        self.scans, self.y = (data.library, y) if used.all() else (data.library.take(used), y[used])
        self.weight = np.ones(len(self.y))
        self.spiked = np.zeros(len(self.y), dtype=bool)
        if run.spiking:
            self._spike(data.calibration[run.spiking.source], run.spiking.weight)
        if len(np.unique(self.y)) < 2:
            found = f"is {self.y[0]:g} for every soil" if len(self.y) else "has no values"
            raise InputError(f"{self.scans.origin}: target '{target}' {found}. Choose another.")
        self.transform = Transform.fitted(run.model.transform_for(target) or "none", self.y)
        self.covariates = numeric_covariates(self.scans, run.model)
        covariate_table(self.scans, self.covariates)
        self.groups = codes(group_labels(self.scans, run.grouped_by))
        self.trained_on = DRY if run.train_on == DRY else MOIST
        if run.correction and run.correction.source:
            data.pairs(run.correction.source)

    def _spike(self, source: Scans, weight: float) -> None:
        y = lab_values(source, self.target)
        used = source.in_condition(MOIST) & ~np.isnan(y)
        if not used.any():
            raise InputError(
                f"{source.origin}: spiking needs moist scans with lab values. Add them."
            )
        self.scans = Scans.concat([self.scans, source.take(used)])
        self.y = np.r_[self.y, y[used]]
        self.weight = np.r_[self.weight, np.full(used.sum(), weight)]
        self.spiked = np.r_[self.spiked, used[used]]

    def model(self) -> Any:
        """The run's model, unfitted."""
        choice = self.run.model
        offered = {"seed": self.run.seed, "target_transform": self.transform.name}
        return build(MODELS[choice.type], choice.settings, **offered)

    def corrections(self) -> list[Correction | None]:
        """The fitted corrections to choose from: several where EPO's dimensions are a range."""
        fitted = self.correction()
        counts = self.run.correction and self.run.correction.settings.get("dimensions")
        if not isinstance(fitted, EPO) or not isinstance(counts, tuple):
            return [fitted]
        why = f"the moist-dry differences span only {len(fitted.axes_)}"
        counts = cut_to_fit(counts, len(fitted.axes_), "correction.dimensions", why)
        return [fitted.removing(count) for count in counts]

    def correction(self, without: Array = NO_SOILS) -> Correction | None:
        choice = self.run.correction
        return None if choice is None else _fit_correction(self.data, choice, without)

    def fit(
        self, correction: Correction | None, model: Any, rows: Array | None = None
    ) -> Predictor:
        """Fit a model on the corrected training scans, or on those in the mask `rows`."""
        predictor = Predictor([self.target], correction, model, self.covariates)
        kept = slice(None) if rows is None or rows.all() else rows
        X, offered = predictor.inputs(
            self.scans if isinstance(kept, slice) else self.scans.take(kept)
        )
        offered |= {"groups": self.groups[kept], "sample_weight": self.weight[kept]}
        if correction is not None and self.pairs and has_fit_parameter(model, "anchors"):
            moist, pairs = self.run.test_on != DRY, self.pairs.take(self.pairs.spread(ANCHORS))
            offered["anchors"] = correction.correct(
                pairs.moist.values if moist else pairs.dry, moist
            )
        taken = {key: value for key, value in offered.items() if has_fit_parameter(model, key)}
        model.fit(X, self.y[kept], **taken)
        return predictor if "covariates" in taken else replace(predictor, covariates={})

    def cross_validated(self, predictor: Predictor) -> tuple[Array, Array]:
        """Lab values of training scans, and their held-out predictions."""
        with collecting():
            X = predictor.inputs(self.scans)[0]
            rows, predicted = predictor.model.held_out(X, self.y, self.groups)
        return self.y[rows], predicted

    @cached_property
    def pairs(self) -> Pairs | None:
        """The calibration scans most like those to be predicted; None where there are too few."""
        sets = self.data.calibration
        names = [self.run.source] if self.run.source else list(sets)
        found = [self.data.pairs(name) for name in names if _has_pairs(sets[name])]
        if not found:
            return None
        pairs = Pairs(Scans.concat([p.moist for p in found]), np.vstack([p.dry for p in found]))
        for rows in (pairs.moist.in_condition(self.run.test_on), pairs.moist.in_condition(MOIST)):
            if len(set(pairs.moist.ids[rows])) >= LEAST_SOILS:
                pairs = pairs.take(rows)
                return pairs.take(pairs.spread(MOST_PAIRS))
        return None

    @cached_property
    def calibration_values(self) -> Array:
        assert self.pairs is not None
        if not self.run.calibration_lab_values:
            return np.full(len(self.pairs.moist), np.nan)
        return lab_values(self.pairs.moist, self.target, required=False)


def _has_pairs(scans: Scans) -> bool:
    dry = scans.in_condition(DRY)
    return bool(among(scans.ids[~dry], scans.ids[dry]).any())


_corrections: dict[str, Correction] = {}  # the latest few: targets, runs and sweeps share them


def _fit_correction(data: Training, choice: Choice, without: Array) -> Correction:
    """EPO's decomposition serves every number of dimensions, so that setting is left out."""
    settings = {name: value for name, value in choice.settings.items() if name != "dimensions"}
    key = fingerprint(data.key, choice.type, choice.source, settings, without.tolist())
    correction = _corrections.pop(key, None)
    if correction is None:
        pairs = data.pairs(str(choice.source))
        pairs = pairs.take(~among(pairs.moist.ids, without))
        offered = {"dry": pairs.dry, "moist": pairs.moist.values, "soils": pairs.moist.ids}
        correction = build(CORRECTIONS[choice.type], settings, **offered).fit(pairs.dry)
    _corrections[key] = correction
    for old in list(_corrections)[:-MOST_KEPT]:
        _corrections.pop(old, None)
    return correction
