"""What each correction does to the spectra."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import ConvexHull
from sklearn.utils.extmath import randomized_svd

from soilspec_cli.common.arrays import Array
from soilspec_cli.correction.epo import EPO
from soilspec_cli.data.grid import regrid
from soilspec_cli.experiment.fitting import Job
from soilspec_cli.experiment.predictor import corrected
from soilspec_cli.experiment.runner import Result
from soilspec_cli.report.figures.canvas import (
    COLOURS,
    WAVELENGTH,
    Drawings,
    Drawn,
    label,
    legend,
    panels,
    spectrum,
    whole_numbers,
)
from soilspec_cli.sampling.folds import spread

MOST_CORRECTIONS = 3
MOST_POINTS = 2_000
MOST_PIXELS = 400
UNITS = {"reflectance": "Reflectance (0 to 1)", "absorbance": "Absorbance (log 1/R)"}


def _distinct(result: Result) -> dict[str, tuple[Job, Any]]:
    """The first fit of each kind of correction and source."""
    found: dict[str, tuple[Job, Any]] = {}
    for job, tuned in result.fits.values():
        if choice := job.run.correction:
            found.setdefault(
                f"{choice.type.upper()} from {choice.source}", (job, tuned.chosen.correction)
            )
    return dict(list(found.items())[:MOST_CORRECTIONS])


def scores(result: Result) -> Drawings:
    corrections = _distinct(result)
    first = next(iter(corrections.values() or result.fits.values()))[0]
    cases = {"No correction": (first, None)} | corrections
    figure, axes = panels(len(cases), 3 if len(cases) == 3 else 2, 2.5, key=1)
    for ax, (title, (job, correction)) in zip(axes, cases.items(), strict=True):
        assert job.tested is not None
        sides = [
            scans.take(spread(scans.values[:, 0], MOST_POINTS))
            for scans in (job.trainers[0].scans, job.tested)
        ]
        library, tested = (corrected(correction, scans) for scans in sides)
        if min(library.shape) < 3:
            return
        mean = library.mean(axis=0)
        _, singular, directions = randomized_svd(library - mean, 2, n_iter=3, random_state=0)
        _cloud(ax, (library - mean) @ directions.T, f"library ({job.run.train_on})", 0)
        _cloud(ax, (tested - mean) @ directions.T, f"validation ({job.run.test_on})", 1)
        shares = singular**2 / np.sum((library - mean) ** 2)
        label(ax, title, f"PC1 score ({shares[0]:.0%} of variance)", f"PC2 score ({shares[1]:.0%})")
    legend(figure, axes, 2)
    yield Drawn(
        "pca", "Scores on the library's first two principal components, with convex hulls.", figure
    )


def _cloud(ax: Axes, points: Array, name: str, index: int) -> None:
    ax.plot(*points.T, "o^"[index], ms=2.2, mew=0, alpha=0.6, color=COLOURS[index], label=name)
    if len(points) > 2:
        corners = ConvexHull(points, qhull_options="QJ").vertices
        ax.plot(*points[[*corners, corners[0]]].T, color=COLOURS[index], ls=["-", "--"][index])


def wilks(result: Result) -> Drawings:
    epos = {name: epo for name, (_, epo) in _distinct(result).items() if isinstance(epo, EPO)}
    if epos:
        figure, axes = panels(len(epos), 3 if len(epos) == 3 else 2)
        for ax, (name, epo) in zip(axes, epos.items(), strict=True):
            ax.plot(epo.wilks_, "o-", ms=3)
            ax.axvline(epo.dimensions_, color="grey", ls=":")
            whole_numbers(ax)
            label(ax, name, "EPO dimensions (count)", "Wilks' Λ (0 to 1)")
        caption = "The share of variance that lies between soils. Dotted: the dimensions used."
        yield Drawn("wilks", caption, figure)


def projections(result: Result) -> Drawings:
    corrections = _distinct(result)
    if not corrections:
        return
    figure, axes = panels(2 * len(corrections), key=1)
    for (name, (job, correction)), before, after in zip(
        corrections.items(), axes[::2], axes[1::2], strict=True
    ):
        data = job.trainers[0].data
        pairs, unit = (
            data.pairs(str(job.run.source)),
            UNITS.get(data.unit, "Preprocessed value (no unit)"),
        )
        for colour, row in zip(COLOURS, spread(pairs.moist.values.sum(axis=1), 3), strict=False):
            for moist, scan in ((False, pairs.dry[[row]]), (True, pairs.moist.values[[row]])):
                style = {"color": colour, "ls": "--" if moist else "-"}
                key = {"label": "moist" if moist else "dry"} if colour == COLOURS[0] else {}
                spectrum(before, pairs.moist.wavelengths, scan[0], **style, **key)
                spectrum(
                    after, pairs.moist.wavelengths, correction.correct(scan, moist)[0], **style
                )
        label(before, f"Before {name}", WAVELENGTH, unit)
        label(after, f"After {name}", WAVELENGTH, unit.replace("(0 to 1)", "(corrected)"))
    legend(figure, axes, 2)
    yield Drawn(
        "corrected_spectra",
        "Three calibration soils, one to a colour, before and after correction.",
        figure,
    )


def matrices(result: Result) -> Drawings:
    epos = {name: fit for name, fit in _distinct(result).items() if isinstance(fit[1], EPO)}
    if not epos:
        return
    figure, axes = panels(len(epos), 2, 2.9)
    images = []
    for job, epo in epos.values():
        grid = job.trainers[0].scans.wavelengths
        even = np.linspace(grid[0], grid[-1], min(len(grid), MOST_PIXELS))
        directions = regrid(epo.directions_, grid, even)
        images.append((-directions.T @ directions, (grid[0], grid[-1]) * 2))
    limit = max(np.nanpercentile(np.abs(image), 99) for image, _ in images) or 1
    for ax, (name, (_, epo)), (image, extent) in zip(axes, epos.items(), images, strict=True):
        box = ax.get_position()
        ax.set_position((box.x0, box.y0, 0.72 * box.width, box.height))
        shown = ax.imshow(
            image,
            "RdBu_r",
            vmin=-limit,
            vmax=limit,
            extent=extent,
            origin="lower",
            aspect="auto",
            interpolation="none",
        )
        figure.colorbar(
            shown, cax=ax.inset_axes((1.05, 0, 0.05, 1)), format="%.2g"
        ).locator.set_params(nbins=4)  # type: ignore[call-arg]
        label(ax, f"P − I (no unit), {name}, g = {epo.dimensions_}", WAVELENGTH, WAVELENGTH)
        ax.yaxis.set_label_coords(-0.24, 0.5)
    yield Drawn(
        "projection",
        "The projection matrix, less the identity, with g dimensions removed.",
        figure,
    )
