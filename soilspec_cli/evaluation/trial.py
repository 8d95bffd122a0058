"""One problem, and the scans that it is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import blaming
from soilspec_cli.config.schema import Run
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.evaluation.metrics import HONEST
from soilspec_cli.models.moist_error import labelled_soils
from soilspec_cli.predictor.covariates import covariate_table
from soilspec_cli.training.domains import domains_for
from soilspec_cli.training.problem import Problem, Shared, pose
from soilspec_cli.training.train import Trained


@dataclass(frozen=True)
class Trial:
    run: Run
    repeat: int
    fold: Datasets
    problem: Problem
    tested: SoilScans
    data: str  # simulated or measured

    @property
    def label(self) -> str:
        return ", ".join([self.run.name, *self.problem.targets])

    def answered(self, trained: Trained) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        """For each target, what the metrics say of the fit, and the predictions."""
        run, scans, predictor = self.run, self.tested, trained.predictor
        unfit, flagged = domains_for(self.problem, [run.kind_tested]).judge(scans)
        answer = predictor.answer(scans, unfit)
        honest = answer.predicted.copy()
        if trained.honest is not None:
            honest[~np.isnan(scans.lab[predictor.targets[0]]), 0] = trained.honest
        for index, target in enumerate(predictor.targets):
            key = {"run": run.name, "target": target, "repeat": self.repeat}
            site = self.problem.site
            fit = key | {
                "model": run.model.type,
                "correction": run.correction.type if run.correction else "none",
                "source": run.source,
                "train_on": run.trained_on,
                "test_on": run.test_on,
                "tuned_on": run.tune_on,
                "n_train": int(np.sum(~np.isnan(self.problem.Y[~self.problem.from_site, index]))),
                "n_calibration": self.fold.calibration[run.source].soil_count if run.source else 0,
                "transform": predictor.intervals[index].transform.name,
                "covariates": " ".join(predictor.covariates) or None,
                "data": self.data,
                **({"n_site": labelled_soils(site.soil, site.lab[target])} if site else {}),
            }
            columns = key | {
                "sample_id": scans.meta["sample_id"],
                "condition": scans.meta["condition"],
                "observed": scans.lab[target],
                "predicted": answer.predicted[:, index],
                "lower": answer.lower[:, index],
                "upper": answer.upper[:, index],
                "data": self.data,
                "outside_library": flagged | answer.strayed[:, index],
                "fold": self.fold.fold,
                HONEST: predictor.intervals[index].bounded(honest[:, index]),
            }
            own = predictor.chosen() | predictor.model.diagnostics()
            yield own | fit, pd.DataFrame(columns | self._other_columns(list(columns)))

    def _other_columns(self, ours: list[str]) -> dict[str, pd.Series]:
        """The dataset's own. One that has a name of ours is carried as dataset_<name>."""
        scans, carried = self.tested, {}
        given = {"sample_id", "condition"}
        for header, column in scans.meta.items():
            if header not in given:
                carried[f"dataset_{header}" if header.lower() in ours else header] = column
        return carried


def trials_of(run: Run, fold: Datasets, repeat: int, shared: Shared, data: str) -> list[Trial]:
    """Check the run against one fold. Nothing is fitted."""
    with blaming(run.name):
        if fold.fold and not fold.pool.in_condition(run.test_on).any():
            return []
        problems = pose(run, fold, shared)
        tested = fold.tested(run.test_on, [] if fold.fold else run.targets)
        covariate_table(tested, problems[0].covariates)
    return [Trial(run, repeat, fold, problem, tested, data) for problem in problems]
