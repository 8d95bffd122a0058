"""Which values a target can have, and which the training soils give ground for."""

import re

import numpy as np

from soilspec_cli.common.errors import InputError
from soilspec_cli.data.texture import fraction_of
from soilspec_cli.models.transforms import Transform
from soilspec_cli.predictor.intervals import Intervals, Limits
from soilspec_cli.training.problem import Problem


def limits_of(problem: Problem, target: str, scale: Transform) -> Intervals:
    """Intervals with their limits, and no widths yet."""
    y = problem.scans.lab[target]
    if problem.pairs:
        y = np.r_[y, problem.pairs.moist.lab[target]]
    if problem.site:
        y = np.r_[y, problem.site.lab[target]]
    y, stated = y[~np.isnan(y)], problem.recipe.bounds
    low, high = float(y.min()), float(y.max())
    meets_bounds = low == 0 or high == 100
    if stated == "none":
        return Intervals(scale, {}, meets_bounds=meets_bounds)
    possible: Limits = (0.0 if low >= 0 else None, _highest(target, high))
    if isinstance(stated, dict) and target in stated:
        possible = stated[target]
        if not np.array_equal(np.clip(y, *possible), y):
            raise InputError(
                f"bounds of '{target}' do not hold its lab values, {low:g} to {high:g}. Widen them."
            )
    # No further past the lab values than they are wide; nor past 100, for what may be a percentage.
    reach = (2 * low - high, min(2 * high - low, 100.0 if high <= 100 else np.inf))
    return Intervals(scale, {}, possible, reach, meets_bounds)


def _highest(target: str, high: float) -> float | None:
    if fraction_of(target) and high <= 100:
        return 100.0
    return 14.0 if re.match(r"ph(?![a-z])|ph(h2o|kcl|ca)", target.lower()) and high <= 14 else None
