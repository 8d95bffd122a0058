"""The one path from a run's settings and data to its fitted predictors."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.threads import sized_for
from soilspec_cli.config.schema import Run
from soilspec_cli.data.scans import Scans
from soilspec_cli.experiment.auto import fit_auto
from soilspec_cli.experiment.columns import covariate_table, in_condition, lab_values
from soilspec_cli.experiment.intervals import calibrate
from soilspec_cli.experiment.split import divide
from soilspec_cli.experiment.store import Prepared
from soilspec_cli.experiment.trainer import Trainer
from soilspec_cli.experiment.tuning import Shared, Tuned, tune


@dataclass(frozen=True)
class Job:
    """One fit: a run, a repeat, and one target, or all of them where the model shares its work."""

    run: Run
    repeat: int
    trainers: list[Trainer]
    validation: Scans | None
    tested: Scans | None  # its scans in the condition that the run tests on
    observed: list[Array]

    @property
    def label(self) -> str:
        return f"{self.run.name}, {', '.join(trainer.target for trainer in self.trainers)}"

    def fit(self, kinds: Collection[str], shared: Shared) -> Tuned:
        """Fit, with intervals for these kinds of scan."""
        with blaming(self.label), sized_for(self.trainers[0].scans.values):
            if self.run.model.source:
                predictor = fit_auto(self.trainers)
                return Tuned(predictor, predictor)
            validation = None
            if self.run.tune_on == "validation":  # the only way in for validation lab values
                assert self.tested is not None
                known = ~np.isnan(self.observed[0])
                validation = (self.tested.take(known), self.observed[0][known])
            tuned = tune(self.trainers[0], validation, shared)
            return replace(tuned, chosen=calibrate(self.trainers[0], tuned.chosen, kinds))


def plan(run: Run, data: Prepared, repeat: int, scored: bool = True) -> list[Job]:
    """Split the data and check the run against it. Nothing is fitted."""
    with blaming(run.name):
        training, validation = divide(data, run, repeat)
        trainers = [Trainer(run, training, target) for target in run.targets]
        tested, observed = None, [np.empty(0)] * len(trainers)
        if scored or run.tune_on == "validation":
            if validation is None:
                raise InputError("there is nothing to test on. Add datasets.validation or a split.")
            rows = in_condition(validation, run.test_on, "test_on")
            tested = validation.take(rows)
            covariate_table(tested, trainers[0].covariates)
            observed = [lab_values(validation, target)[rows] for target in run.targets]
            for target, values in zip(run.targets, observed, strict=True):
                if np.isnan(values).all():
                    raise InputError(
                        f"{tested.origin}: no validation soil has a value of '{target}'. "
                        "Add them, or use `soilspec fit` and `soilspec predict`."
                    )
    if run.model.source:
        return [Job(run, repeat, trainers, validation, tested, observed)]
    return [
        Job(run, repeat, [t], validation, tested, [y])
        for t, y in zip(trainers, observed, strict=True)
    ]


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put a name in front of any input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
