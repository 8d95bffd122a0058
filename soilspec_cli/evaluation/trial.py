"""One problem, and the scans that it is tested on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.scores import rmse, score
from soilspec_cli.config.schema import Run
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.training.domains import domains_for
from soilspec_cli.training.problem import Problem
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

    def scored(self, trained: Trained) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        """For each target, its row of the metrics and its rows of the predictions."""
        run, scans, predictor = self.run, self.tested, trained.predictor
        unfit, flagged = domains_for(self.problem, [run.kind_tested]).judge(scans)
        answer = predictor.answer(scans, unfit)
        honest = trained.honest.predict(scans) if trained.honest else answer.predicted
        for index, target in enumerate(predictor.targets):
            key, observed = (
                {"run": run.name, "target": target, "repeat": self.repeat},
                scans.lab[target],
            )
            values = {
                "observed": observed,
                "predicted": answer.predicted[:, index],
                "lower": answer.lower[:, index],
                "upper": answer.upper[:, index],
            }
            known, outside = ~np.isnan(observed), flagged | answer.strayed[:, index]
            bounded = predictor.intervals[index].bounded(honest[known, index])
            row = key | {
                "model": run.model.type,
                "correction": run.correction.type if run.correction else "none",
                "source": run.source,
                "train_on": run.train_on,
                "test_on": run.test_on,
                "tuned_on": run.tune_on,
                "n": int(known.sum()),
                **score(*(column[known] for column in values.values())),
                "rmse_honest": float(rmse(observed[known], bounded)),
                "n_train": int(np.sum(~np.isnan(self.problem.Y[:, index]))),
                "n_calibration": self.fold.calibration[run.source].soil_count if run.source else 0,
                "transform": predictor.intervals[index].transform.name,
                "covariates": " ".join(predictor.covariates) or None,
                "data": self.data,
                "flagged": float(outside[known].mean()),
            }
            names = {name: scans.meta[name] for name in ("sample_id", "condition")}
            own = predictor.chosen() | predictor.model.diagnostics()
            yield (
                own | row,
                pd.DataFrame(
                    key | names | values | {"data": self.data, "outside_library": outside}
                ),
            )
