"""A sweep's one table."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from soilspec_cli.io.outputs import first_line, refuse_overwriting
from soilspec_cli.io.staging import move_in
from soilspec_cli.io.write import write_csv
from soilspec_cli.report import markup
from soilspec_cli.report.pooling import pooled
from soilspec_cli.report.tables import MADE_UP, ResultsTable, format_score

KEYS = ["target", "data", "config", "run", "test_on", "folder"]
# The files, and the first line by which each is known again.
FILES = {
    "ranking.csv": "rank,target,data,.*",
    "ranking.md": "Sweep",
    "metrics.csv": "run,.*,folder.*",
}
SHOWN = {"rmse_honest": "Honest RMSE", "nse": "R²", "bias": "Bias", "coverage": "90 % cover"}
NOTE = (
    "Ranked within each target by the RMSE with settings chosen without validation lab values. "
    "Picking the top row is itself a choice made on the validation soils, which flatters it."
)


def ranked_table(metrics: pd.DataFrame, predictions: pd.DataFrame) -> ResultsTable:
    keys = ["folder", "run", "target", "data", "config", "test_on"]
    own = predictions.groupby(keys[:3])
    scored = [
        dict(zip(keys, key, strict=True)) | pooled(repeats, own.get_group(key[:3]))
        for key, repeats in metrics.groupby(keys)
    ]
    rows = pd.DataFrame(scored)[
        [*KEYS, "rmse", "rmse_honest", "r2", "bias", "coverage", "nse", "flagged"]
    ]
    rows = rows.sort_values(
        ["target", "data", "rmse_honest", "config", "run"], kind="stable", ignore_index=True
    )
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


def check_ranking_replaceable(folder: Path, inputs: Collection[str], force: bool) -> None:
    def is_ours(path: Path) -> bool:
        return bool(re.fullmatch(FILES[path.name], first_line(path)))

    for name in FILES:
        refuse_overwriting(folder / name, inputs, is_ours, force)


def write_ranking(table: ResultsTable, metrics: pd.DataFrame, scratch: Path, folder: Path) -> None:
    write_csv([table.numbers], scratch / "ranking.csv")
    write_csv([metrics], scratch / "metrics.csv")
    (scratch / "ranking.md").write_text(markup.markdown(table), "utf-8")
    move_in(scratch, folder, list(FILES))
