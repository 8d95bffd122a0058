"""The results table, as each paper lays it out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.config.schema import Run
from soilspec_cli.correction.registry import CORRECTIONS
from soilspec_cli.data.conditions import DRY
from soilspec_cli.models.registry import MODELS
from soilspec_cli.report.pooling import pooled
from soilspec_cli.report.records import CHOICES, SCORES, Result

MADE_UP = (
    "Computed on simulated soils, which were set to the papers' uncorrected PLS errors: these "
    "figures say nothing about real ones."
)
INPUT = "†: an input of the simulator, not an outcome."
PUBLISHED = "Published: the paper's own figures, from other data. They were not computed here."
HONEST = (
    "Settings were chosen on the test set, which flatters; 'Honest' is the RMSE if they are not."
)

LAYOUTS = {
    "plain": {
        "run": "Run",
        "target": "Target",
        "n": "Scans tested",
        "components": "Components",
        "neighbours": "Neighbours",
        "epo_dimensions": "EPO dimensions",
        "rmse": "RMSE",
        "rmse_honest": "Honest",
        "nse": "R²",
        "rpd": "RPD",
        "rpiq": "RPIQ",
        "bias": "Bias",
        "coverage": "90 % cover",
        "flagged": "Flagged",
    },
    "honghu": {
        "target": "Target",
        "technique": "Model",
        "trained": "Calibration",
        "tested": "Validation",
        "corrected": "Correction",
        "size": "N",
        "r2": "R²",
        "rmse": "RMSE",
        "rmse_honest": "Honest",
        "rpiq": "RPIQ",
        "bias": "Bias",
    },
    "veris": {
        "target": "Property",
        "chain": "Model",
        "train_on": "Training",
        "test_on": "Test",
        "components": "PLS factors",
        "epo_dimensions": "EPO factors",
        "rmse": "RMSEP",
        "rmse_honest": "Honest",
        "r2": "R²",
        "bias": "Bias",
        "slope": "Slope",
    },
}
SIZE = "N: PLS components, or MBL neighbours."
CORRELATION = "R² is the squared correlation, as in the paper. It takes no account of bias."
FLAGGED = "Flagged: the share of scans unlike those trained on. Cover is of those with intervals."
CROSS_VALIDATED = "Cross-validated: each soil was predicted by a model fitted and tuned without it."
IN_TARGET_UNITS = ("rmse", "rmse_honest", "bias")


@dataclass(frozen=True)
class ResultsTable:
    """`text` is for reading and `numbers` for spreadsheets. The first `labels` columns are words;
    `published` maps a column of ours to the column that holds the paper's figure."""

    title: str
    text: pd.DataFrame
    numbers: pd.DataFrame
    labels: int
    published: dict[str, str]
    notes: list[str]


def r2_column(layout: str) -> str:
    """Which score a layout calls R²: 1 − SSE/SST, or the papers' squared correlation."""
    return "r2" if "r2" in LAYOUTS[layout] else "nse"


def results_table(result: Result) -> ResultsTable:
    experiment, rows = result.experiment, summarise(result)
    layout = dict(LAYOUTS[experiment.output.table])
    on_test_set = any(run.tune_on == "validation" for run in experiment.runs)
    if not on_test_set:
        del layout["rmse_honest"]
    if experiment.output.table == "plain":
        rows["epo_dimensions"] = rows["epo_dimensions"].replace(0, np.nan)
        for key in [*CHOICES, "flagged"]:
            if not rows[key].any() and f"published_{key}" not in rows:
                del layout[key]
    if experiment.output.table == "honghu" and rows["target"].nunique() == 1:
        del layout["target"]
    labels = [key for key in layout if rows[key].dtype.kind == "O"]
    if rows.duplicated(labels).any():  # the paper's columns do not tell these runs apart
        layout, labels = {"run": "Run"} | layout, ["run", *labels]

    text, numbers, published = pd.DataFrame(), pd.DataFrame(), {}
    for key, header in layout.items():
        numbers[header] = rows[key]
        text[header] = (
            rows[key] if key in labels else [format_score(row, key) for _, row in rows.iterrows()]
        )
        if f"{key}_sd" in rows and rows[f"{key}_sd"].notna().any():
            numbers[f"{header} SD"] = rows[f"{key}_sd"]
    if "nse" in layout and "published_r2" in rows:
        rows["published_nse"] = rows["published_r2"]
    for key, header in layout.items():
        if (column := f"published_{key}") in rows:
            published[header] = f"Published {header}"
            numbers[published[header]] = rows[column]
            text[published[header]] = ["" if np.isnan(v) else f"{v:g}" for v in rows[column]]
    numbers["Data"] = result.data
    if (built_in := rows["run"].isin(result.built_in)).any():
        text.loc[built_in, layout[labels[-1]]] += " †"
        numbers["Simulator input"] = built_in
    repeats = max(run.repeats for run in experiment.runs)
    wanted = [
        (MADE_UP, result.simulated),
        (INPUT, bool(result.built_in)),
        (experiment.output.about, bool(experiment.output.about)),
        (CROSS_VALIDATED, any(run.folds for run in experiment.runs)),
        (f"Scores pool {repeats} splits; ± is the SD between them.", repeats > 1),
        (CORRELATION, "r2" in layout),
        (FLAGGED, "flagged" in layout),
        (SIZE, "size" in layout and rows["size"].notna().any()),
        (HONEST, on_test_set),
        (PUBLISHED, bool(published)),
    ]
    notes = [note for note, applies in wanted if applies]
    title = f"{experiment.name}: {', '.join(rows['target'].unique())} ({result.data} data)"
    return ResultsTable(title, text, numbers, len(labels), published, notes)


def summarise(result: Result) -> pd.DataFrame:
    """A row for each target and run: pooled scores, their SDs, labels and published figures."""
    runs = {run.name: run for run in result.experiment.runs}
    rows, predictions = [], result.predictions.groupby(["run", "target"])
    for target, of_target in result.metrics.groupby("target", sort=False):
        for name, repeats in of_target.groupby("run", sort=False):
            values = repeats[["n", *CHOICES]].astype(float)
            values["size"] = values["neighbours"].fillna(values["components"])
            values["epo_dimensions"] = values["epo_dimensions"].fillna(0)
            paper: dict[str, float] = {
                str(k): v for k, v in runs[name].published.get(target, {}).items()
            }
            size = paper.get("neighbours", paper.get("components"))
            if size and result.experiment.output.table == "honghu":
                paper["size"] = size
            rows.append(
                {"run": name, "target": target}
                | _labels(runs[name])
                | values.mean().to_dict()
                | pooled(repeats, predictions.get_group((name, target)))
                | {f"published_{key}": value for key, value in paper.items()}
            )
    return pd.DataFrame(rows)


def _labels(run: Run) -> dict[str, str]:
    model = MODELS[run.model.type]
    technique = (model.label or run.model.type.upper()) + ("-C" if run.model.covariates else "")
    correction = CORRECTIONS[run.correction.type].label if run.correction else ""
    star = "*" if correction else ""  # the paper's mark for a transformed dataset
    uncorrected = "–" if run.test_on == DRY else "its own" if model.takes.pairs else "none"
    return {
        "technique": technique,
        "chain": f"{correction}-{technique}" if correction else technique,
        "trained": run.trained_on + star,
        "tested": run.test_on + star,
        "corrected": f"{correction} ({run.source})" if correction else uncorrected,
        "train_on": run.trained_on,
        "test_on": run.test_on,
    }


def format_score(row: Any, key: str) -> str:
    value, sd = row[key], row.get(f"{key}_sd", np.nan)
    if np.isnan(value):
        return ""
    if key not in [*SCORES, "flagged", "rpd"]:
        return f"{value:.0f}"
    digits = 2
    if key in IN_TARGET_UNITS and row["rmse"] > 0:  # three figures of the RMSE
        digits = int(np.clip(2 - np.floor(np.log10(row["rmse"])), 0, 8))
    shown = f"{value:z.{digits}f}"
    return f"{shown} ± {sd:.{digits}f}" if key.startswith("rmse") and not np.isnan(sd) else shown
