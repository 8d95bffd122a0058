"""A fitted correction and model, and their intervals."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.correction.base import Correction
from soilspec_cli.data.scans import DRY, MOIST, Scans
from soilspec_cli.experiment.columns import covariate_table
from soilspec_cli.models.auto.estimator import Auto
from soilspec_cli.models.pls import PLS
from soilspec_cli.models.transforms import Transform


def corrected(correction: Correction | None, scans: Scans) -> Array:
    if correction is None:
        return scans.values
    return correction.correct(scans.values, scans.in_condition(MOIST))


@dataclass(frozen=True)
class Spread:
    """How far one target's 90 % intervals reach from a prediction, on a transformed scale.

    `widths` has an entry for dry scans and one for moist scans, where each could be calibrated.
    """

    transform: Transform
    lowest: float | None
    highest: float | None
    widths: dict[str, float]


@dataclass(frozen=True)
class Predictor:
    """Preprocessed scans to predictions of one or more targets."""

    targets: list[str]
    correction: Correction | None
    model: Any
    covariates: dict[str, bool]  # whether each is numeric
    spreads: list[Spread] = field(default_factory=list)
    posterior_for: str | None = None  # the kind of scan that gets the model's own intervals

    def chosen(self) -> dict[str, int]:
        """The numbers that were chosen, under their names in the metrics."""
        found = self.model.chosen() | {
            "epo_dimensions": getattr(self.correction, "dimensions_", None)
        }
        return {name: value for name, value in found.items() if isinstance(value, int)}

    def inputs(self, scans: Scans) -> tuple[Array, dict[str, Any]]:
        """The corrected spectra, and the model's other arguments."""
        X = corrected(self.correction, scans)
        if isinstance(self.model, Auto):
            return X, {"moist": scans.in_condition(MOIST)}
        return X, {"covariates": covariate_table(scans, self.covariates)} if self.covariates else {}

    @cached_property
    def linear_terms(self) -> Array:
        """For PLS: the intercept, then each band's coefficient, with the correction folded in.
        One column serves dry scans, and the other moist ones."""
        bands = len(self.model.coef_)
        probes = np.eye(bands + 1, bands, -1)  # nothing, then each band alone
        sides = [
            self.correction.correct(probes, m) if self.correction else probes for m in (False, True)
        ]
        responses = np.column_stack([side @ self.model.coef_ for side in sides])
        return np.vstack([responses[0] + self.model.intercept_, responses[1:] - responses[0]])

    def predict(self, scans: Scans) -> Array:
        """Of shape (scans, targets)."""
        if isinstance(self.model, PLS) and len(scans) > 4 * len(scans.wavelengths):
            # For many scans it is quicker to correct the coefficients than the spectra.
            terms = self.linear_terms
            dry, moist = (scans.values @ terms[1:] + terms[0]).T
            linear = np.where(scans.in_condition(MOIST), moist, dry)
            return np.asarray(self.model.transform_.inverse(linear))[:, None]
        X, extras = self.inputs(scans)
        return np.asarray(self.model.predict(X, **extras)).reshape(len(scans), -1)

    def intervals(self, scans: Scans, predicted: Array) -> Array:
        """Of shape (scans, targets, 2); NaN where they are not calibrated for a scan's kind."""
        moist = scans.in_condition(MOIST)
        bounds = np.empty((*predicted.shape, 2))
        for index, spread in enumerate(self.spreads):
            width = np.where(moist, *(spread.widths.get(kind, np.nan) for kind in (MOIST, DRY)))
            centre = spread.transform.forward(predicted[:, index])
            ends = spread.transform.inverse(np.column_stack([centre - width, centre + width]))
            if self.posterior_for and (own := scans.in_condition(self.posterior_for)).any():
                X, extras = self.inputs(scans.take(own))
                ends[own] = self.model.predict_interval(X, **extras)
            bounds[:, index] = np.clip(ends, spread.lowest, spread.highest)
        return bounds
