"""Saving every figure that applies, as PNG and PDF."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from soilspec_cli.report.figures import corrections, models, predictions, site, soils
from soilspec_cli.report.figures.canvas import STYLE, Drawings
from soilspec_cli.report.records import Exhibits, Result

MOST_TARGETS = 8
DPI = 200


@dataclass(frozen=True)
class Picture:
    png: Path
    caption: str
    inches: float


def drawings(result: Result, exhibits: Exhibits) -> Drawings:
    targets = list(result.metrics["target"].unique()[:MOST_TARGETS])
    for target in targets:
        yield from predictions.observed_predicted(result, target)
    yield from site.answers(result, targets)
    for column in result.experiment.output.errors_by:
        yield from predictions.errors_by(result, targets, column)
    yield from predictions.profiles(result, targets[0])
    yield from soils.moisture(exhibits.soils)
    yield from soils.mean_spectra(exhibits.mean_spectra)
    for draw in (
        corrections.scores,
        corrections.wilks,
        corrections.matrices,
        corrections.projections,
    ):
        yield from draw(exhibits.corrections)
    for draw_targets in (models.vip, models.tuning, models.posteriors):
        yield from draw_targets(result, targets)


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made, and saved, within this."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        yield


def draw_figures(figures: Drawings, folder: Path, simulated: bool) -> list[Picture]:
    folder.mkdir()
    pictures: list[Picture] = []
    with styled():
        for drawn in figures:
            name = re.sub(r"\W+", "_", drawn.name)[:80]
            if (folder / f"{name}.png").exists():
                name += f"_{len(pictures)}"
            save_png(drawn.figure, png := folder / f"{name}.png", simulated)
            drawn.figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            pictures.append(Picture(png, drawn.caption, drawn.figure.get_figwidth()))
    return pictures


def save_png(figure: Figure, path: Path, simulated: bool) -> None:
    if simulated:
        figure.text(0.995, 0.003, "simulated data", ha="right", va="bottom", size=7, color="0.3")
    options = {"metadata": {"Software": "soilspec"}, "pil_kwargs": {"compress_level": 3}}
    figure.savefig(path, format="png", dpi=DPI, **options)  # type: ignore[arg-type]
