"""Many experiments: shared reading, parallel fitting, resuming, and one ranked table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import joblib
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.common.provenance import fingerprint
from soilspec_cli.config.schema import Experiment
from soilspec_cli.datasets.store import Store
from soilspec_cli.evaluation.inputs import Inputs, read_inputs
from soilspec_cli.evaluation.metrics import read_metrics
from soilspec_cli.evaluation.runner import execute
from soilspec_cli.report.folder import check_writable, is_current, write_folder
from soilspec_cli.report.ranking import ranked_table, write_ranking
from soilspec_cli.report.records import Result
from soilspec_cli.report.tables import ResultsTable
from soilspec_cli.training.problem import Shared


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
) -> Sweep:
    """Each config, or each point of its grid, gets a run's folder under `out`.

    Only this process touches files: workers are sent preprocessed scans and send results back.
    """
    check_writable(out)
    tasks, store, sweep = _by_folder(experiments), Store(), Sweep()
    waiting = []
    for name, task in tasks.items():
        try:
            if is_current(out / name, task, store.hashes(*task.runs)):
                sweep.reused += 1
            else:
                waiting.append(name)
        except InputError as error:
            sweep.failures[name] = str(error)

    progress("sweep", sweep.reused, len(tasks))
    results = _results({name: tasks[name] for name in waiting}, store, jobs, scheduler)
    for done, (name, result) in enumerate(results, start=sweep.reused + 1):
        if isinstance(result, str):
            sweep.failures[name] = result
            continue
        write_folder(result, out / name)
        for note in result.notes:
            log.warning(note)
        progress("sweep", done, len(tasks))
    finished = {name: task.name for name, task in tasks.items() if name not in sweep.failures}
    if finished:
        metrics = pd.concat(
            read_metrics(out / name / "metrics.csv").assign(config=config, folder=name)
            for name, config in finished.items()
        )
        sweep.table = ranked_table(metrics)
        write_ranking(sweep.table, metrics, out)
    return sweep


def _results(
    tasks: dict[str, Experiment], store: Store, jobs: int, scheduler: str | None
) -> Iterator[tuple[str, Result | str]]:
    """Each task's result as it finishes, or the reason that it has none."""
    unfinished = dict.fromkeys(tasks, "")

    def calls() -> Iterator[object]:
        for name, task in tasks.items():
            try:
                yield joblib.delayed(_work)(
                    name, read_inputs(task, store, bool(task.output.report))
                )
            except Exception as error:
                unfinished[name] = _reason(error)

    with ExitStack() as stack:
        if scheduler:
            _use_cluster(scheduler, stack)
        else:
            jobs = min(joblib.effective_n_jobs(jobs), max(len(tasks), 1))
        # joblib gives each local worker its share of the BLAS threads.
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
        lost = ""
        try:
            for name, result in parallel(calls()):
                del unfinished[name]
                yield name, result
        except Exception as error:  # not a run's error, which `_work` catches
            lost = f"a worker was lost ({type(error).__name__}). Resume, perhaps with fewer --jobs."
    yield from ((name, reason or lost) for name, reason in unfinished.items())


@cache
def _kept_by_worker() -> Shared:
    """A worker's runs come to it one by one, and mostly need the same corrections."""
    return Shared()


def _work(name: str, inputs: Inputs) -> tuple[str, Result | str]:
    try:
        return name, execute(inputs, _kept_by_worker(), bool(inputs.experiment.output.report))
    except Exception as error:  # whatever went wrong, the other runs go on
        return name, _reason(error)


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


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


def _use_cluster(scheduler: str, stack: ExitStack) -> None:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs dask: pip install distributed") from None
    try:
        stack.enter_context(Client(scheduler, timeout=10))
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {scheduler}: {error}. Start it, or correct the address."
        ) from None
    stack.enter_context(joblib.parallel_config(backend="dask"))
