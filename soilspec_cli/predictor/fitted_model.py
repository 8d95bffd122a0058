"""What `fit` makes and `predict` uses: raw scans in, predictions out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, blaming
from soilspec_cli.common.notes import log
from soilspec_cli.common.provenance import SIMULATED
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.read import Readable, read_spectra
from soilspec_cli.predictor.domain import Domains
from soilspec_cli.predictor.predictor import Predictor
from soilspec_cli.preprocess.preprocessing import Preprocessing


@dataclass(frozen=True)
class FittedModel:
    """Preprocessing, and a predictor for every target. `fit_model` and `load_model` make one.

    `condition` is given to scans that state none; it is the config's `test_on`.
    """

    preprocessing: Preprocessing
    predictors: list[Predictor]
    domains: Domains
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
        table = self.predict_read(scans)
        say_if_shifted(int(table["outside_library"].sum()), len(table))
        return table

    def predict_read(self, read: Scans) -> pd.DataFrame:
        """`predict`, for some of a batch."""
        scans = self.preprocessing.apply(read).defaulting_to(self.condition)
        unfit, flagged = self.domains.judge(scans)
        if too_coarse := self.preprocessing.too_coarse(read):
            log.warning(f"{too_coarse} Until then, its scans are flagged.")
            unfit = flagged = np.ones(len(scans), dtype=bool)
        columns = {name: scans.meta[name] for name in ("sample_id", "condition")}
        for predictor in self.predictors:
            with blaming(scans.origin):
                answer = predictor.answer(scans, unfit)
            flagged = flagged | answer.strayed.any(axis=1)
            for index, target in enumerate(predictor.targets):
                for suffix, values in zip(("", "_lower", "_upper"), answer, strict=False):
                    columns[target + suffix] = values[:, index]
            if np.isnan(answer.lower[~flagged]).any():
                log.warning(
                    "Some intervals are empty: the model had nothing to calibrate them on for "
                    "scans in that condition. If the scans are in another, say so with --condition."
                )
        columns["outside_library"] = flagged
        if self.provenance["data"] == SIMULATED:
            columns["model_data"] = SIMULATED
        return pd.DataFrame(columns)

    def try_out(self) -> None:
        """Raise whatever predicting would, if a part is missing or misshapen."""
        grid = self.preprocessing.wavelengths_out
        meta = pd.DataFrame({"sample_id": "", "condition": [DRY, MOIST]})
        scans = Scans(meta, grid, np.linspace([0.2, 0.1], 0.5, len(grid)).T)
        unfit, _ = self.domains.judge(scans)
        for predictor in self.predictors:
            if not predictor.covariates:
                with np.errstate(all="ignore"):
                    predictor.answer(scans, unfit)
        if not {"data", "units"} <= self.provenance.keys():
            raise ValueError("it does not say what it was fitted on")


def say_if_shifted(flagged: int, scans: int) -> None:
    """Of soils like its own, a model flags about one in twenty."""
    if flagged >= max(5, scans / 4):
        log.warning(
            f"{flagged:,} of {scans:,} scans are outside the library, so the whole batch is "
            "shifted: another instrument, preparation or kind of soil, or a wrong unit or "
            "condition. Do not trust the rest either, until some are checked against lab values."
        )
