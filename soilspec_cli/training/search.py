"""Choosing among a correction's alternatives, and a model's setting along with them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.notes import collecting
from soilspec_cli.common.scores import rmse
from soilspec_cli.correction.base import Correction
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.models.base import StandIn
from soilspec_cli.predictor.covariates import covariate_table
from soilspec_cli.predictor.predictor import Predictor, corrected
from soilspec_cli.training.held_out import expected_rmse
from soilspec_cli.training.problem import Problem

Corrections = list[Correction | None]


@dataclass(frozen=True)
class Found:
    """Where the recipe tunes on validation scans, `honest` holds their predictions by the settings
    that would have been chosen without them."""

    chosen: Predictor
    honest: Array | None = None
    curves: list[Curve] = field(default_factory=list)


def search(problem: Problem, validation: SoilScans | None) -> Found:
    """`validation` holds scans with lab values, only where the recipe tunes on them."""
    corrections = problem.corrections()
    stand_in = problem.model().stand_in(len(np.unique(problem.scans.group)))
    if stand_in and len(corrections) * len(stand_in.counts) > 1:
        return _through_stand_in(problem, corrections, stand_in, validation)
    if len(corrections) > 1:
        return _by_fitting_each(problem, corrections, validation)
    if corrections[0]:
        only = problem.fit(corrections[0], problem.model())
    else:  # runs that differ only in what they test on have one fit
        key = problem.key("" if problem.takes.pairs or problem.site else "test_on")
        only = problem.shared.fits.get(key) or problem.fit(None, problem.model())
        problem.shared.fits[key] = only
    return Found(only)


def _by_fitting_each(
    problem: Problem, corrections: Corrections, validation: SoilScans | None
) -> Found:
    """As in the Veris paper, the model tunes itself on the library under each correction."""
    fits = [problem.fit(correction, problem.model()) for correction in corrections]
    errors = np.concatenate([expected_rmse(problem, fitted) for fitted in fits])
    honest = None
    if validation is not None:
        predicted = np.hstack([fitted.predict(validation) for fitted in fits]).T
        honest = predicted[errors.argmin()]
        errors = rmse(validation.lab[problem.targets[0]], predicted)
    return Found(fits[errors.argmin()], honest, _correction_curve(corrections, errors))


def _through_stand_in(
    problem: Problem, corrections: Corrections, stand_in: StandIn, validation: SoilScans | None
) -> Found:
    key = problem.key("model", stand_in.get_params())
    if key not in problem.shared.fits:
        problem.shared.fits[key] = _judge_stand_ins(problem, corrections, stand_in)
    counts, errors = problem.shared.fits[key]

    def best(errors: Array) -> Predictor:
        row, column = np.unravel_index(errors.argmin(), errors.shape)
        model = problem.model().set_params(**{stand_in.setting: counts[column]})
        return problem.fit(corrections[row], model)

    honest, expected = None, errors
    if validation is not None:
        spectra = [(corrected(c, problem.scans), corrected(c, validation)) for c in corrections]
        tables = problem.covariate_table, covariate_table(validation, problem.covariates)
        predicted = problem.model().search(spectra, problem.Y[:, 0], counts, tables)
        errors = rmse(validation.lab[problem.targets[0]], predicted)
        if errors.argmin() != expected.argmin():
            with collecting():
                honest = best(expected).predict(validation)[:, 0]
    chosen = best(errors)
    curves = _correction_curve(corrections, errors.min(axis=1))
    if len(counts) > 1:
        lowest = errors.min(axis=0)
        curves.append(Curve(str(stand_in.label), "RMSE", counts, lowest, counts[lowest.argmin()]))
    return Found(chosen, honest, curves)


def _judge_stand_ins(
    problem: Problem, corrections: Corrections, stand_in: StandIn
) -> tuple[tuple[int, ...], Array]:
    """The counts that every correction supports, and the expected RMSE of each with each."""
    models: list[Any] = [clone(stand_in) for _ in corrections]
    fits = [problem.fit(*pair) for pair in zip(corrections, models, strict=True)]
    counts = min((model.candidates_ for model in models), key=max)
    return counts, np.array([expected_rmse(problem, fitted)[: len(counts)] for fitted in fits])


def _correction_curve(corrections: Corrections, errors: Array) -> list[Curve]:
    tried = [correction for correction in corrections if correction]
    if len(tried) < 2:
        return []
    values = [next(iter(correction.chosen().values())) for correction in tried]
    setting = f"{tried[0].label} {tried[0].searched}"
    return [Curve(setting, "RMSE", values, errors, values[errors.argmin()])]
