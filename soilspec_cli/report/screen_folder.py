"""The files that `screen` and `select` write."""

from pathlib import Path
from typing import Any

import yaml

from soilspec_cli.common.provenance import versions
from soilspec_cli.data.datasets import is_simulated
from soilspec_cli.io.atomic import replacing
from soilspec_cli.io.outputs import check_csv_name, first_line, refuse_overwriting
from soilspec_cli.io.write import write_csv
from soilspec_cli.report.figures import screening
from soilspec_cli.report.figures.render import draw_figures, save_png, styled
from soilspec_cli.report.folder import publish
from soilspec_cli.report.page import write_page
from soilspec_cli.report.records import Choice, Screening

MANIFEST = "screen.json"


def headline(found: Screening) -> str:
    return f"{found.suspects['sample_id'].nunique():,} of {len(set(found.ids)):,} soils are suspect"


def write_screening(
    found: Screening, notes: list[str], folder: Path, inputs: list[str | Path], force: bool
) -> None:
    def write(scratch: Path) -> dict[str, Any]:
        write_csv([found.suspects], scratch / "suspects.csv")
        worst = found.suspects["sample_id"].unique()[:3].tolist()
        simulated = is_simulated(found.ids)
        write_page(
            "screen.html",
            scratch / "screen.html",
            title=headline(found),
            found=found,
            notes=notes,
            simulated=simulated,
            leave_out=yaml.safe_dump(
                {"leave_out": worst}, default_flow_style=None, allow_unicode=True
            ),
            pictures=draw_figures(screening.drawings(found), scratch / "screen_figures", simulated),
        )
        return {"notes": notes, "versions": versions()}

    publish(folder, write, inputs, force, MANIFEST)


def picture_of(out: Path) -> Path:
    return out.with_name(out.name.removesuffix(".gz")).with_suffix(".png")


def check_choice_writable(out: Path, inputs: list[Path], force: bool) -> None:
    """A list to which someone has added a column, such as the lab's results, is no longer ours."""
    check_csv_name(out)
    refuse_overwriting(out, inputs, lambda path: first_line(path) == "sample_id,rank", force)
    refuse_overwriting(picture_of(out), inputs, _is_our_picture, force)


def _is_our_picture(path: Path) -> bool:
    with path.open("rb") as file:
        return b"Software\0soilspec" in file.read(128)


def write_choice(found: Choice, out: Path) -> None:
    write_csv([found.table], out)
    with styled(), replacing(picture_of(out)) as scratch:
        save_png(screening.choice(found).figure, scratch, is_simulated(found.table["sample_id"]))
