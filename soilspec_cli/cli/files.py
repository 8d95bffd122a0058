"""`inspect`, `init` and `fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from soilspec_cli.cli.options import Files, Force, Pattern, Read, Unit


class PublicData(StrEnum):
    GEEVES = "geeves"
    LIMESODA = "limesoda"
    NIRSOIL = "nirsoil"


def inspect(
    files: Files,
    unit: Unit = None,
    out: Annotated[Path | None, typer.Option(help="Save the scans as a reflectance table.")] = None,
    pattern: Pattern = None,
    options: Read = None,
    force: Force = False,
) -> None:
    """Say what was read from scan files, and suggest the config entry. Or describe a model."""
    from soilspec_cli.cli import terminal
    from soilspec_cli.io.outputs import is_model

    if len(files) == 1 and is_model(Path(files[0])):
        _inspect_model(Path(files[0]), any([unit, out, pattern, options]))
        return
    with terminal.working():
        from soilspec_cli.config.reading import read_options
        from soilspec_cli.io.inspection import inspect_files
        from soilspec_cli.io.paths import input_files
        from soilspec_cli.io.write import write_scans

        reading = read_options(options or (), unit=unit, pattern=pattern)
        found = inspect_files(files, reading, guess_unit=out is None)
        if out:
            write_scans(found.scans, out, [*input_files(files), *reading.tables], force)
    terminal.list_facts(found.facts)
    terminal.out.print(f"\n{found.suggestion}", soft_wrap=True, end="")
    raise typer.Exit(terminal.FAILED if found.unreadable else 0)


def _inspect_model(file: Path, has_options: bool) -> None:
    from soilspec_cli.cli import terminal

    with terminal.working():
        from soilspec_cli.common.errors import InputError
        from soilspec_cli.predictor.description import by_target, facts
        from soilspec_cli.predictor.model_file import load_model

        if has_options:
            raise InputError(f"{file} is a model, and the options are for scans. Leave them out.")
        model = load_model(file)
    terminal.list_facts([*facts(model), *by_target(model)])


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
        Path | None, typer.Option("--from", help="A folder with the R files, to work offline.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write; data/<name>.")] = None,
    force: Force = False,
) -> None:
    """Download and convert a public set of real soils."""
    from soilspec_cli.cli import terminal

    with terminal.working() as progress:
        from soilspec_cli.datasets.registry import PUBLIC

        progress(f"fetching {name}", 0, None)
        out = out or Path("data") / name
        PUBLIC[name].fetch(out, source, force)
    terminal.out.print(f"Wrote {out}", soft_wrap=True)
