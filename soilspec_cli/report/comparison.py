"""A lone corrected run beside its baselines."""

import pandas as pd

from soilspec_cli.report.records import Result
from soilspec_cli.report.tables import ResultsTable, format_score, summarise

TITLE = "For comparison: the RMSE of the same model, on the same soils"


def comparison_table(result: Result) -> ResultsTable | None:
    if result.baselines is None:
        return None
    own = summarise(result).set_index("target")["rmse"].rename("This run")
    spread = (
        result.predictions.groupby("target")["observed"].std(ddof=0).rename("SD of the lab values")
    )
    numbers = pd.concat([own, result.baselines, spread], axis=1)
    text = numbers.map(lambda value: format_score({"rmse": value}, "rmse"))
    return ResultsTable(TITLE, text.rename_axis("Target").reset_index(), numbers, 1, {}, [])
