"""The table of metrics, and reading our own tables back."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from soilspec_cli.data.cells import unquote_formulas
from soilspec_cli.report.records import CHOICES, COLUMNS


def table(rows: Sequence[Mapping[str, object]]) -> pd.DataFrame:
    """The columns that are always there, then any that a model adds."""
    columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    return pd.DataFrame(rows, columns=list(columns)).astype(dict.fromkeys(CHOICES, "Int64"))


def read_rows(path: Path) -> pd.DataFrame:
    """A file of metrics or predictions that we wrote, with names kept as typed."""
    names = {"run": str, "target": str, "source": str, "sample_id": str, "condition": str}
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values="")
    for name in ("run", "target"):
        table[name] = unquote_formulas(table[name])
    return table
