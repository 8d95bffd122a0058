"""How well predictions match lab values."""

import numpy as np

from soilspec_cli.common.arrays import Array


def rmse(observed: Array, predicted: Array) -> Array:
    """Honghu equation 2, for one set of predictions or for each row of several."""
    return np.asarray(np.sqrt(np.mean((predicted - observed) ** 2, axis=-1)))


def score(observed: Array, predicted: Array, lower: Array, upper: Array) -> dict[str, float]:
    """The scores; one that is undefined, as R² is for a single soil, is NaN."""
    error, bias = rmse(observed, predicted), np.mean(predicted - observed)
    (variance, shared), (_, own) = np.cov(observed, predicted, bias=True)
    bounded = ~np.isnan(lower)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = {
            "rmse": error,
            "r2": shared**2 / (variance * own),
            "nse": 1 - error**2 / variance,
            "rpiq": np.ptp(np.percentile(observed, [25, 75])) / error,  # Honghu equation 3
            "rpd": np.sqrt(variance * len(observed) / np.float64(len(observed) - 1)) / error,
            "ccc": 2 * shared / (variance + own + bias**2),
            "bias": bias,  # Honghu equation 4
            "slope": shared / variance,
            "coverage": np.sum((lower <= observed) & (observed <= upper)) / bounded.sum(),
        }
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in scores.items()}
