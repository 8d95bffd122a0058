"""How well predictions match lab values."""

from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.data.cells import unquote_formulas

SCORES = ["rmse", "rmse_honest", "r2", "nse", "rpiq", "ccc", "bias", "slope", "coverage"]
CHOICES = ["components", "neighbours", "epo_dimensions"]
KEYS = ["run", "target", "repeat"]
COLUMNS = [
    *KEYS,
    *["model", "correction", "source", "train_on", "test_on", "tuned_on", "n"],
    *CHOICES,
    *SCORES,
    *["n_train", "n_calibration", "transform", "covariates", "rhat", "effective_size", "data"],
]


def rmse(observed: Array, predicted: Array) -> Array:
    """Honghu equation 2, for one set of predictions or for each row of several."""
    return np.asarray(np.sqrt(np.mean((predicted - observed) ** 2, axis=-1)))


def score(observed: Array, predicted: Array, lower: Array, upper: Array) -> dict[str, float]:
    """The scores; one that is undefined, as R² is for a single soil, is NaN."""
    error, bias = rmse(observed, predicted), np.mean(predicted - observed)
    (spread, shared), (_, own) = np.cov(observed, predicted, bias=True)
    bounded = ~np.isnan(lower)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = {
            "rmse": error,
            "r2": shared**2 / (spread * own),
            "nse": 1 - error**2 / spread,
            "rpiq": np.ptp(np.percentile(observed, [25, 75])) / error,  # Honghu equation 3
            "ccc": 2 * shared / (spread + own + bias**2),
            "bias": bias,  # Honghu equation 4
            "slope": shared / spread,
            "coverage": np.sum((lower <= observed) & (observed <= upper)) / bounded.sum(),
        }
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in scores.items()}


def read_metrics(path: Path) -> pd.DataFrame:
    """A metrics file that we wrote, with names kept as typed."""
    names = {"run": str, "target": str, "source": str}
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values="")
    for name in ("run", "target"):
        table[name] = unquote_formulas(table[name])
    return table
