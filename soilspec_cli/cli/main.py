"""The `soilspec` command. Commands import their work when they run, so that help is instant."""

import os
import sys
from typing import Annotated, Any

import typer

from soilspec_cli.cli import experiments, files, models, samples
from soilspec_cli.cli.start_up import hurry
from soilspec_cli.common.version import __version__


class _App(typer.Typer):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        hurry()
        try:
            return super().__call__(*arguments, **options)
        except OSError as error:  # commands catch their own, so this is from printing the results
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit tries again
            sys.stderr.write(f"Error: the output cannot be written: {error.strerror}.\n")
            sys.exit(2)


app = _App(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    experiments.run,
    experiments.sweep,
    experiments.check,
    samples.screen,
    samples.select,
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
    """Predict soil properties from spectra, in the lab and in the field."""
