"""Values that have the descriptive statistics a paper reports."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import betaincinv

from soilspec_cli.common.arrays import Array


class Summary(NamedTuple):
    minimum: float
    maximum: float
    mean: float
    sd: float


def match_summary(scores: Array, summary: Summary) -> Array:
    """Quantiles of a beta distribution that have this summary, in the rank order of `scores`."""
    levels = np.linspace(0, 1, len(scores))

    def quantiles(log_shapes: Array) -> Array:
        unit: Array = betaincinv(*np.exp(log_shapes), levels)
        return summary.minimum + (summary.maximum - summary.minimum) * unit

    def misfit(log_shapes: Array) -> list[float]:
        values = quantiles(log_shapes)
        return [values.mean() - summary.mean, values.std(ddof=1) - summary.sd]

    log_shapes = least_squares(misfit, np.ones(2), gtol=1e-14).x
    return quantiles(log_shapes)[scores.argsort().argsort()]
