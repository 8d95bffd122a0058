"""Descriptive statistics of the soils."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.data.conditions import MOIST
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans


def optional_numbers(scans: Scans, column: str) -> pd.Series:
    """A column that only the report reads; trouble with it must not cost the run its results."""
    try:
        return pd.Series(scans.numbers(column))
    except InputError:
        return pd.Series(np.full(len(scans), np.nan))


def statistics(soils: dict[str, SoilScans], targets: Iterable[str]) -> pd.DataFrame:
    """Honghu Table 1 and Veris Table 2: each soil counts once; for moisture, each moist scan."""
    rows = []
    for variable in dict.fromkeys([*targets, "moisture"]):
        for name, scans in soils.items():
            if variable in scans.lab:
                values = pd.Series(scans.lab[variable]).groupby(scans.soil).first()
            else:
                values = optional_numbers(scans, variable)[scans.in_condition(MOIST)]
            if values.notna().any():
                rows.append(
                    {"Variable": variable, "Dataset": name, "Soils": scans.soil_count}
                    | {"Scans": len(scans), "Values": values.count()}
                    | {"Min": values.min(), "Max": values.max(), "Mean": values.mean()}
                    | {"SD": values.std(), "CV (%)": 100 * values.std() / (values.mean() or np.nan)}
                )
    return pd.DataFrame(rows)
