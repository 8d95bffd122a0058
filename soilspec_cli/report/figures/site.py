"""A site's error as its lab values grow, beside what it would be with less."""

from soilspec_cli.report.figures.canvas import (
    COLOURS,
    DASHES,
    Drawings,
    Drawn,
    label,
    legend,
    panels,
    whole_numbers,
)
from soilspec_cli.report.records import SITE_ALONE, SITE_MEAN, Result

MOST_PANELS = 12


def answers(result: Result, targets: list[str]) -> Drawings:
    if result.site is None:
        return
    keys = [key for key in result.site.curve.index if key[1] in targets][:MOST_PANELS]
    figure, axes = panels(len(keys), 2 if len(keys) in (1, 2, 4) else 3, 2.1, key=1)
    counts = result.metrics.groupby("run")["n_site"].max()
    for ax, (run, target) in zip(axes, keys, strict=True):
        curve, sources = (
            table.loc[run, target] for table in (result.site.curve, result.site.sources)
        )
        ax.plot(curve.dropna(), "o-", ms=3.5, color=COLOURS[0], label="this model")
        ax.plot(counts[run], sources[SITE_ALONE], "x", ms=6, color=COLOURS[1], label="site alone")
        ax.axhline(sources[SITE_MEAN], color="black", ls=DASHES[3], lw=0.8, label="site's mean")
        ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
        whole_numbers(ax)
        unit = result.experiment.output.unit_of(target)
        label(ax, f"{run}: {target}", "Lab values (count)", f"RMSE ({unit})")
    legend(figure, axes, 3 if len(keys) > 1 else 2)
    yield Drawn("site", "The error on held-out site soils, by the number analysed.", figure)
