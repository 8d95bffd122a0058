"""The table of metrics, and reading our own tables back."""

from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from statistics import median_low, mode
from typing import Any

import pandas as pd

from soilspec_cli.common.scores import rmse, score
from soilspec_cli.data.cells import unquote_formulas
from soilspec_cli.report.records import ANSWER, CHOICES, COLUMNS, KEYS

HONEST = "honest prediction"  # a column of the predictions, until they are scored
Answered = tuple[dict[str, Any], pd.DataFrame]


def scored(answers: Sequence[Answered]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The metrics and the predictions. A run's folds are pooled for each target and repeat."""
    folds: dict[tuple[object, ...], list[Answered]] = {}
    for fit, frame in answers:
        folds.setdefault(tuple(fit[key] for key in KEYS), []).append((fit, frame))
    rows, frames = [], []
    for own in folds.values():
        frame = pd.concat([frame for _, frame in own], ignore_index=True)
        known = frame[frame["observed"].notna()]
        observed, *answer, honest = known[[*ANSWER, HONEST]].to_numpy(float).T
        scores = score(observed, *answer) | {"rmse_honest": float(rmse(observed, honest))}
        counts = {"n": len(known), "flagged": float(known["outside_library"].mean())}
        rows.append(_typical([fit for fit, _ in own]) | counts | scores)
        frames.append(frame.drop(columns=HONEST))
    return _table(rows), pd.concat(frames, ignore_index=True)


def _typical(fits: list[dict[str, Any]]) -> dict[str, Any]:
    """Of what the folds chose: the middle number, or the commonest word."""
    by_name: dict[str, Any] = {name: [fit.get(name) for fit in fits] for name in fits[0]}
    return {
        name: median_low(values) if all(isinstance(v, Real) for v in values) else mode(values)
        for name, values in by_name.items()
    }


def _table(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """The columns that are always there, then any that a model adds."""
    columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    return pd.DataFrame(rows, columns=list(columns)).astype(dict.fromkeys(CHOICES, "Int64"))


def read_rows(path: Path) -> pd.DataFrame:
    """A file of metrics or predictions that we wrote, with names kept as typed."""
    names = {"run": str, "target": str, "source": str, "sample_id": str, "condition": str}
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values="", low_memory=False)
    for name in ("run", "target"):
        table[name] = unquote_formulas(table[name])
    return table
