"""Taking targets, covariates and conditions from scans, with errors that say what is wrong."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.config.choices import Choice
from soilspec_cli.data.scans import Scans


def lab_values(scans: Scans, target: str, required: bool = True) -> Array:
    """A value per scan, NaN where there is none. One typed on any row of a soil serves them all."""
    if not required and scans.column(target) is None:
        return np.full(len(scans), np.nan)
    values = pd.Series(scans.numbers(target))
    if values.hasnans:
        values = values.fillna(values.groupby(scans.ids).transform("mean"))
    return np.asarray(values, dtype=float)


def in_condition(scans: Scans, condition: str, key: str) -> Array:
    mask = scans.in_condition(condition)
    if not mask.any():
        raise InputError(
            f"{key} is '{condition}', but {scans.origin} has no such scans, only "
            f"{some(scans.meta['condition'].unique(), 10)}. Change {key}, or give the dataset "
            "a `condition`."
        )
    return mask


def numeric_covariates(scans: Scans, model: Choice) -> dict[str, bool]:
    """Whether each covariate is a number: it is if most of its values are, unless declared not."""
    return {
        name: name not in model.categorical
        and bool(
            pd.Series(scans.labels(name)).str.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", False).mean()
            > 0.5
        )
        for name in model.covariates
    }


def covariate_table(scans: Scans, numeric: Mapping[str, bool]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            name: scans.numbers(name) if kind else scans.labels(name)
            for name, kind in numeric.items()
        }
    )
    for name, column in table.items():
        if (empty := (column.isna() | (column == "")).to_numpy()).any():
            raise InputError(
                f"{scans.origin}: covariate '{name}' is empty for "
                f"{some(dict.fromkeys(scans.ids[empty]))}. Fill it in, or drop those scans."
            )
    return table
