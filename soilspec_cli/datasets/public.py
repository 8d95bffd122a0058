"""What fetching any public dataset takes: checked R files in, tables and their credit out."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from soilspec_cli.datasets.download import checked_files
from soilspec_cli.io.atomic import replacing
from soilspec_cli.io.outputs import first_line, refuse_overwriting
from soilspec_cli.io.write import write_csv


@dataclass(frozen=True)
class PublicData:
    """`convert` turns the files that `sha256` names into a table for each of `tables`."""

    base_url: str
    sha256: dict[str, str]
    tables: list[str]
    convert: Callable[[list[Path]], Iterable[pd.DataFrame]]
    credit: str

    def fetch(self, out: Path, source: Path | None = None, force: bool = False) -> None:
        """Write the tables and CREDIT.md, from a download or from a `source` folder."""
        fetched_before = first_line(out / "CREDIT.md") == self.credit.splitlines()[0]
        for name in (*self.tables, "CREDIT.md"):
            refuse_overwriting(out / name, [], lambda _: fetched_before, force)
        with checked_files(self.base_url, self.sha256, source) as files:
            tables = list(self.convert(files))
        with replacing(out / "CREDIT.md") as credit:  # first, so that a cut-off fetch can be redone
            credit.write_text(self.credit, encoding="utf-8")
        for name, table in zip(self.tables, tables, strict=True):
            write_csv([table], out / name)


def read_r(path: Path, **options: Any) -> Any:
    """The object that an R data file is named after."""
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")
        return rdata.read_rda(path, **options)[path.stem]


def with_matrix(meta: pd.DataFrame, matrix: Any) -> pd.DataFrame:
    """A scan table from an R matrix whose columns are named by wavelength."""
    headers = [str(nm) for nm in matrix.coords["dim_1"].values]
    return meta.join(pd.DataFrame(matrix.values.round(6), columns=headers))
