"""`inspect`, `init` and `fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from soilspec_cli.cli.options import Files, Force, Pattern, Read, Unit


class PublicData(StrEnum):
    GEEVES = "geeves"


def inspect(
    files: Files,
    unit: Unit = None,
    out: Annotated[Path | None, typer.Option(help="Save the scans as a reflectance table.")] = None,
    pattern: Pattern = None,
    options: Read = None,
    force: Force = False,
) -> None:
    """Say what was read from scan files, and suggest the config entry."""
    from soilspec_cli.cli import terminal

    with terminal.working():
        from soilspec_cli.config.reading import read_options
        from soilspec_cli.io.inspection import inspect_files
        from soilspec_cli.io.paths import input_files
        from soilspec_cli.io.write import write_scans

        reading = read_options(options or (), unit=unit, pattern=pattern)
        found = inspect_files(files, reading, guess_unit=out is None)
        if out:
            write_scans(
                found.scans, out, [*input_files(files), reading.lab, reading.horizons], force
            )
    for name, fact in found.facts:
        terminal.out.print(f"{name:14}{fact}", soft_wrap=True)
    terminal.out.print(f"\n{found.suggestion}", soft_wrap=True, end="")
    raise typer.Exit(terminal.FAILED if found.unreadable else 0)


def init(folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path()) -> None:
    """Write the bundled configs and simulated sample data. No file is replaced."""
    from soilspec_cli.cli import terminal

    with terminal.working():
        from soilspec_cli.datasets.bundle import copy_bundle

        written, kept = copy_bundle(folder)
    terminal.out.print(
        f"Wrote {written} files to {folder}; {kept} were there already.", soft_wrap=True
    )
    terminal.out.print(f"Try: soilspec run {folder / 'configs/honghu_p1_mbl.yaml'}", soft_wrap=True)


def fetch(
    name: Annotated[PublicData, typer.Argument(help="The dataset.")],
    source: Annotated[
        Path | None, typer.Option("--from", help="A folder with the .rda files, to work offline.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("data/geeves"),
    force: Force = False,
) -> None:
    """Download and convert the public Geeves soils."""
    from soilspec_cli.cli import terminal

    with terminal.working() as progress:
        from soilspec_cli.datasets.geeves import fetch_geeves

        progress(f"fetching {name}", 0, None)
        fetch_geeves(out, source, force=force)
    terminal.out.print(f"Wrote {out}", soft_wrap=True)
