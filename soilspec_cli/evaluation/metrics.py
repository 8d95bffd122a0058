"""How well predictions match lab values."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array, rmse
from soilspec_cli.data.cells import unquote_formulas
from soilspec_cli.report.records import CHOICES, COLUMNS


def table(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """The columns that are always there, then any that a model adds."""
    columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    return pd.DataFrame(rows, columns=list(columns)).astype(dict.fromkeys(CHOICES, "Int64"))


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
            "ccc": 2 * shared / (variance + own + bias**2),
            "bias": bias,  # Honghu equation 4
            "slope": shared / variance,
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
