"""The datasets that a result came from, and their descriptive statistics."""

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.data.scans import MOIST, Scans
from soilspec_cli.experiment.runner import Result


def datasets(result: Result) -> dict[str, Scans]:
    """The first run's soils as its first repeat divided them, by role."""
    job, _ = next(iter(result.fits.values()))
    data = job.trainers[0].data
    assert job.validation is not None
    calibration = {f"calibration: {name}": scans for name, scans in data.calibration.items()}
    return {"library": data.library, **calibration, "validation": job.validation}


def optional_numbers(scans: Scans, column: str) -> pd.Series:
    """A column that only the report reads; trouble with it must not cost the run its results."""
    try:
        return pd.Series(scans.numbers(column))
    except InputError:
        return pd.Series(np.full(len(scans), np.nan))


def statistics(result: Result) -> pd.DataFrame:
    """Honghu Table 1 and Veris Table 2: each soil counts once; for moisture, each moist scan."""
    rows = []
    for variable in dict.fromkeys([*result.metrics["target"].unique(), "moisture"]):
        for name, scans in datasets(result).items():
            values = optional_numbers(scans, variable)
            if variable == "moisture":
                values = values[scans.in_condition(MOIST)]
            else:
                values = values.groupby(scans.ids).mean()
            if values.notna().any():
                rows.append(
                    {"Variable": variable, "Dataset": name, "Soils": len(set(scans.ids))}
                    | {"Scans": len(scans), "Values": values.count()}
                    | {"Min": values.min(), "Max": values.max(), "Mean": values.mean()}
                    | {"SD": values.std(), "CV (%)": 100 * values.std() / (values.mean() or np.nan)}
                )
    return pd.DataFrame(rows)
