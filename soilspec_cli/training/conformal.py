"""Setting the width of 90 % prediction intervals from held-out errors."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

from soilspec_cli.common.arrays import Array, evenly
from soilspec_cli.common.notes import log
from soilspec_cli.data.scans import MOIST
from soilspec_cli.data.texture import fraction_of
from soilspec_cli.models.moist_error import LEAST_SOILS, HeldOut, labelled_soils
from soilspec_cli.models.transforms import Transform
from soilspec_cli.predictor.intervals import Intervals
from soilspec_cli.predictor.predictor import Predictor
from soilspec_cli.training.held_out import on_library, on_pairs
from soilspec_cli.training.problem import Problem

LEVEL = 0.9
MOST_ERRORS = 1_000


def with_intervals(
    problem: Problem, predictor: Predictor, kinds: Collection[str]
) -> tuple[Predictor, list[str]]:
    """The predictor with intervals for these kinds of scan, dry or moist, where it can have them;
    and a sentence on each way in which they were set."""
    library, pairs = cache(lambda: on_library(problem, predictor)), problem.pairs
    posterior_for = problem.trained_on if predictor.model.has_own_intervals else None
    analysed = [
        pairs is not None
        and labelled_soils(pairs.moist.soil, pairs.moist.lab[target]) >= LEAST_SOILS
        for target in problem.targets
    ]
    moist = cache(lambda: on_pairs(problem, predictor, dry_too=not all(analysed)))
    intervals, sentences = [], []
    for index, target in enumerate(problem.targets):
        scale, widths = predictor.model.error_scale(index), {}
        for kind in kinds:
            if kind == posterior_for:
                source = "the posterior predictive distribution"
            elif kind == problem.trained_on:
                errors = _errors(scale, *library()[index])
                widths[kind], source = _quantile(errors, len(errors)), "cross-validation errors"
            elif kind == MOIST and analysed[index]:
                widths[kind] = _from_moist_errors(scale, moist()[index])
                source = "the errors on held-out calibration soils"
            elif kind == MOIST and pairs:
                widths[kind] = _from_shifts(
                    scale, moist()[index], _errors(scale, *library()[index])
                )
                source = "cross-validation errors and the effect of moisture on held-out soils"
            else:
                log.warning(NO_WIDTH[kind == MOIST])
                continue
            sentences.append(f"The 90 % intervals for {kind} scans came from {source}.")
        intervals.append(Intervals(scale, *_limits(target, problem.Y[:, index]), widths))
    return replace(predictor, intervals=intervals, posterior_for=posterior_for), sentences


NO_WIDTH = {
    True: f"Intervals for moist scans are left empty: they need {LEAST_SOILS} or more calibration "
    "soils scanned dry and moist. The library's errors would be too small.",
    False: "Intervals for dry scans are left empty: the model is trained on moist ones.",
}


def _limits(target: str, y: Array) -> tuple[float | None, float | None]:
    """0 for a target that is never negative, and 100 for texture."""
    percent = fraction_of(target) is not None and np.nanmax(y) <= 100
    return 0.0 if np.nanmin(y) >= 0 else None, 100.0 if percent else None


def _errors(scale: Transform, observed: Array, predicted: Array) -> Array:
    return np.asarray(scale.forward(predicted[:, 0]) - scale.forward(observed))


def _from_moist_errors(scale: Transform, held: HeldOut) -> float:
    known = ~np.isnan(held.observed)
    errors = _errors(scale, held.observed[known], held.moist[known])
    return _quantile(errors, labelled_soils(held.soils, held.observed))


def _from_shifts(scale: Transform, held: HeldOut, errors: Array) -> float:
    """From every sum of a library error and a shift between a soil's moist and dry prediction."""
    shifts = _errors(scale, held.dry[:, 0], held.moist)
    return _quantile(
        np.add.outer(errors[evenly(errors, MOST_ERRORS)], shifts), len(set(held.soils))
    )


def _quantile(errors: Array, soils: int) -> float:
    """The size of error that a new soil stays within at the stated level, given so many soils."""
    level = min(1.0, np.ceil(LEVEL * (soils + 1)) / soils)
    return float(np.quantile(np.abs(errors), level, method="inverted_cdf"))
