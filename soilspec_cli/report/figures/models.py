"""Inside the models: important wavelengths, tuning curves, and the Lasso's posterior."""

from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.experiment.runner import Result
from soilspec_cli.models.lasso.estimator import BayesianLasso
from soilspec_cli.models.pls import PLS
from soilspec_cli.report.figures.canvas import (
    COLOURS,
    DASHES,
    WAVELENGTH,
    Drawings,
    Drawn,
    label,
    legend,
    panels,
    spectrum,
    whole_numbers,
)

MOST_LINES = len(COLOURS)
MOST_COEFFICIENTS = 50


def _fits(result: Result, target: str, kind: type = object) -> dict[str, Any]:
    return {
        run: tuned
        for (run, own), (_, tuned) in result.fits.items()
        if own == target and isinstance(tuned.chosen.model, kind)
    }


def _style(runs: list[str], run: str) -> dict[str, Any]:
    """A run keeps its colour from panel to panel."""
    index = runs.index(run) % MOST_LINES
    return {"color": COLOURS[index], "ls": DASHES[index], "label": run}


def vip(result: Result, targets: list[str]) -> Drawings:
    found = {
        t: dict(list(fits.items())[:MOST_LINES]) for t in targets if (fits := _fits(result, t, PLS))
    }
    if not found:
        return
    runs = list(dict.fromkeys(run for fits in found.values() for run in fits))
    figure, axes = panels(len(found), 1 if len(found) == 1 else 2, key=len(runs) // 4 + 1)
    for ax, (target, fits) in zip(axes, found.items(), strict=True):
        grids = [result.fits[run, target][0].trainers[0].scans.wavelengths for run in fits]
        important = np.zeros(len(grids[0]))
        for grid, (run, tuned) in zip(grids, fits.items(), strict=True):
            spectrum(ax, grid, tuned.chosen.model.vip_, **_style(runs, run))
            important += np.interp(grids[0], grid, tuned.chosen.model.vip_) > 1
        ax.axhline(1, color="black", lw=0.7, ls="-")
        ax.fill_between(
            grids[0],
            0,
            1,
            important > len(fits) / 2,
            color="0.9",
            lw=0,
            transform=ax.get_xaxis_transform(),
        )
        label(ax, target, WAVELENGTH, "VIP (no unit)")
    legend(figure, axes)
    caption = "Variable importance in PLS. Shaded: above the threshold of 1 in most runs."
    yield Drawn("vip", caption, figure)


def _curves(tuned: Any, unit: str) -> dict[tuple[str, str], tuple[Any, Array, int]]:
    """By their axis labels: candidates, their errors, and the one chosen."""
    model, errors, curves = tuned.chosen.model, tuned.errors, {}
    scale = (
        unit
        if tuned.chosen.spreads[0].transform.name == "none"
        else f"{tuned.chosen.spreads[0].transform.name} scale"
    )
    if hasattr(model, "cv_rmse_"):
        counts = list(model.candidates_)
        curves["PLS components", f"RMSECV ({scale})"] = (
            counts,
            model.cv_rmse_[counts],
            model.components_,
        )
    if hasattr(model, "validation_rmse_"):
        curves["MBL neighbours", f"Validation RMSE ({scale})"] = (
            model.candidates_,
            model.validation_rmse_,
            model.neighbours_,
        )
    if len(errors) > 1:
        curves["EPO dimensions", f"RMSE ({unit})"] = (
            errors.index,
            errors.min(axis=1).to_numpy(),
            tuned.chosen.correction.dimensions_,
        )
    if errors.shape[1] > 1:
        curves["Lasso components", f"RMSE ({unit})"] = (
            errors.columns,
            errors.min().to_numpy(),
            model.components_,
        )
    return curves


def tuning(result: Result, targets: list[str]) -> Drawings:
    lines: dict[tuple[str, str, str], dict[str, Any]] = {}
    runs = list(dict.fromkeys(run for run, _ in result.fits))[: 2 * MOST_LINES]
    for target in targets:
        for run, tuned in _fits(result, target).items():
            for names, curve in _curves(tuned, result.experiment.output.unit_of(target)).items():
                if run in runs:
                    lines.setdefault((target, *names), {})[run] = curve
    if not lines:
        return
    columns = 2 if len(lines) in (1, 2, 4) else 3
    keys = 4 if len(lines) > 1 else 2
    figure, axes = panels(
        len(lines), columns, 2.3 if columns == 2 else 1.9, key=-(-len(runs) // keys)
    )
    for ax, ((target, x, y), curves) in zip(axes, lines.items(), strict=True):
        for run, (candidates, errors, chosen) in curves.items():
            ax.plot(
                candidates,
                errors,
                marker="o",
                ms=4,
                markevery=[list(candidates).index(chosen)],
                **_style(runs, run),
            )
        whole_numbers(ax)
        label(ax, target, f"{x} (count)", y)
    legend(figure, axes, keys)
    yield Drawn("tuning", "The errors that chose each setting; the dot marks the choice.", figure)


def lasso(result: Result, targets: list[str]) -> Drawings:
    found = {
        t: dict(list(fits.items())[:3])
        for t in targets
        if (fits := _fits(result, t, BayesianLasso))
    }
    if not found:
        return
    runs = list(dict.fromkeys(run for fits in found.values() for run in fits))
    figure, axes = panels(2 * len(found), 2, 1.9, key=1)
    for (target, fits), coefficients, trace in zip(
        found.items(), axes[::2], axes[1::2], strict=True
    ):
        quality = []
        for index, (run, tuned) in enumerate(fits.items()):
            model, style = tuned.chosen.model, _style(runs, run)
            extra = len(model.covariates_.names)
            draws = model.draws_[:, : extra + MOST_COEFFICIENTS]
            low, middle, high = np.percentile(draws, [5, 50, 95], axis=0)
            x = np.arange(draws.shape[1]) - extra + 1 + 0.2 * (index - (len(fits) - 1) / 2)
            coefficients.vlines(x, low, high, style["color"], "-")
            coefficients.plot(x, middle, "osD"[index], ms=3, color=style["color"], label=run)
            thin = slice(None, None, len(draws) // 500 + 1)
            sweeps = (np.arange(len(draws)) + model.burn_in + 1)[thin]
            trace.plot(sweeps, draws[thin, extra], color=style["color"], ls="-", lw=0.4, alpha=0.8)
            quality.append((model.rhat_, model.effective_size_))
        name = model.transform_.name
        unit = result.experiment.output.unit_of(target) if name == "none" else name
        coefficients.axhline(0, color="black", lw=0.7, ls="-")
        whole_numbers(coefficients)
        label(
            coefficients,
            target,
            "Predictor (number; covariates at 0 and below)",
            f"Coefficient ({unit} per SD)",
        )
        rhat, effective = np.transpose(quality)
        label(
            trace,
            f"R-hat ≤ {rhat.max():.3f}, effective draws ≥ {effective.min():.0f}",
            "Gibbs sweep (number)",
            f"Predictor 1 ({unit} per SD)",
        )
    legend(figure, axes, 3)
    caption = "The Lasso's coefficients (medians and 90 % intervals), and the first one's trace."
    yield Drawn("lasso", caption, figure)
