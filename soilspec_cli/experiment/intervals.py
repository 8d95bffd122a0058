"""Calibrating 90 % prediction intervals on held-out scans."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.notes import log
from soilspec_cli.data.scans import MOIST
from soilspec_cli.experiment.holdout import Holdout
from soilspec_cli.experiment.predictor import Predictor, Spread
from soilspec_cli.experiment.trainer import Trainer
from soilspec_cli.models.moist_error import LEAST_SOILS, HeldOut, labelled_soils
from soilspec_cli.models.transforms import Transform
from soilspec_cli.sampling.folds import spread

LEVEL = 0.9
MOST_ERRORS = 1_000
TEXTURE = ("clay", "silt", "sand")


def fraction_of(target: str) -> str | None:
    """The texture fraction that a target's name stands for, if any."""
    words = re.split(r"[^a-z]+", target.lower())
    return next((fraction for fraction in TEXTURE if fraction in words), None)


def calibrate(trainer: Trainer, predictor: Predictor, kinds: Collection[str]) -> Predictor:
    """Give the predictor intervals for these kinds of scan, dry or moist, where possible."""
    cross_validated = cache(lambda: trainer.cross_validated(predictor))
    posterior = hasattr(predictor.model, "predict_interval")
    widths = {}
    for kind in kinds:
        if kind == trainer.trained_on:
            if not posterior:
                widths[kind] = like_library(trainer.transform, *cross_validated())
        elif kind == MOIST and trainer.pairs is not None:
            holdout = Holdout(trainer, predictor.model.most_held_out)
            labelled = labelled_soils(holdout.soils, holdout.observed) >= LEAST_SOILS
            held = holdout.predict(predictor, predictor.model.settled(), dry=not labelled)
            widths[kind] = like_moist(trainer.transform, held, cross_validated)
        elif kind == MOIST:
            log.warning(
                f"Intervals for moist scans are left empty: they need {LEAST_SOILS} or more "
                "calibration soils scanned dry and moist. The library's errors would be too small."
            )
        else:
            log.warning(
                "Intervals for dry scans are left empty: the model is trained on moist ones."
            )
    return replace(
        predictor,
        spreads=[bounded(trainer.target, trainer.y, trainer.transform, widths)],
        posterior_for=trainer.trained_on if posterior else None,
    )


def bounded(target: str, y: Array, transform: Transform, widths: dict[str, float]) -> Spread:
    """Intervals stop at 0 for a target that is never negative, and at 100 for texture."""
    percent = fraction_of(target) is not None and np.nanmax(y) <= 100
    return Spread(transform, 0.0 if np.nanmin(y) >= 0 else None, 100.0 if percent else None, widths)


def like_library(transform: Transform, observed: Array, predicted: Array) -> float:
    return _conformal(transform.forward(predicted) - transform.forward(observed), len(observed))


def like_moist(
    transform: Transform, held: HeldOut, cross_validated: Callable[[], tuple[Array, Array]]
) -> float:
    """From the moist scans' own errors if they have lab values. Otherwise from every sum of a
    library error and a shift between a soil's moist and dry prediction."""
    moist, dry = transform.forward(held.moist[:, 0]), transform.forward(held.dry[:, 0])
    known = ~np.isnan(held.observed)
    if (soils := labelled_soils(held.soils, held.observed)) >= LEAST_SOILS:
        return _conformal(moist[known] - transform.forward(held.observed[known]), soils)
    observed, predicted = map(transform.forward, cross_validated())
    errors = predicted - observed
    sums = np.add.outer(errors[spread(errors, MOST_ERRORS)], moist - dry)
    return _conformal(sums, len(set(held.soils)))


def _conformal(errors: Array, soils: int) -> float:
    """The quantile that a new soil stays within at the stated level, given this many soils."""
    level = min(1.0, np.ceil(LEVEL * (soils + 1)) / soils)
    return float(np.quantile(np.abs(errors), level, method="inverted_cdf"))
