"""Predictions against lab values, and down a profile."""

import textwrap

import numpy as np
import pandas as pd

from soilspec_cli.report.classes import as_scans, classes_of
from soilspec_cli.report.figures.canvas import COLOURS, Drawings, Drawn, label, legend, panels
from soilspec_cli.report.records import Result
from soilspec_cli.report.statistics import optional_numbers
from soilspec_cli.report.tables import r2_column

MOST_RUNS = 12
MOST_AS_VECTORS = 3_000
MOST_PROFILES = 3
MOST_CLASSES = 12


def _first_repeat(table: pd.DataFrame, target: str) -> pd.DataFrame:
    return table[(table["target"] == target) & (table["repeat"] == 0)]


def observed_predicted(result: Result, target: str) -> Drawings:
    unit = result.experiment.output.unit_of(target)
    r2 = r2_column(result.experiment.output.table)
    scores = _first_repeat(result.metrics, target)[:MOST_RUNS]
    points = _first_repeat(result.predictions, target).dropna(subset="observed")
    columns = 2 if len(scores) in (1, 2, 4) else 3
    figure, axes = panels(len(scores), columns, 3.4 if columns == 2 else 2.3, key=1)
    for ax, (_, score) in zip(axes, scores.iterrows(), strict=True):
        own = points[points["run"] == score["run"]]
        x, y = own[["observed", "predicted"]].to_numpy().T
        ends = np.array([min(x.min(), y.min()), max(x.max(), y.max())])
        fitted = own["predicted"].mean() + score["slope"] * (
            np.sort(x)[[0, -1]] - own["observed"].mean()
        )
        ax.plot(
            x,
            y,
            "o",
            ms=2.8,
            mew=0,
            alpha=0.6,
            color=COLOURS[0],
            rasterized=len(x) > MOST_AS_VECTORS,
        )
        ax.plot(ends, ends, color="black", ls="-", lw=0.7, label="1:1")
        ax.plot(np.sort(x)[[0, -1]], fitted, color=COLOURS[1], ls="--", label="fitted line")
        title = f"{score['run']}\nRMSE {score['rmse']:.3g}, R² {score[r2]:.2f}"
        label(ax, title, f"Observed {target} ({unit})", f"Predicted ({unit})")
    legend(figure, axes, 2)
    which = (
        "each soil while it was held out" if any(points["fold"] != "") else "the validation soils"
    )
    caption = f"Predicted against observed {target}, for {which}."
    yield Drawn(f"observed_predicted_{target}", caption, figure)


def errors_by(result: Result, targets: list[str], column: str) -> Drawings:
    """The last run's."""
    classes = classes_of(result.predictions, column)
    figure, axes = panels(len(targets), 1 if len(targets) == 1 else 2, 2.4)
    for ax, target in zip(axes, targets, strict=True):
        rows = result.predictions[result.predictions["target"] == target].dropna(subset="observed")
        run = rows["run"].iloc[-1]
        errors = (rows["predicted"] - rows["observed"])[rows["run"] == run]
        parts = list(errors.groupby(classes[rows.index], observed=True))[:MOST_CLASSES]
        ax.axhline(0, color="black", lw=0.7, ls="-")
        ax.boxplot(
            [part for _, part in parts],
            medianprops={"color": COLOURS[1]},
            flierprops={"markersize": 2},
        )
        most = (100 if len(targets) == 1 else 44) // len(parts)
        names = ["\n".join(textwrap.wrap(str(name), max(most, 3))[:2]) for name, _ in parts]
        ax.set_xticks(range(1, len(parts) + 1), names, fontsize=6.5)
        unit = result.experiment.output.unit_of(target)
        label(ax, f"{target} by {column}: {run}", "", f"Error ({unit})")
    caption = f"Predicted less observed, by {column}: median, quartiles and range."
    yield Drawn(f"errors_by_{column}", caption, figure)


def profiles(result: Result, target: str) -> Drawings:
    """The last run, down the profiles with the most validation horizons."""
    run = _first_repeat(result.metrics, target)["run"].iloc[-1]
    rows = _first_repeat(result.predictions, target)
    rows = rows[rows["run"] == run].reset_index(drop=True)
    if not (scans := as_scans(rows)).column("profile"):
        return
    top, bottom = (optional_numbers(scans, name) for name in ("top_cm", "bottom_cm"))
    rows = rows.assign(profile=scans.labels("profile"), depth=(top + bottom) / 2).dropna(
        subset="depth"
    )
    names = rows["profile"].value_counts().index[:MOST_PROFILES]
    if not len(names):
        return
    figure, axes = panels(len(names), 3, 2.6, key=1)
    for ax, name in zip(axes, names, strict=True):
        own = rows[rows["profile"] == name].sort_values("depth")
        ax.hlines(
            own["depth"], own["lower"], own["upper"], COLOURS[5], "-", lw=4, label="90 % interval"
        )
        ax.plot(own["predicted"], own["depth"], "o-", ms=3.5, color=COLOURS[0], label="predicted")
        ax.plot(own["observed"], own["depth"], "s--", ms=3.5, color=COLOURS[1], label="observed")
        ax.set_ylim(1.1 * own["depth"].max() + 1, 0)
        label(ax, name, f"{target} ({result.experiment.output.unit_of(target)})", "Depth (cm)")
    legend(figure, axes, min(3, len(names) + 1))
    yield Drawn(
        f"profiles_{target}", f"Validation horizons down the profile: {target}, by {run}.", figure
    )
