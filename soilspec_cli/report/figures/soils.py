"""The soils: how moist they were, and what that did to their spectra."""

from collections.abc import Mapping

from matplotlib import colormaps

from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.scans import Scans
from soilspec_cli.preprocess.continuum import ContinuumRemoval
from soilspec_cli.report.figures.canvas import (
    COLOURS,
    WAVELENGTH,
    Drawings,
    Drawn,
    label,
    panels,
    shorten,
    spectrum,
)
from soilspec_cli.report.records import MeanSpectrum
from soilspec_cli.report.statistics import optional_numbers

MOST_CONDITIONS = 10


def moisture(soils: Mapping[str, Scans]) -> Drawings:
    groups = {}
    for name, scans in soils.items():
        values = optional_numbers(scans, "moisture")[scans.in_condition(MOIST)].dropna()
        for condition, part in list(values.groupby(scans.meta["condition"]))[:MOST_CONDITIONS]:
            groups[shorten(name.split(": ")[-1], 10), shorten(condition, 10)] = part
    if groups:
        figure, (ax,) = panels(1, 1, 2.6)
        ax.boxplot(
            list(groups.values())[:12],
            medianprops={"color": COLOURS[1]},
            flierprops={"markersize": 3},
        )
        ax.set_xticks(range(1, len(groups) + 1)[:12], list(map("\n".join, groups))[:12], fontsize=7)
        label(ax, "Moisture of the moist scans", "", "Moisture (%)")
        yield Drawn(
            "moisture", "Moisture by dataset and condition: median, quartiles and range.", figure
        )


def mean_spectra(sets: dict[str, list[MeanSpectrum]]) -> Drawings:
    if not sets:
        return
    figure, axes = panels(2 * len(sets))
    for (name, means), raw, removed in zip(sets.items(), axes[::2], axes[1::2], strict=True):
        for rank, each in enumerate(sorted(means, key=lambda each: -each.values.mean())):
            condition, grid, mean = each.condition, each.wavelengths, each.values
            style = {
                "color": colormaps["viridis"](0.85 * (1 - rank / max(len(means) - 1, 1))),
                "ls": "-",
            }
            if condition == DRY:
                style = {"color": "black", "ls": "--"}
            spectrum(raw, grid, mean, label=shorten(condition, 12), **style)
            spectrum(removed, grid, ContinuumRemoval().on_grid(grid).apply(mean[None])[0], **style)
        raw.set_ylim(0, raw.get_ylim()[1] * (1.15 + 0.13 * (len(means) // 4)))
        raw.legend(ncols=4, loc="upper left", borderaxespad=0, columnspacing=0.8, handlelength=1.4)
        label(raw, f"{name}: mean spectra", WAVELENGTH, "Reflectance (0 to 1)")
        label(removed, f"{name}: continuum removed", WAVELENGTH, "Reflectance ÷ continuum")
    yield Drawn(
        "mean_spectra", "Mean spectra by condition, as read and with the continuum removed.", figure
    )
