"""A sweep's one table."""

from pathlib import Path

import pandas as pd

from soilspec_cli.io.atomic import replacing
from soilspec_cli.io.write import write_csv
from soilspec_cli.report import markup
from soilspec_cli.report.tables import MADE_UP, ResultsTable, format_score

SHOWN = {"rmse_honest": "Honest RMSE", "r2": "R²", "bias": "Bias", "coverage": "90 % cover"}
NOTE = (
    "Ranked within each target by the RMSE with settings chosen without validation lab values. "
    "Picking the top row is itself a choice made on the validation soils, which flatters it."
)


def ranked_table(metrics: pd.DataFrame) -> ResultsTable:
    keys = ["target", "data", "config", "run", "test_on", "folder"]
    rows = metrics.groupby(keys)[["rmse", *SHOWN]].mean().reset_index()
    rows = rows.sort_values(["target", "data", "rmse_honest"], kind="stable", ignore_index=True)
    rows.insert(0, "rank", rows.groupby(["target", "data"]).cumcount() + 1)
    own_name = [
        run.startswith(config) for run, config in zip(rows["run"], rows["config"], strict=True)
    ]
    text = pd.DataFrame(
        {
            "Target": rows["target"],
            "Rank": rows["rank"].astype(str),
            "Run": rows["run"].where(own_name, rows["config"] + ": " + rows["run"]),
            "Test": rows["test_on"],
            "Data": rows["data"],
        }
        | {
            name: [format_score(row, key) for _, row in rows.iterrows()]
            for key, name in SHOWN.items()
        }
    )
    notes = [NOTE, MADE_UP] if set(rows["data"]) == {"simulated"} else [NOTE]
    return ResultsTable("Sweep", text, rows, 5, {}, notes)


def write_ranking(table: ResultsTable, metrics: pd.DataFrame, folder: Path) -> None:
    write_csv([table.numbers], folder / "ranking.csv")
    write_csv([metrics], folder / "metrics.csv")
    with replacing(folder / "ranking.md") as scratch:
        scratch.write_text(markup.markdown(table), "utf-8")
