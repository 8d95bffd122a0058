"""`run`, `sweep` and `check`."""

from pathlib import Path
from typing import Annotated

import typer

from soilspec_cli.cli.options import Config, Configs, Force, Set

SHOWN_ROWS = 60


def run(
    config: Config,
    out: Annotated[Path | None, typer.Option(help="The folder to write; results/<name>.")] = None,
    overrides: Set = None,
    force: Force = False,
) -> None:
    """Run one experiment: print its table and write its folder."""
    from soilspec_cli.cli import terminal

    with terminal.working() as progress:
        from soilspec_cli.config.load import load_config
        from soilspec_cli.evaluation.runner import run_whole
        from soilspec_cli.report.comparison import further_tables
        from soilspec_cli.report.tables import results_table

        experiment = load_config(config, overrides or ())
        folder = out or Path("results") / experiment.name
        result = run_whole(experiment, folder, progress, force)
    terminal.show(results_table(result))
    for tables in further_tables(result).values():
        for table in tables:
            terminal.out.print()
            terminal.show(table, SHOWN_ROWS)
    terminal.err.print(f"Wrote {folder}")


def sweep(
    configs: Configs,
    out: Annotated[Path, typer.Option(help="The folder to write or resume.")] = Path(
        "results/sweep"
    ),
    jobs: Annotated[int | None, typer.Option(min=1, help="Workers; all cores by default.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a dask scheduler.")] = None,
    overrides: Set = None,
    force: Force = False,
) -> None:
    """Run many experiments, resumably, and rank them."""
    from soilspec_cli.cli import terminal

    with terminal.working() as progress:
        from soilspec_cli.config.load import load_config
        from soilspec_cli.evaluation.sweep import run_sweep

        experiments = [load_config(config, overrides or ()) for config in dict.fromkeys(configs)]
        done = run_sweep(experiments, out, jobs or -1, scheduler, progress, force)
    if done.table:
        terminal.show(done.table, SHOWN_ROWS)
        terminal.err.print(f"Wrote {out / 'ranking.csv'} ({done.reused} finished earlier)")
    for name, reason in done.failures.items():
        terminal.complain(f"{name} failed: {reason}")
    raise typer.Exit(terminal.FAILED if done.failures else 0)


def check(
    configs: Configs,
    update: Annotated[bool, typer.Option("--update", help="Pin the current results.")] = False,
) -> None:
    """Run configs and compare with their reference metrics; exit 1 on drift."""
    from soilspec_cli.cli import terminal

    verdicts = {}
    with terminal.working() as progress:
        from soilspec_cli.config.load import load_config
        from soilspec_cli.datasets.store import Store
        from soilspec_cli.evaluation.check import drift, pin, reference_path
        from soilspec_cli.evaluation.inputs import read_inputs
        from soilspec_cli.evaluation.runner import execute
        from soilspec_cli.training.problem import Shared

        store, shared = Store(), Shared()
        for experiment in [load_config(config) for config in configs]:
            metrics = execute(read_inputs(experiment, store), shared, False, progress).metrics
            if update:
                pin(metrics, reference_path(experiment.path))
            verdicts[experiment.path] = drift(metrics, reference_path(experiment.path))
    for path, lines in verdicts.items():
        terminal.out.print(
            f"{'DRIFT' if lines else 'pinned' if update else 'ok':6} {path}", soft_wrap=True
        )
        for line in lines:
            terminal.out.print(f"       {line}", soft_wrap=True)
    raise typer.Exit(terminal.FAILED if any(verdicts.values()) else 0)
