"""The tables that stand under the main one."""

import pandas as pd

from soilspec_cli.report.classes import class_tables
from soilspec_cli.report.records import Result
from soilspec_cli.report.site_tables import site_tables
from soilspec_cli.report.tables import ResultsTable, format_score, summarise

TITLE = "For comparison: the RMSE of the same model, on the same soils"


def further_tables(result: Result) -> dict[str, list[ResultsTable]]:
    """By the name of the file that holds their numbers."""
    baselines = _beside_baselines(result)
    sources, *curve = site_tables(result.site) if result.site else [None]
    found = {
        "baselines.csv": [baselines] if baselines else [],
        "site_sources.csv": [sources] if sources else [],
        "site_curve.csv": [table for table in curve if table],
        "errors_by.csv": class_tables(result),
    }
    return {file: tables for file, tables in found.items() if tables}


def _beside_baselines(result: Result) -> ResultsTable | None:
    if result.baselines is None:
        return None
    own = summarise(result).set_index("target")["rmse"].rename("This run")
    spread = (
        result.predictions.groupby("target")["observed"].std(ddof=0).rename("SD of the lab values")
    )
    numbers = pd.concat([own, result.baselines, spread], axis=1)
    text = numbers.map(lambda value: format_score({"rmse": value}, "rmse"))
    return ResultsTable(
        TITLE,
        text.rename_axis("Target").reset_index(),
        numbers.rename_axis("target").reset_index(),
        1,
        {},
        [],
    )
