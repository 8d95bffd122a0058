"""What each correction does to the spectra."""

import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import ConvexHull
from sklearn.utils.extmath import randomized_svd

from soilspec_cli.common.arrays import Array
from soilspec_cli.data.grid import Axis, on_axis, regrid, to_nm
from soilspec_cli.report.figures.canvas import (
    COLOURS,
    UNITS,
    Drawings,
    Drawn,
    band_label,
    label,
    legend,
    panels,
    spectrum,
    whole_numbers,
)
from soilspec_cli.report.records import CorrectionRecord

MOST_PIXELS = 400


def scores(records: list[CorrectionRecord]) -> Drawings:
    if not records:
        return
    figure, axes = panels(len(records), 3 if len(records) == 3 else 2, 2.5, key=1)
    for ax, record in zip(axes, records, strict=True):
        library = next(iter(record.clouds.values()))
        if min(library.shape) < 3:
            return
        mean = library.mean(axis=0)
        _, singular, directions = randomized_svd(library - mean, 2, n_iter=3, random_state=0)
        for index, (name, cloud) in enumerate(record.clouds.items()):
            _cloud(ax, (cloud - mean) @ directions.T, name, index)
        shares = singular**2 / np.sum((library - mean) ** 2)
        label(
            ax,
            record.name,
            f"PC1 score ({shares[0]:.0%} of variance)",
            f"PC2 score ({shares[1]:.0%})",
        )
    legend(figure, axes, 2)
    yield Drawn(
        "pca", "Scores on the library's first two principal components, with convex hulls.", figure
    )


def _cloud(ax: Axes, points: Array, name: str, index: int) -> None:
    ax.plot(*points.T, "o^"[index], ms=2.2, mew=0, alpha=0.6, color=COLOURS[index], label=name)
    if len(points) > 2:
        corners = ConvexHull(points, qhull_options="QJ").vertices
        ax.plot(*points[[*corners, corners[0]]].T, color=COLOURS[index], ls=["-", "--"][index])


def wilks(records: list[CorrectionRecord]) -> Drawings:
    if curves := {record.name: record.curve for record in records if record.curve}:
        figure, axes = panels(len(curves), 3 if len(curves) == 3 else 2)
        for ax, (name, curve) in zip(axes, curves.items(), strict=True):
            ax.plot(curve.candidates, curve.values, "o-", ms=3)
            ax.axvline(curve.chosen, color="grey", ls=":")
            whole_numbers(ax)
            label(ax, name, f"{curve.setting} (count)", curve.measure)
        caption = "The share of variance that lies between soils. Dotted: the dimensions used."
        yield Drawn("wilks", caption, figure)


def projections(records: list[CorrectionRecord]) -> Drawings:
    shown = [
        (record.name, record.examples, record.corrected_examples)
        for record in records
        if record.examples is not None and record.corrected_examples is not None
    ]
    if not shown:
        return
    figure, axes = panels(2 * len(shown), key=1)
    for (name, scans, corrected), before, after in zip(shown, axes[::2], axes[1::2], strict=True):
        unit = UNITS.get(scans.unit, "Preprocessed value (no unit)")
        for row in range(len(scans)):
            soil, moist = divmod(row, 2)
            style = {"color": COLOURS[soil], "ls": "--" if moist else "-"}
            key = {} if soil else {"label": "moist" if moist else "dry"}
            spectrum(before, scans.wavelengths, scans.axis, scans.values[row], **style, **key)
            spectrum(after, scans.wavelengths, scans.axis, corrected[row], **style)
        label(before, f"Before {name}", band_label(scans.axis), unit)
        label(
            after, f"After {name}", band_label(scans.axis), unit.replace("(0 to 1)", "(corrected)")
        )
    legend(figure, axes, 2)
    yield Drawn(
        "corrected_spectra",
        "Three calibration soils, one to a colour, before and after correction.",
        figure,
    )


def matrices(records: list[CorrectionRecord]) -> Drawings:
    shown = {
        f"{record.name}, g = {len(record.removed)}": (record.examples, record.removed)
        for record in records
        if record.examples is not None and record.removed is not None
    }
    if not shown:
        return
    figure, axes = panels(len(shown), 2, 2.9)
    images = []
    for scans, removed in shown.values():
        axis: Axis = "wavenumber" if scans.axis == "wavenumber" else "nm"
        first, last = on_axis(scans.wavelengths[[0, -1]], axis)
        even = np.linspace(first, last, min(len(scans.wavelengths), MOST_PIXELS))
        directions = regrid(removed, scans.wavelengths, to_nm(even, axis))
        images.append((-directions.T @ directions, (first, last) * 2))
    limit = max(np.nanpercentile(np.abs(image), 99) for image, _ in images) or 1
    for ax, name, (image, extent) in zip(axes, shown, images, strict=True):
        box = ax.get_position()
        ax.set_position((box.x0, box.y0, 0.72 * box.width, box.height))
        painted = ax.imshow(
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
            painted, cax=ax.inset_axes((1.05, 0, 0.05, 1)), format="%.2g"
        ).locator.set_params(nbins=4)  # type: ignore[call-arg]
        label(ax, f"P − I (no unit), {name}", band_label(axis), band_label(axis))
        ax.yaxis.set_label_coords(-0.24, 0.5)
    yield Drawn(
        "projection",
        "The projection matrix, less the identity, with g dimensions removed.",
        figure,
    )
