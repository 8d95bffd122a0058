"""A fitted correction and model, and their intervals."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.correction.base import Correction
from soilspec_cli.data.scans import MOIST, Scans
from soilspec_cli.models.base import Model
from soilspec_cli.predictor.covariates import covariate_table
from soilspec_cli.predictor.intervals import Intervals


def corrected(correction: Correction | None, scans: Scans) -> Array:
    if correction is None:
        return scans.values
    return correction.correct(scans.values, scans.in_condition(MOIST))


@dataclass(frozen=True)
class Predictor:
    """Preprocessed scans to predictions of one or more targets."""

    targets: list[str]
    correction: Correction | None
    model: Model
    covariates: dict[str, bool]  # whether each is numeric
    intervals: list[Intervals] = field(default_factory=list)
    posterior_for: str | None = None  # the kind of scan that gets the model's own intervals

    def chosen(self) -> dict[str, Any]:
        """The numbers that were chosen, under their names in the metrics."""
        return self.model.chosen() | (self.correction.chosen() if self.correction else {})

    def linear_terms(self, moist: bool) -> tuple[float, Array] | None:
        """A linear model's intercept and coefficients, with the correction folded in."""
        terms = self.model.linear_terms()
        if terms is None or self.correction is None:
            return terms
        offset, coefficients = self.correction.absorb(terms[1], moist)
        return terms[0] + offset, coefficients

    def predict(self, scans: Scans) -> Array:
        """Of shape (scans, targets)."""
        for_dry, for_moist = self.linear_terms(moist=False), self.linear_terms(moist=True)
        if for_dry and for_moist:  # it is quicker to correct the coefficients than the spectra
            intercepts, coefficients = map(np.array, zip(for_dry, for_moist, strict=True))
            dry, moist = (scans.values @ coefficients.T + intercepts).T
            linear = np.where(scans.in_condition(MOIST), moist, dry)
            return self.model.transform_.inverse(linear)[:, None]
        predicted = self.model.predict(corrected(self.correction, scans), **self._told(scans))
        return np.asarray(predicted).reshape(len(scans), -1)

    def bounds(self, scans: Scans, predicted: Array) -> Array:
        """The intervals' ends, of shape (scans, targets, 2)."""
        bounds = np.empty((*predicted.shape, 2))
        for index, intervals in enumerate(self.intervals):
            ends = intervals.around(predicted[:, index], scans.in_condition(MOIST))
            if self.posterior_for and (own := scans.in_condition(self.posterior_for)).any():
                X = corrected(self.correction, scans.take(own))
                ends[own] = self.model.predict_interval(X, **self._told(scans.take(own)))
            bounds[:, index] = intervals.possible(ends)
        return bounds

    def _told(self, scans: Scans) -> dict[str, Any]:
        """What the model is given besides the spectra."""
        told = self.model.told(scans.in_condition(MOIST))
        if self.covariates:
            told["covariates"] = covariate_table(scans, self.covariates)
        return told
