"""Comparing a run's metrics with pinned ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.evaluation.metrics import read_rows
from soilspec_cli.io.write import write_csv
from soilspec_cli.models.registry import MODELS
from soilspec_cli.report.records import CHOICES, KEYS, SCORES

COUNTS = ["n", "n_train", *CHOICES]


def reference_path(config: Path) -> Path:
    return config.parent / "reference" / f"{config.stem}.csv"


def pin(metrics: pd.DataFrame, path: Path) -> None:
    pinned = metrics[[*KEYS, "data", *COUNTS, *SCORES]].copy()
    pinned[SCORES] = pinned[SCORES].map(lambda value: float(f"{value:.10g}"))
    write_csv([pinned], path)


def drift(metrics: pd.DataFrame, path: Path) -> list[str]:
    """One line for each difference; none if the metrics match the reference."""
    if not path.is_file():
        return [f"{path} is missing. Pin it with `soilspec check --update`."]
    try:
        pinned = read_rows(path).set_index(KEYS)
        if not pinned.index.is_unique:
            raise ValueError("a row is there twice")
        pinned = pinned[[*COUNTS, *SCORES]].astype(float)
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or use --update.") from None
    current = metrics.set_index(KEYS)

    def name(key: tuple[object, ...]) -> str:
        return "{}, {}, repeat {}".format(*key)

    found = [
        f"{name(key)}: not in the reference" for key in current.index if key not in pinned.index
    ]
    for key, was in pinned.iterrows():
        if key not in current.index:
            found.append(f"{name(key)}: in the reference, but not in the results")
            continue
        row = current.loc[key]
        tolerance = MODELS[row["model"]].tolerance
        for column, old in was.items():
            new = np.nan if pd.isna(row[column]) else float(row[column])
            # A bias can be near 0, where only the size of the errors gives a scale.
            floor = tolerance * (was["rmse"] if column == "bias" else 1) / 100
            allowed = 0 if column in COUNTS else max(tolerance * abs(old), floor)
            if not (abs(new - old) <= allowed or (np.isnan(new) and np.isnan(old))):
                change = (
                    f" ({(new - old) / abs(old):+.3%})" if old and np.isfinite(new - old) else ""
                )
                found.append(f"{name(key)}: {column} was {old:.8g}, is {new:.8g}{change}")
    return found
