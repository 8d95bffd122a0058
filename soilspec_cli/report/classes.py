"""Errors by any column of the tested scans, such as depth or field."""

import numpy as np
import pandas as pd

from soilspec_cli.data import cells
from soilspec_cli.data.scans import Scans
from soilspec_cli.report.pooling import scores_of
from soilspec_cli.report.records import Result
from soilspec_cli.report.statistics import optional_numbers
from soilspec_cli.report.tables import ResultsTable, format_score

MOST_NUMBERS = 10  # different ones; a column with more is cut into quarters
NOT_GIVEN = "not given"
SHOWN = {"n": "Scans", "rmse": "RMSE", "bias": "Bias", "nse": "R²", "coverage": "90 % cover"}


def as_scans(predictions: pd.DataFrame) -> Scans:
    """So that the columns that they carry can be read as a dataset's are."""
    return Scans(predictions.reset_index(drop=True), np.empty(0), np.empty((len(predictions), 0)))


def classes_of(predictions: pd.DataFrame, column: str) -> pd.Series:
    """Each prediction's class, as ordered categories."""
    scans = as_scans(predictions)
    column = scans.column(f"dataset_{column}") or column
    text, numbers = cells.as_text(scans.require(column)), optional_numbers(scans, column)
    if numbers.nunique() > MOST_NUMBERS:
        quarters = numbers.groupby(pd.qcut(numbers, 4, labels=False, duplicates="drop"))
        ends = (quarters.transform(end).map("{:g}".format) for end in ("min", "max"))
        text = (next(ends) + " to " + next(ends)).where(numbers.notna(), "")
    text = text.mask(text.isin(cells.MISSING), NOT_GIVEN)
    order = pd.DataFrame({"number": numbers, "text": text}).sort_values(["number", "text"])["text"]
    return pd.Series(pd.Categorical(text, order.unique(), ordered=True), predictions.index)


def class_tables(result: Result) -> list[ResultsTable]:
    tables, known = [], result.predictions.dropna(subset="observed")
    for column in result.experiment.output.errors_by:
        classes = classes_of(result.predictions, column)
        rows = pd.DataFrame(
            {"run": run, "target": target, "by": column, "class": name, "n": len(own)}
            | scores_of(own)
            for (target, run), of_run in known.groupby(["target", "run"], sort=False)
            for name, own in of_run.groupby(classes, observed=True)
        )
        text = pd.DataFrame(
            {"Run": rows["run"], "Target": rows["target"], f"Class of {column}": rows["class"]}
            | {
                name: [format_score(row, key) for _, row in rows.iterrows()]
                for key, name in SHOWN.items()
            }
        )
        tables.append(
            ResultsTable(f"Errors by {column}", text, rows.assign(data=result.data), 3, {}, [])
        )
    return tables
