"""The fitted chain: raw scans in, predictions out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.config.load import load_config
from soilspec_cli.data.scans import DRY, MOIST, Scans
from soilspec_cli.experiment.fitting import blaming, plan
from soilspec_cli.experiment.novelty import Novelty
from soilspec_cli.experiment.predictor import Predictor
from soilspec_cli.experiment.provenance import versions
from soilspec_cli.experiment.store import SIMULATED, Store
from soilspec_cli.preprocess.preprocessing import Preprocessing


@dataclass(frozen=True)
class Chain:
    """`condition` is given to scans that state none; it is the config's `test_on`."""

    preprocessing: Preprocessing
    predictors: list[Predictor]
    novelty: Novelty
    condition: str
    provenance: dict[str, Any]

    def check(self, scans: Scans) -> None:
        """Refuse what would fail for every scan: too short a grid, or a missing covariate."""
        self.preprocessing.check(scans)
        for name in {name for predictor in self.predictors for name in predictor.covariates}:
            scans.take(slice(1)).labels(name)

    def predict(self, scans: Scans) -> pd.DataFrame:
        """One row per scan, with the columns that `soilspec predict` writes."""
        scans = self.preprocessing.apply(scans).defaulting_to(self.condition)
        columns = {name: scans.meta[name] for name in ("sample_id", "condition")}
        for predictor in self.predictors:
            with blaming(scans.origin):
                predicted = predictor.predict(scans)
            bounds = predictor.intervals(scans, predicted)
            for index, target in enumerate(predictor.targets):
                columns[target] = predicted[:, index]
                columns[f"{target}_lower"], columns[f"{target}_upper"] = bounds[:, index].T
            if np.isnan(bounds).any():
                log.warning(
                    "Some intervals are empty: the model had nothing to calibrate them on for "
                    "scans in that condition. If the scans are dry, say so with --condition dry."
                )
        columns["outside_library"] = self.novelty.outside(scans.values)
        if self.provenance["data"] == SIMULATED:
            columns["model_data"] = SIMULATED
        return pd.DataFrame(columns)


def fit_model(
    config: str | Path, overrides: Sequence[str] = (), progress: Progress = unwatched
) -> Chain:
    """Fit a config's one run for all its targets, exactly as `run` fits its first repeat."""
    experiment, store = load_config(config, overrides), Store()
    if len(experiment.runs) > 1:
        raise InputError(
            f"{config} has {len(experiment.runs)} runs ({some(r.name for r in experiment.runs)}), "
            "and a model is one. Use a config with no `runs` and no `grid`."
        )
    (run,) = experiment.runs
    with blaming(str(config)):
        progress("reading", 0, None)
        data = store.prepare(run, run.test_on == DRY)
        jobs, predictors = plan(run, data, 0, scored=False), []
        for done, job in enumerate(jobs):
            progress(job.label, done, len(jobs))
            predictors.append(job.fit([DRY, MOIST], {}).chosen)
    training = jobs[0].trainers[0].data
    # A calibration set that the model did not learn from does not make its scans familiar.
    sources = {user.source for user in (run.correction, run.model, run.spiking) if user}
    built_from = [training.library.take(training.library.in_condition(run.train_on))]
    built_from += [scans for name, scans in training.calibration.items() if name in sources]
    provenance = {
        "data": data.origin,
        "settings": run.model_dump(mode="json", exclude={"datasets", "published"}),
        "units": {"input": "reflectance", "library": run.datasets.library[0].unit},
        "inputs": [[Path(file).name, sha] for file, sha in store.hashes(run).items()],
        "versions": versions(),
    }
    return Chain(
        data.preprocessing, predictors, Novelty.fitted(built_from), run.test_on, provenance
    )
