"""Setting the width of 90 % prediction intervals from held-out errors."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

from soilspec_cli.common.arrays import Array, evenly
from soilspec_cli.common.notes import log
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.models.moist_error import LEAST_SOILS, HeldOut, labelled_soils
from soilspec_cli.predictor.intervals import Intervals
from soilspec_cli.predictor.predictor import Predictor
from soilspec_cli.training.held_out import on_library, on_pairs
from soilspec_cli.training.limits import limits_of
from soilspec_cli.training.problem import Problem

LEVEL = 0.9
MOST_ERRORS = 1_000
SOILS_PER_BIN, MOST_BINS = 50, 12
NO_WIDTH = {
    MOIST: f"Intervals for moist scans are left empty: they need {LEAST_SOILS} or more calibration "
    "soils scanned dry and moist. The library's errors would be too small.",
    DRY: "Intervals for dry scans are left empty: the model is trained on moist ones.",
}
TOO_FEW = f"Intervals are left empty: they need {LEAST_SOILS} or more soils with lab values."


def with_intervals(
    problem: Problem, predictor: Predictor, kinds: Collection[str]
) -> tuple[Predictor, list[str]]:
    """The predictor with intervals for these kinds of scan, dry or moist, where it can have them;
    and a sentence on each way in which they were set."""
    library, pairs = cache(lambda: on_library(problem, predictor)), problem.pairs
    analysed = [
        pairs is not None and labelled_soils(pairs.moist.soil, pairs.moist.lab[t]) >= LEAST_SOILS
        for t in problem.targets
    ]
    moist = cache(lambda: on_pairs(problem, predictor, dry_too=not all(analysed)))
    intervals, sentences = [], []
    for index, target in enumerate(problem.targets):
        own = limits_of(problem, target, predictor.model.error_scale(index))
        soils = labelled_soils(problem.scans.soil, problem.Y[:, index])
        for kind in kinds:
            if soils < LEAST_SOILS:
                log.warning(TOO_FEW)
                continue
            if kind == problem.trained_on:
                own.widths[kind] = _from_library(own, *library()[index], soils)
                source = "cross-validation errors"
            elif kind == MOIST and analysed[index]:
                own.widths[kind] = _from_moist_errors(own, moist()[index])
                source = "the errors on held-out calibration soils"
            elif kind == MOIST and pairs:
                own.widths[kind] = _from_shifts(
                    own, moist()[index], _errors(own, *library()[index])
                )
                source = "cross-validation errors and the effect of moisture on held-out soils"
            else:
                log.warning(NO_WIDTH[kind])
                continue
            sentences.append(f"The 90 % intervals for {kind} scans came from {source}.")
        intervals.append(own)
    return replace(predictor, intervals=intervals), sentences


def quantile(values: Array, soils: int, level: float = LEVEL) -> float:
    """The size that a new soil's value stays within at this level, given those of so many soils."""
    share = min(1.0, np.ceil(level * (soils + 1)) / soils)
    return float(np.quantile(np.abs(values), share, method="inverted_cdf"))


def _errors(own: Intervals, observed: Array, predicted: Array) -> Array:
    scale = own.transform
    return np.asarray(scale.forward(own.bounded(predicted[:, 0])) - scale.forward(observed))


def _from_library(own: Intervals, observed: Array, predicted: Array, soils: int) -> Array:
    """Widths that follow the size of the errors along the predictions. In a skewed library, one
    width would be set by the many poor soils, and be far too narrow for a field of rich ones."""
    sizes, soils = np.abs(_errors(own, observed, predicted)), min(soils, len(observed))
    centres = own.transform.forward(own.bounded(predicted[:, 0]))
    # Bounding makes ties, which the unbounded prediction settles.
    bins = np.array_split(
        np.argsort(predicted[:, 0]), np.clip(soils // SOILS_PER_BIN, 1, MOST_BINS)
    )
    knots, first = np.unique([np.median(centres[rows]) for rows in bins], return_index=True)
    usual = np.array([sizes[rows].mean() for rows in bins])[first]
    usual = np.maximum(usual, sizes.mean() / 4 or 1)
    return np.array([knots, usual * quantile(sizes / np.interp(centres, knots, usual), soils)])


def _from_moist_errors(own: Intervals, held: HeldOut) -> Array:
    known = ~np.isnan(held.observed)
    errors = _errors(own, held.observed[known], held.moist[known])
    return _constant(quantile(errors, labelled_soils(held.soils, held.observed)))


def _from_shifts(own: Intervals, held: HeldOut, errors: Array) -> Array:
    """From every sum of a library error and a shift between a soil's moist and dry prediction."""
    shifts = _errors(own, own.bounded(held.dry[:, 0]), held.moist)
    sums = np.add.outer(errors[evenly(errors, MOST_ERRORS)], shifts)
    return _constant(quantile(sums, len(set(held.soils))))


def _constant(width: float) -> Array:
    return np.array([[0.0], [width]])
