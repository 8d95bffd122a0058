"""Taking a model's covariates from the scans' columns."""

from collections.abc import Mapping, Sequence

import pandas as pd

from soilspec_cli.common.errors import InputError, some
from soilspec_cli.data.scans import Scans


def numeric_covariates(
    scans: Scans, names: Sequence[str], categorical: Sequence[str]
) -> dict[str, bool]:
    """Whether each covariate is a number: it is if most of its values are, unless declared not."""
    return {
        name: name not in categorical
        and bool(
            pd.Series(scans.labels(name)).str.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", False).mean()
            > 0.5
        )
        for name in names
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
