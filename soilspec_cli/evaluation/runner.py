"""Running an experiment: every run, target and repeat, scored."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from soilspec_cli.common.errors import blaming
from soilspec_cli.common.notes import collecting, log
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.config.schema import Experiment, Run
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.datasets.store import Store
from soilspec_cli.evaluation import metrics
from soilspec_cli.evaluation.baselines import baselines
from soilspec_cli.evaluation.exhibits import exhibits, fit_records
from soilspec_cli.evaluation.inputs import Inputs, read_inputs
from soilspec_cli.evaluation.trial import Trial
from soilspec_cli.io.staging import check_writable
from soilspec_cli.predictor.covariates import covariate_table
from soilspec_cli.report.folder import check_replaceable, write_folder
from soilspec_cli.report.records import Result
from soilspec_cli.training.problem import Shared, pose
from soilspec_cli.training.train import Trained, train

OPENING = 30  # characters, by which a note is known again


def run_whole(
    experiment: Experiment, out: Path | None, progress: Progress = unwatched, force: bool = False
) -> Result:
    """Read, run, say the notes, and write the folder if there is to be one."""
    if out is not None:
        check_writable(out)
    progress("reading", 0, None)
    inputs = read_inputs(experiment, Store(), report=experiment.output.report is not False)
    if out is not None:
        check_replaceable(out, [*inputs.hashes, experiment.path], force)
    result = execute(inputs, Shared(), progress=progress)
    if out is not None or result.exhibits:
        progress("baselines", 0, None)
        result = replace(result, baselines=baselines(inputs))
    for note in result.notes:
        log.warning(note)
    if out is not None:
        progress("writing", 0, None)
        write_folder(result, out, force)
    return result


def execute(
    inputs: Inputs, shared: Shared, record_fits: bool = True, progress: Progress = unwatched
) -> Result:
    experiment = inputs.experiment
    scored: list[tuple[dict[str, object], pd.DataFrame]] = []
    first_repeat: list[tuple[Trial, Trained]] = []
    seconds = {"reading": inputs.seconds} | {run.name: 0.0 for run in experiment.runs}
    said: dict[str, dict[str, None]] = {}
    total = sum(len(run.targets) * run.repeats for run in experiment.runs)
    with collecting() as general, blaming(str(experiment.path)):
        for trial in _trials(inputs, shared):
            progress(trial.label, len(scored), total)
            started = time.perf_counter()
            with collecting() as notes, blaming(trial.label):
                trained = train(trial.problem, [trial.run.kind_tested], trial.fold)
                scored += trial.scored(trained)
            seconds[trial.run.name] += time.perf_counter() - started
            if record_fits and not trial.repeat:
                first_repeat.append((trial, trained))
            # Later repeats mostly say the same with other numbers.
            openings = {note[:OPENING] for note, who in said.items() if trial.label in who}
            for note in notes:
                if note[:OPENING] not in openings:
                    said.setdefault(note, {})[trial.label] = None
    labelled = [
        f"{'; '.join(list(who)[:3])}{'; ...' * (len(who) > 3)}: {note}"
        for note, who in said.items()
    ]
    rows, frames = zip(*scored, strict=True)
    result = Result(
        experiment,
        metrics.table(rows),
        pd.concat(frames, ignore_index=True),
        [*inputs.notes, *general, *labelled],
        seconds,
        inputs.hashes,
        fit_records(first_repeat),
    )
    if inputs.mean_spectra is None:
        return result
    return replace(result, exhibits=exhibits(result, first_repeat, inputs.mean_spectra))


def _trials(inputs: Inputs, shared: Shared) -> Iterator[Trial]:
    runs = inputs.experiment.runs
    for run in runs[1:]:  # so that a mistake in the last run shows before the first is fitted
        trials_of(run, inputs.soils[run.name], 0, shared)
    for repeat in range(max(run.repeats for run in runs)):
        for run in runs:
            if repeat < run.repeats:
                yield from trials_of(run, inputs.soils[run.name], repeat, shared)
        shared.fits.clear()  # the next repeat has other soils


def trials_of(run: Run, soils: Datasets, repeat: int, shared: Shared) -> list[Trial]:
    """Split the soils, and check the run against them. Nothing is fitted."""
    trials, kind = [], soils.kind
    with blaming(run.name):
        for fold in run.splitter.folds(soils, repeat):
            problems, tested = pose(run, fold, shared), fold.tested(run.test_on, run.targets)
            covariate_table(tested, problems[0].covariates)
            trials += [Trial(run, repeat, fold, problem, tested, kind) for problem in problems]
    return trials
