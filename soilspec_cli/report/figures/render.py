"""Saving every figure that applies, as PNG and PDF."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import matplotlib.backends.backend_agg
import matplotlib.backends.backend_pdf  # here, so that each worker need not
from matplotlib.figure import Figure

from soilspec_cli.common.processes import process_map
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


def drawings(result: Result, exhibits: Exhibits) -> list[Drawings]:
    """None is drawn until it is asked for."""
    targets = list(result.metrics["target"].unique()[:MOST_TARGETS])
    of_corrections = (
        corrections.scores,
        corrections.wilks,
        corrections.matrices,
        corrections.projections,
    )
    return [
        *(predictions.observed_predicted(result, target) for target in targets),
        site.answers(result, targets),
        *(predictions.errors_by(result, targets, by) for by in result.experiment.output.errors_by),
        predictions.profiles(result, targets[0]),
        soils.moisture(exhibits.soils),
        soils.mean_spectra(exhibits.mean_spectra),
        *(draw(exhibits.corrections) for draw in of_corrections),
        *(draw(result, targets) for draw in (models.vip, models.tuning, models.posteriors)),
    ]


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made, and saved, within this."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        yield


def draw_figures(figures: list[Drawings], folder: Path, simulated: bool) -> list[Picture]:
    """Each of the `figures` yields one at most."""
    folder.mkdir()

    def saved(index: int) -> tuple[str, str, float] | None:
        if (drawn := next(figures[index], None)) is None:
            return None
        save_png(drawn.figure, folder / f"{index}.png", simulated)
        drawn.figure.savefig(folder / f"{index}.pdf", metadata={"CreationDate": None})
        return drawn.name, drawn.caption, drawn.figure.get_figwidth()

    with styled():  # the last are the slowest, so they start first
        found = process_map(saved, range(len(figures))[::-1])[::-1]
    pictures: list[Picture] = []
    for index, (name, caption, inches) in ((i, each) for i, each in enumerate(found) if each):
        name = re.sub(r"\W+", "_", name)[:80]
        if (folder / f"{name}.png").exists():
            name += f"_{len(pictures)}"
        for suffix in (".png", ".pdf"):
            (folder / f"{index}{suffix}").rename(folder / f"{name}{suffix}")
        pictures.append(Picture(folder / f"{name}.png", caption, inches))
    return pictures


def save_png(figure: Figure, path: Path, simulated: bool) -> None:
    if simulated:
        figure.text(0.995, 0.003, "simulated data", ha="right", va="bottom", size=7, color="0.3")
    options = {"metadata": {"Software": "soilspec"}, "pil_kwargs": {"compress_level": 2}}
    figure.savefig(path, format="png", dpi=DPI, **options)  # type: ignore[arg-type]
