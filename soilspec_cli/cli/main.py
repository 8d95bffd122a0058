"""The `soilspec` command. Commands import their work when they run, so that help is instant."""

from typing import Annotated

import typer

from soilspec_cli.cli import experiments, files, models
from soilspec_cli.common.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    experiments.run,
    experiments.sweep,
    experiments.check,
    models.fit,
    models.predict,
    files.inspect,
    files.init,
    files.fetch,
):
    app.command()(command)


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"soilspec {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version.")
    ] = False,
) -> None:
    """Predict properties of moist soil from a library of dry spectra."""
