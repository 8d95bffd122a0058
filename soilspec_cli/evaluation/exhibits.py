"""Writing down, as plain records, what the first repeat's fits have to show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from soilspec_cli.common.arrays import evenly
from soilspec_cli.correction.base import Correction
from soilspec_cli.data.conditions import DRY
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.evaluation.findings import judge
from soilspec_cli.evaluation.trial import Trial
from soilspec_cli.predictor.predictor import corrected
from soilspec_cli.report.records import CorrectionRecord, Exhibits, FitRecord, MeanSpectrum, Result
from soilspec_cli.training.train import Trained

MOST_CORRECTIONS = 3
MOST_POINTS = 2_000
EXAMPLES = 3
Fits = Sequence[tuple[Trial, Trained]]
AnyScans = TypeVar("AnyScans", bound=Scans)


def fit_records(fits: Fits) -> dict[tuple[str, str], FitRecord]:
    records = {}
    for trial, trained in fits:
        predictor, model = trained.predictor, trained.predictor.model
        terms = predictor.linear_terms(moist=trial.run.test_on != DRY)
        for target, intervals in zip(predictor.targets, predictor.intervals, strict=True):
            records[trial.run.name, target] = FitRecord(
                intervals.transform.name,
                trial.tested.wavelengths,
                trial.tested.axis,
                trained.curves,
                np.r_[terms] if terms else None,
                model.importance() if model.has_importance else None,
                model.posterior(),
            )
    return records


def exhibits(result: Result, fits: Fits, mean_spectra: dict[str, list[MeanSpectrum]]) -> Exhibits:
    first = fits[0][0]
    fold = (
        first.fold.for_training()
        if first.run.folds and not first.run.datasets.validation
        else first.fold
    )
    soils = {role: _without_bands(scans) for role, scans in fold.by_role().items()}
    methods = [
        sentence
        for stage in fits[0][1].methods
        for _, trained in fits
        for sentence in trained.methods[stage]
    ]
    return Exhibits(soils, mean_spectra, _corrections(fits), judge(result, fits), methods)


def _without_bands(scans: AnyScans) -> AnyScans:
    return replace(scans, wavelengths=np.empty(0), values=np.empty((len(scans), 0)))


def _corrections(fits: Fits) -> list[CorrectionRecord]:
    """No correction, then the first fit of each kind of correction and source."""
    distinct: dict[str, tuple[Trial, Correction]] = {}
    for trial, trained in fits:
        if correction := trained.predictor.correction:
            distinct.setdefault(f"{correction.label} from {trial.run.source}", (trial, correction))
    first = next(iter(distinct.values()), fits[0])[0]
    shown = list(distinct.items())[:MOST_CORRECTIONS]
    if first.run.folds and not (shown or first.run.datasets.validation or first.problem.site):
        return []  # the library would only be compared with itself
    plain = "No correction" if shown or first.run.test_on != DRY else "Preprocessed spectra"
    return [_record(plain, first, None), *(_record(name, *fit) for name, fit in shown)]


def _record(name: str, trial: Trial, correction: Correction | None) -> CorrectionRecord:
    role, new = ("site", site) if (site := trial.problem.site) else ("validation", trial.tested)
    sides = {
        f"library ({trial.run.trained_on})": trial.problem.scans.take(~trial.problem.from_site),
        f"{role} ({trial.run.test_on})": new,
    }
    clouds = {
        label: corrected(correction, scans.take(evenly(scans.values[:, 0], MOST_POINTS)))
        for label, scans in sides.items()
        if scans
    }
    if correction is None:
        return CorrectionRecord(name, clouds)
    pairs = trial.problem.soils.pairs(str(trial.run.source))
    pairs = pairs.take(evenly(pairs.moist.values.sum(axis=1), EXAMPLES))
    alternating = np.arange(2 * len(pairs.dry)).reshape(2, -1).T.ravel()
    examples = SoilScans.concat([pairs.dry_scans(), pairs.moist]).take(alternating)
    after = corrected(correction, examples)
    return CorrectionRecord(name, clouds, examples, after, correction.curve(), correction.removed())
