"""Running a sweep's experiments on local processes, or on a dask cluster."""

import os
import pickle
import threading
import time
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, TypeAlias

import joblib

from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.provenance import versions
from soilspec_cli.evaluation.inputs import Inputs
from soilspec_cli.evaluation.runner import execute
from soilspec_cli.report.records import Result
from soilspec_cli.training.problem import Shared

Tasks: TypeAlias = Iterator[tuple[str, Inputs]]
Outcome: TypeAlias = tuple[str, Result | str]  # a name, and its result or why it has none
WAIT_SECONDS = 10.0  # for a scheduler to answer, or to have a worker
WAIT_FOR_RESTART = 6  # times as long, once the work has begun


class WorkersLostError(Exception):
    """No more runs can be done; the message says why."""


def reason(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _work(name: str, inputs: Inputs, expected: dict[str, str]) -> Outcome:
    try:
        if differences := _differences(versions(), expected):  # a worker may have joined late
            raise InputError(f"its worker has {differences}.")
        return name, execute(inputs, _kept_by_worker(), bool(inputs.experiment.output.report))
    except Exception as error:  # whatever went wrong, the other runs go on
        return name, reason(error)


@cache
def _kept_by_worker() -> Shared:
    """A worker's runs come to it one by one, and mostly need the same corrections."""
    return Shared()


def _differences(found: dict[str, str], expected: dict[str, str]) -> str:
    names = (name for name in expected if name != "python" and found.get(name) != expected[name])
    return some(f"{name} {found.get(name)}, not {expected[name]}" for name in names)


def on_this_machine(tasks: Tasks, jobs: int) -> Iterator[Outcome]:
    """joblib gives each worker its share of the BLAS threads."""
    calls = (joblib.delayed(_work)(name, inputs, versions()) for name, inputs in tasks)
    try:
        with joblib.parallel_config("loky", initializer=_end_with, initargs=(os.getpid(),)):
            parallel = joblib.Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
        yield from parallel(calls)
    except Exception as error:  # not a run's error, which `_work` catches
        raise WorkersLostError(
            f"a worker was lost ({type(error).__name__}). Resume, perhaps with fewer --jobs."
        ) from error


def _end_with(parent: int) -> None:
    """End this worker if the sweep is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # elsewhere a parent's number outlives it
        threading.Thread(target=watch, daemon=True).start()


def on_cluster(tasks: Tasks, scheduler: str) -> Iterator[Outcome]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs dask: pip install distributed") from None

    try:
        client = distributed.Client(scheduler, timeout=WAIT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {scheduler}: {error}. Start it, or correct the address."
        ) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        _check_workers(client, scheduler)
        killers: list[tuple[str, Inputs]] = []
        yield from _submitted(client, tasks, killers)
        # A worker that dies takes its other runs with it, so each suspect is tried again alone.
        for name, inputs in killers:
            alone = _submitted(client, iter([(name, inputs)]), killers=[])
            yield next(alone, (name, "it killed its workers, perhaps for lack of memory."))


def _submitted(client: Any, tasks: Tasks, killers: list[tuple[str, Inputs]]) -> Iterator[Outcome]:
    """The outcomes, but for the tasks whose workers died, which are added to `killers`."""
    from distributed import KilledWorker, wait

    def unpacked(call: bytes) -> bytes:  # sent as bytes, so that the scheduler needs no soilspec
        work, *arguments = pickle.loads(call)
        return pickle.dumps(work(*arguments))

    running: dict[Any, tuple[str, Inputs]] = {}
    while True:
        room = 2 * max(sum(client.nthreads().values()), 1) - len(running)
        for task in islice(tasks, max(room, 0)):
            call = pickle.dumps((_work, *task, versions()))
            running[client.submit(unpacked, call, pure=False)] = task
        if not running:
            return
        try:
            done = wait(list(running), WAIT_SECONDS, "FIRST_COMPLETED").done
        except TimeoutError:
            if _has_workers(client, WAIT_FOR_RESTART * WAIT_SECONDS):
                continue
            raise WorkersLostError(
                "the cluster has no workers left. Start some, and resume."
            ) from None
        for future in done:
            name, inputs = running.pop(future)
            try:
                yield pickle.loads(future.result())
            except KilledWorker:
                killers.append((name, inputs))
            except Exception as error:
                yield name, reason(error)


def _has_workers(client: Any, seconds: float) -> bool:
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        return False
    return True


def _check_workers(client: Any, scheduler: str) -> None:
    def installed() -> Any:
        from soilspec_cli.common.provenance import versions

        return versions()

    if not _has_workers(client, WAIT_SECONDS):
        raise InputError(f"--scheduler {scheduler} has no workers. Start some with `dask worker`.")
    expected = versions()
    for worker, found in client.run(installed, on_error="return").items():
        problem = _differences(found, expected) if isinstance(found, dict) else "no soilspec"
        if problem:
            raise InputError(
                f"The worker {worker} has {problem}. Install soilspec {expected['soilspec']} "
                "there, with the libraries that it has here."
            )
