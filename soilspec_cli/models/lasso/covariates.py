"""Numeric and categorical covariates as standardised columns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some

MOST_LEVELS = 100


@dataclass(frozen=True)
class Covariates:
    """`levels` is empty for a numeric covariate. A category's first level is its baseline."""

    levels: dict[str, list[str]]
    mean: Array
    sd: Array

    @classmethod
    def fitted(cls, table: Any, rows: int) -> Self:
        levels: dict[str, list[str]] = {
            str(name): []
            if pd.api.types.is_numeric_dtype(column)
            else np.unique(_levels(column)).tolist()
            for name, column in pd.DataFrame(table).items()
        }
        for name, found in levels.items():
            if len(found) > MOST_LEVELS:
                raise InputError(
                    f"covariate '{name}' has {len(found)} levels; the limit is {MOST_LEVELS}. "
                    "Group them."
                )
        raw = _columns(levels, table, rows)
        sd = raw.std(axis=0, ddof=1)
        return cls(levels, raw.mean(axis=0), np.where(np.ptp(raw, axis=0) > 0, sd, np.inf))

    @property
    def names(self) -> list[str]:
        return [
            label
            for name, levels in self.levels.items()
            for label in ([f"{name}={level}" for level in levels[1:]] if levels else [name])
        ]

    def encode(self, table: Any, rows: int) -> Array:
        return np.asarray((_columns(self.levels, table, rows) - self.mean) / self.sd)


def _levels(column: pd.Series) -> Array:
    """Loam and loam are one class."""
    return np.array([str(cell).casefold() for cell in column], dtype=str)


def _columns(levels: dict[str, list[str]], table: Any, rows: int) -> Array:
    parts = [np.empty((rows, 0))]
    frame = pd.DataFrame(table).rename(columns=str) if levels else None
    for name, known in levels.items():
        if frame is None or name not in frame or len(frame) != rows:
            raise InputError(f"covariate '{name}' is needed for each of the {rows} scans. Add it.")
        if frame[name].isna().any():
            raise InputError(f"covariate '{name}' has empty values. Fill them in.")
        if not known:
            parts.append(frame[[name]].to_numpy(dtype=float))
            continue
        labels = _levels(frame[name])
        if unseen := frame[name][~np.isin(labels, known)].tolist():
            raise InputError(
                f"covariate '{name}' has the level '{unseen[0]}', which no training soil has "
                f"(they have {some(known, 10)}). Correct it, or add such soils to the library."
            )
        parts.append(labels[:, None] == np.array(known[1:], dtype=str))
    return np.hstack(parts)
