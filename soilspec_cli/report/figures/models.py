"""Inside the models: important wavelengths, tuning curves, and the Lasso's posterior."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from soilspec_cli.common.curves import Curve
from soilspec_cli.data.grid import shown
from soilspec_cli.report.figures.canvas import (
    COLOURS,
    DASHES,
    Drawings,
    Drawn,
    band_label,
    label,
    legend,
    panels,
    spectrum,
    whole_numbers,
)
from soilspec_cli.report.records import KEYS, FitRecord, Result

MOST_LINES = len(COLOURS)
MOST_COEFFICIENTS = 50
Part = TypeVar("Part")


def _fits(result: Result, target: str) -> dict[str, FitRecord]:
    return {run: fit for (run, own), fit in result.fits.items() if own == target}


def _shown(
    result: Result, targets: list[str], part: Callable[[FitRecord], Part | None], most: int
) -> dict[str, dict[str, Part]]:
    """By target and run, that part of the first fits which have it."""
    found = {}
    for target in targets:
        parts = [(run, part(fit)) for run, fit in _fits(result, target).items()]
        if present := [(run, each) for run, each in parts if each is not None]:
            found[target] = dict(present[:most])
    return found


def _style(runs: list[str], run: str) -> dict[str, Any]:
    """A run keeps its colour from panel to panel."""
    index = runs.index(run) % MOST_LINES
    return {"color": COLOURS[index], "ls": DASHES[index], "label": run}


def vip(result: Result, targets: list[str]) -> Drawings:
    found = _shown(result, targets, lambda fit: fit.importance, MOST_LINES)
    if not found:
        return
    runs = list(dict.fromkeys(run for fits in found.values() for run in fits))
    figure, axes = panels(len(found), 1 if len(found) == 1 else 2, key=len(runs) // 4 + 1)
    for ax, (target, fits) in zip(axes, found.items(), strict=True):
        grids = [result.fits[run, target].wavelengths for run in fits]
        axis = result.fits[next(iter(fits)), target].axis
        important = np.zeros(len(grids[0]))
        for grid, (run, importance) in zip(grids, fits.items(), strict=True):
            spectrum(ax, grid, axis, importance, **_style(runs, run))
            important += np.interp(grids[0], grid, importance) > 1
        ax.axhline(1, color="black", lw=0.7, ls="-")
        ax.fill_between(
            shown(grids[0], axis)[0],
            0,
            1,
            important > len(fits) / 2,
            color="0.9",
            lw=0,
            transform=ax.get_xaxis_transform(),
        )
        label(ax, target, band_label(axis), "VIP (no unit)")
    legend(figure, axes)
    caption = "Variable importance in PLS. Shaded: above the threshold of 1 in most runs."
    yield Drawn("vip", caption, figure)


def tuning(result: Result, targets: list[str]) -> Drawings:
    lines: dict[tuple[str, str, str], dict[str, Curve]] = {}
    runs = list(dict.fromkeys(run for run, _ in result.fits))[: 2 * MOST_LINES]
    for target in targets:
        unit = result.experiment.output.unit_of(target)
        for run, fit in _fits(result, target).items():
            for curve in fit.curves if run in runs else []:
                scale = unit if curve.transform == "none" else f"{curve.transform} scale"
                names = (target, curve.setting, f"{curve.measure} ({scale})")
                lines.setdefault(names, {})[run] = curve
    if not lines:
        return
    columns = 2 if len(lines) in (1, 2, 4) else 3
    keys = 4 if len(lines) > 1 else 2
    figure, axes = panels(
        len(lines), columns, 2.3 if columns == 2 else 1.9, key=-(-len(runs) // keys)
    )
    for ax, ((target, x, y), curves) in zip(axes, lines.items(), strict=True):
        for run, curve in curves.items():
            ax.plot(
                curve.candidates,
                curve.values,
                marker="o",
                ms=4,
                markevery=[list(curve.candidates).index(curve.chosen)],
                **_style(runs, run),
            )
        if all(float(value).is_integer() for value in curve.candidates):
            whole_numbers(ax)
        label(ax, target, x, y)
    legend(figure, axes, keys)
    yield Drawn("tuning", "The errors that chose each setting; the dot marks the choice.", figure)


def posteriors(result: Result, targets: list[str]) -> Drawings:
    found = _shown(result, targets, lambda fit: fit.posterior, 3)
    if not found:
        return
    runs = list(dict.fromkeys(run for fits in found.values() for run in fits))
    figure, axes = panels(2 * len(found), 2, 1.9, key=1)
    for (target, fits), coefficients, trace in zip(
        found.items(), axes[::2], axes[1::2], strict=True
    ):
        for index, (run, posterior) in enumerate(fits.items()):
            style, extra = _style(runs, run), posterior.covariates
            draws = posterior.draws[:, : extra + MOST_COEFFICIENTS]
            low, middle, high = np.percentile(draws, [5, 50, 95], axis=0)
            x = np.arange(draws.shape[1]) - extra + 1 + 0.2 * (index - (len(fits) - 1) / 2)
            coefficients.vlines(x, low, high, style["color"], "-")
            coefficients.plot(x, middle, "osD"[index], ms=3, color=style["color"], label=run)
            thin = slice(None, None, len(draws) // 500 + 1)
            sweeps = (np.arange(len(draws)) + posterior.first_sweep)[thin]
            trace.plot(sweeps, draws[thin, extra], color=style["color"], ls="-", lw=0.4, alpha=0.8)
        name = result.fits[run, target].transform
        unit = result.experiment.output.unit_of(target) if name == "none" else name
        coefficients.axhline(0, color="black", lw=0.7, ls="-")
        whole_numbers(coefficients)
        label(
            coefficients,
            target,
            "Predictor (number; covariates at 0 and below)",
            f"Coefficient ({unit} per SD)",
        )
        rows = result.metrics.set_index(KEYS).loc[[(run, target, 0) for run in fits]]
        rhat, effective = rows["rhat"], rows["effective_size"]
        label(
            trace,
            f"R-hat ≤ {rhat.max():.3f}, effective draws ≥ {effective.min():.0f}",
            "Gibbs sweep (number)",
            f"Predictor 1 ({unit} per SD)",
        )
    legend(figure, axes, 3)
    caption = "The Lasso's coefficients (medians and 90 % intervals), and the first one's trace."
    yield Drawn("lasso", caption, figure)
