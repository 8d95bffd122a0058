"""Many experiments: shared reading, parallel fitting, resuming, and one ranked table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import joblib
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.common.provenance import fingerprint
from soilspec_cli.config.schema import Experiment
from soilspec_cli.datasets.defaults import with_conditions
from soilspec_cli.datasets.store import Store
from soilspec_cli.evaluation import workers
from soilspec_cli.evaluation.inputs import read_inputs
from soilspec_cli.evaluation.metrics import read_rows
from soilspec_cli.io.staging import check_writable, staging
from soilspec_cli.report.folder import check_replaceable, is_current, write_folder
from soilspec_cli.report.ranking import check_ranking_replaceable, ranked_table, write_ranking
from soilspec_cli.report.records import Result
from soilspec_cli.report.tables import ResultsTable


@dataclass
class Sweep:
    table: ResultsTable | None = None
    reused: int = 0
    failures: dict[str, str] = field(default_factory=dict)


def run_sweep(
    experiments: Sequence[Experiment],
    out: Path,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    force: bool = False,
) -> Sweep:
    """Each config, or each point of its grid, gets a run's folder under `out`.

    Only this process touches files: workers are sent preprocessed scans and send results back.
    """
    check_writable(out)
    store, sweep = Store(), Sweep()
    tasks = _by_folder([_with_conditions(experiment, store) for experiment in experiments])
    waiting, read = {}, {str(experiment.path) for experiment in experiments}
    for name, task in tasks.items():
        try:
            read.update(hashes := store.hashes(*task.runs))
            if is_current(out / name, task, hashes):
                sweep.reused += 1
            else:
                check_replaceable(out / name, [*hashes, task.path], force)
                waiting[name] = task
        except InputError as error:
            sweep.failures[name] = str(error)
    check_ranking_replaceable(out, read, force)

    with staging(out) as scratch:
        progress("sweep", sweep.reused, len(tasks))
        for done, (name, result) in enumerate(_outcomes(waiting, store, jobs, scheduler), start=1):
            if failure := result if isinstance(result, str) else _keep(result, out / name, force):
                sweep.failures[name] = failure
            progress("sweep", sweep.reused + done, len(tasks))
        if finished := {n: task.name for n, task in tasks.items() if n not in sweep.failures}:
            metrics, predictions = (
                pd.concat(
                    read_rows(out / name / file).assign(config=config, folder=name)
                    for name, config in finished.items()
                )
                for file in ("metrics.csv", "predictions.csv")
            )
            sweep.table = ranked_table(metrics, predictions)
            write_ranking(sweep.table, metrics, scratch, out)
    return sweep


def _with_conditions(experiment: Experiment, store: Store) -> Experiment:
    """Settled for the config as a whole, as `run` would. Files that cannot be read fail later, for
    each point on its own."""
    try:
        return with_conditions(experiment, store)
    except InputError:
        return experiment


def _keep(result: Result, folder: Path, force: bool) -> str:
    """Write a run's folder, or say why not."""
    for note in result.notes:
        log.warning(note)
    try:
        write_folder(result, folder, force)
    except Exception as error:  # whatever went wrong, the other runs go on
        return workers.reason(error)
    return ""


def _outcomes(
    tasks: dict[str, Experiment], store: Store, jobs: int, scheduler: str | None
) -> Iterator[workers.Outcome]:
    """Each task's, as it finishes."""
    unfinished = dict.fromkeys(tasks, "")

    def read() -> workers.Tasks:
        for name, task in tasks.items():
            try:
                yield name, read_inputs(task, store, bool(task.output.report))
            except Exception as error:
                unfinished[name] = workers.reason(error)

    jobs, lost = min(joblib.effective_n_jobs(jobs), max(len(tasks), 1)), ""
    try:
        for name, result in (
            workers.on_cluster(read(), scheduler)
            if scheduler
            else workers.on_this_machine(read(), jobs)
        ):
            del unfinished[name]
            yield name, result
    except workers.WorkersLostError as error:
        lost = str(error)
    yield from ((name, failure or lost) for name, failure in unfinished.items())


def _by_folder(experiments: Sequence[Experiment]) -> dict[str, Experiment]:
    tasks: dict[str, Experiment] = {}
    for experiment in experiments:
        for label, task in zip(experiment.points, experiment.by_point(), strict=True):
            name = experiment.name
            if label:
                values = re.sub(r"[^\w.]+", "-", re.sub(r"[\w.]+=", "", label)).strip("-.")
                name += f"/{values[:60]}-{fingerprint(label)[:6]}"
            if name in tasks:
                raise InputError(
                    f"{tasks[name].path} and {task.path} are both named '{experiment.name}', "
                    "so they would share a folder. Give one another `name`."
                )
            tasks[name] = task
    return tasks
