"""What `fit` makes and `predict` uses: raw scans in, predictions out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, blaming
from soilspec_cli.common.notes import log
from soilspec_cli.common.provenance import SIMULATED
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.read import Readable, read_spectra
from soilspec_cli.predictor.novelty import Novelty
from soilspec_cli.predictor.predictor import Predictor
from soilspec_cli.preprocess.preprocessing import Preprocessing


@dataclass(frozen=True)
class FittedModel:
    """Preprocessing, and a predictor for every target. `fit_model` and `load_model` make one.

    `condition` is given to scans that state none; it is the config's `test_on`.
    """

    preprocessing: Preprocessing
    predictors: list[Predictor]
    novelty: Novelty
    condition: str
    provenance: dict[str, Any]

    def check(self, scans: Scans) -> None:
        """Refuse what would fail for every scan: too short a grid, or a missing covariate."""
        self.preprocessing.check(scans)
        for name in {name for predictor in self.predictors for name in predictor.covariates}:
            scans.require(name)

    def predict(self, scans: Scans | Readable, **options: Any) -> pd.DataFrame:
        """One row per scan, with the columns that `soilspec predict` writes.

        Parameters
        ----------
        scans : what `read_spectra` gives, or takes: files, or a DataFrame
        **options : as for `read_spectra`. A DataFrame's `unit` is by default the library's.

        Examples
        --------
        >>> model = fit_model(config)
        >>> model.predict(pd.read_csv("field.csv")).columns.tolist()
        ['sample_id', 'condition', 'soc', 'soc_lower', 'soc_upper', 'outside_library']
        """
        if isinstance(scans, pd.DataFrame):
            options.setdefault("unit", self.provenance["units"]["library"] or "reflectance")
        if not isinstance(scans, Scans):
            scans = read_spectra(scans, **options)
        elif options:
            raise InputError("These scans are read already. Give the options to read_spectra.")
        scans = self.preprocessing.apply(scans).defaulting_to(self.condition)
        columns = {name: scans.meta[name] for name in ("sample_id", "condition")}
        for predictor in self.predictors:
            with blaming(scans.origin):
                predicted = predictor.predict(scans)
            bounds = predictor.bounds(scans, predicted)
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
