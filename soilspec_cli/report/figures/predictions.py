"""Predictions against lab values, and down a profile."""

import numpy as np
import pandas as pd

from soilspec_cli.report.figures.canvas import COLOURS, Drawings, Drawn, label, legend, panels
from soilspec_cli.report.records import Result
from soilspec_cli.report.statistics import optional_numbers
from soilspec_cli.report.tables import r2_column

MOST_RUNS = 12
MOST_POINTS = 3_000
MOST_PROFILES = 3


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
        x, y = own[["observed", "predicted"]].to_numpy()[:: len(own) // MOST_POINTS + 1].T
        ends = np.array([min(x.min(), y.min()), max(x.max(), y.max())])
        fitted = own["predicted"].mean() + score["slope"] * (
            np.sort(x)[[0, -1]] - own["observed"].mean()
        )
        ax.plot(x, y, "o", ms=2.8, mew=0, alpha=0.6, color=COLOURS[0])
        ax.plot(ends, ends, color="black", ls="-", lw=0.7, label="1:1")
        ax.plot(np.sort(x)[[0, -1]], fitted, color=COLOURS[1], ls="--", label="fitted line")
        title = f"{score['run']}\nRMSE {score['rmse']:.3g}, R² {score[r2]:.2f}"
        label(ax, title, f"Observed {target} ({unit})", f"Predicted ({unit})")
    legend(figure, axes, 2)
    yield Drawn(
        f"observed_predicted_{target}",
        f"Predicted against observed {target}, for the validation soils.",
        figure,
    )


def profiles(result: Result, target: str) -> Drawings:
    """The last run, down the profiles with the most validation horizons."""
    run = _first_repeat(result.metrics, target)["run"].iloc[-1]
    scans = result.fits[run, target].tested
    if not scans.column("profile"):
        return
    rows = _first_repeat(result.predictions, target)
    rows = rows[rows["run"] == run].reset_index(drop=True)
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
