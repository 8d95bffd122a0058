"""Results on stdout; messages and progress on stderr."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table as Grid

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.common.progress import Progress

if TYPE_CHECKING:
    from soilspec_cli.report.tables import ResultsTable

FAILED, BAD_INPUT = 1, 2
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")  # not every terminal can show R² or a sample's name
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self.said:
            self.said.add(note)
            err.print(f"Note: {note}", style="yellow")


@contextmanager
def working() -> Iterator[Progress]:
    """Show progress and notes, and turn errors into a message and an exit code."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    bars = Bars(
        *columns, console=err, transient=True, redirect_stdout=False, disable=not err.is_terminal
    )
    task, notes = bars.add_task("starting", total=None), _Notes()
    log.addHandler(notes)
    try:
        with bars:
            yield lambda what, done, total: bars.update(
                task, description=what, completed=done, total=total
            )
    except InputError as error:
        complain(str(error))
        raise typer.Exit(BAD_INPUT) from None
    except OSError as error:
        complain(f"{error}. Check the path, its permissions and the free space.")
        raise typer.Exit(BAD_INPUT) from None
    except MemoryError:
        complain("out of memory. Resample to fewer bands, or use fewer scans.")
        raise typer.Exit(FAILED) from None
    finally:
        log.removeHandler(notes)


def complain(message: str) -> None:
    err.print(f"Error: {message}", style="red")


def show(table: "ResultsTable", most: int | None = None) -> None:
    """Published figures go under ours, so that the table fits a terminal."""
    ours = [name for name in table.text if name not in table.published.values()]
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index, name in enumerate(ours):
        words = index < table.labels
        grid.add_column(
            name.replace(" ", "\n", int(len(name) > 10)), justify="left" if words else "right"
        )
    for _, row in table.text[:most].iterrows():
        grid.add_row(*row[ours])
        paper = [row[table.published[name]] if name in table.published else "" for name in ours]
        if any(paper):
            paper[table.labels - 1] = "published"
            grid.add_row(*paper, style="dim")
    out.print(table.title, style="bold", soft_wrap=True)
    grid.width = out.measure(
        grid, options=out.options.update_width(10_000)
    ).maximum  # never cut a number
    out.print(grid, crop=False)
    if most is not None and len(table.text) > most:
        out.print(f"... and {len(table.text) - most} more rows.")
    for note in table.notes:
        out.print(note, soft_wrap=True)


def list_facts(facts: list[tuple[str, str]]) -> None:
    for name, fact in facts:
        out.print(f"{name:13} {fact}", soft_wrap=True)
