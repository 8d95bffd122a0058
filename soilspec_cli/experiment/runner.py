"""Running an experiment: every run, target and repeat, scored."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.notes import collecting
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.config.schema import Experiment
from soilspec_cli.data.scans import DRY, MOIST
from soilspec_cli.experiment import metrics
from soilspec_cli.experiment.fitting import Job, blaming, plan
from soilspec_cli.experiment.store import MEASURED, SIMULATED, Prepared, Store
from soilspec_cli.experiment.tuning import Shared, Tuned


@dataclass
class Result:
    """`metrics` and `predictions` are the files of those names. `fits` holds the first repeat's
    fitted models by run and target, where they were kept."""

    experiment: Experiment
    metrics: pd.DataFrame
    predictions: pd.DataFrame
    notes: list[str]
    seconds: dict[str, float]
    fits: dict[tuple[str, str], tuple[Job, Tuned]] = field(default_factory=dict)

    @property
    def data(self) -> str:
        """`simulated` if any of it is, else `measured`."""
        return SIMULATED if (self.metrics["data"] == SIMULATED).any() else MEASURED

    @property
    def simulated(self) -> bool:
        return self.data == SIMULATED


@dataclass(frozen=True)
class Inputs:
    """All that an experiment needs, so that a machine with none of the files can run it."""

    experiment: Experiment
    data: dict[str, Prepared]  # by run
    notes: list[str]
    seconds: float


def read_inputs(experiment: Experiment, store: Store) -> Inputs:
    started = time.perf_counter()
    only_dry = all(run.test_on == DRY for run in experiment.runs)
    with collecting() as notes, blaming(str(experiment.path)):
        data = {run.name: store.prepare(run, only_dry) for run in experiment.runs}
    return Inputs(experiment, data, notes, time.perf_counter() - started)


def execute(inputs: Inputs, keep_fits: bool = True, progress: Progress = unwatched) -> Result:
    experiment = inputs.experiment
    rows: list[dict[str, Any]] = []
    predictions, fits = [], {}
    seconds = {"reading": inputs.seconds} | {run.name: 0.0 for run in experiment.runs}
    said: dict[str, dict[str, None]] = {}
    total = sum(len(run.targets) * run.repeats for run in experiment.runs)
    with collecting() as general, blaming(str(experiment.path)):
        for job, shared in _jobs(inputs):
            progress(job.label, len(rows), total)
            started = time.perf_counter()
            with collecting() as notes:
                tuned = job.fit([DRY if job.run.test_on == DRY else MOIST], shared)
                with blaming(job.label):
                    scored = list(_score(job, tuned, inputs.data[job.run.name].origin))
            seconds[job.run.name] += time.perf_counter() - started
            for row, frame in scored:
                rows.append(row)
                predictions.append(frame)
                if keep_fits and not job.repeat:
                    fits[job.run.name, row["target"]] = (job, tuned)
            for note in notes:
                said.setdefault(note, {})[job.label] = None
    table = pd.DataFrame(rows, columns=metrics.COLUMNS).astype(
        dict.fromkeys(metrics.CHOICES, "Int64")
    )
    labelled = [
        f"{'; '.join(list(who)[:3])}{'; ...' * (len(who) > 3)}: {note}"
        for note, who in said.items()
    ]
    notes = [*inputs.notes, *general, *labelled]
    return Result(
        experiment, table, pd.concat(predictions, ignore_index=True), notes, seconds, fits
    )


def _jobs(inputs: Inputs) -> Iterator[tuple[Job, Shared]]:
    runs = inputs.experiment.runs
    for run in runs[1:]:  # so that a mistake in the last run shows before the first is fitted
        plan(run, inputs.data[run.name], 0)
    for repeat in range(max(run.repeats for run in runs)):
        shared: Shared = {}
        for run in runs:
            if repeat < run.repeats:
                yield from ((job, shared) for job in plan(run, inputs.data[run.name], repeat))


def _score(job: Job, tuned: Tuned, data: str) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    run, scans, predictor = job.run, job.tested, tuned.chosen
    assert scans is not None
    predicted = predictor.predict(scans)
    honest = predicted if tuned.honest.model is predictor.model else tuned.honest.predict(scans)
    bounds = predictor.intervals(scans, predicted)
    for index, (trainer, observed) in enumerate(zip(job.trainers, job.observed, strict=True)):
        key = {"run": run.name, "target": trainer.target, "repeat": job.repeat}
        values = {
            "observed": observed,
            "predicted": predicted[:, index],
            "lower": bounds[:, index, 0],
            "upper": bounds[:, index, 1],
        }
        known = ~np.isnan(observed)
        row = key | {
            "model": run.model.type,
            "correction": run.correction.type if run.correction else "none",
            "source": run.source,
            "train_on": run.train_on,
            "test_on": run.test_on,
            "tuned_on": run.tune_on,
            "n": int(known.sum()),
            **predictor.chosen(),
            **metrics.score(*(column[known] for column in values.values())),
            "rmse_honest": float(metrics.rmse(observed[known], honest[known, index])),
            "n_train": len(trainer.y),
            "n_calibration": len(set(trainer.data.calibration[run.source].ids))
            if run.source
            else 0,
            "transform": predictor.spreads[index].transform.name,
            "covariates": " ".join(predictor.covariates) or None,
            "rhat": getattr(predictor.model, "rhat_", np.nan),
            "effective_size": getattr(predictor.model, "effective_size_", np.nan),
            "data": data,
        }
        names = {name: scans.meta[name] for name in ("sample_id", "condition")}
        yield row, pd.DataFrame(key | names | values | {"data": data})
