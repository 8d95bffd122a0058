"""Choosing EPO's dimensions, and the Lasso's components with them."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import clone

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.notes import collecting
from soilspec_cli.correction.base import Correction
from soilspec_cli.data.scans import DRY, Scans
from soilspec_cli.experiment.columns import covariate_table
from soilspec_cli.experiment.holdout import Holdout
from soilspec_cli.experiment.metrics import rmse
from soilspec_cli.experiment.predictor import Predictor, corrected
from soilspec_cli.experiment.store import fingerprint
from soilspec_cli.experiment.trainer import Trainer
from soilspec_cli.models.base import Model
from soilspec_cli.models.lasso.estimator import BayesianLasso
from soilspec_cli.models.moist_error import HeldOut, moist_errors
from soilspec_cli.models.pls import PLS

# Work that runs have in common: those that differ only in what they test on, or in covariates.
Shared: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Tuned:
    """`honest` saw no validation lab values; it is `chosen` unless the run tunes on them.

    `errors` holds the RMSE that decided, by EPO dimensions (rows) and Lasso components (columns).
    """

    chosen: Predictor
    honest: Predictor
    errors: pd.DataFrame = field(default_factory=pd.DataFrame)


def tune(trainer: Trainer, validation: tuple[Scans, Array] | None, shared: Shared) -> Tuned:
    """`validation` holds scans and their lab values, only where the run tunes on them."""
    corrections, model = trainer.corrections(), trainer.model()
    if isinstance(model, BayesianLasso) and model.components != "bands":
        return _tune_lasso(trainer, corrections, model, validation, shared)
    if corrections == [None]:
        key = _key(trainer, "test_on")
        shared[key] = shared.get(key) or trainer.fit(None, model)
        return Tuned(shared[key], shared[key])
    if len(corrections) == 1:
        only = trainer.fit(corrections[0], model)
        return Tuned(only, only)
    # As in the Veris paper, the model tunes itself on the library for each number of dimensions.
    fits = [trainer.fit(correction, trainer.model()) for correction in corrections]
    errors, holdout = [], _holdout(trainer, model)
    for fitted in fits:
        observed, predicted = trainer.cross_validated(fitted)
        held = holdout.predict(fitted, fitted.model.settled()) if holdout else None
        errors.append(_expected_rmse(observed, predicted[:, None], held))
    honest = fits[int(np.argmin(errors))]
    if validation:
        errors = [rmse(validation[1], fitted.predict(validation[0]).T) for fitted in fits]
    return Tuned(fits[int(np.argmin(errors))], honest, _table(errors, corrections, [0]))


def _expected_rmse(observed: Array, predicted: Array, held: HeldOut | None) -> Array:
    return np.asarray(np.linalg.norm(moist_errors(observed, predicted, held), axis=0))


def _holdout(trainer: Trainer, model: Model) -> Holdout | None:
    """Only where a dry model is to meet moist scans, and calibration soils can show the effect."""
    shifts = trainer.run.train_on == DRY != trainer.run.test_on and trainer.pairs is not None
    return Holdout(trainer, model.most_held_out) if shifts else None


def _tune_lasso(
    trainer: Trainer,
    corrections: list[Correction | None],
    lasso: BayesianLasso,
    validation: tuple[Scans, Array] | None,
    shared: Shared,
) -> Tuned:
    stand_in = lasso.stand_in(trainer.groups.max() + 1)
    if len(corrections) == 1 and len(stand_in.get_params()["components"]) == 1:
        only = trainer.fit(corrections[0], lasso)
        return Tuned(only, only)
    key = _key(trainer, "model", repr(sorted(stand_in.get_params().items())))
    if key not in shared:
        shared[key] = _judge_paths(trainer, corrections, stand_in)
    counts, errors = shared[key]

    def best(errors: Array) -> Predictor:
        row, column = np.unravel_index(np.argmin(errors), errors.shape)
        return trainer.fit(corrections[row], trainer.model().set_params(components=counts[column]))

    if validation is None:
        chosen = best(errors)
        return Tuned(chosen, chosen, _table(errors, corrections, counts))
    with collecting():
        honest = best(errors)
    train, test = trainer.scans, validation[0]
    problems = [(corrected(c, train), corrected(c, test)) for c in corrections]
    tables = covariate_table(train, trainer.covariates), covariate_table(test, trainer.covariates)
    found = lasso.search(problems, trainer.y, counts, tables)
    errors = rmse(validation[1], found)
    return Tuned(best(errors), honest, _table(errors, corrections, counts))


def _judge_paths(
    trainer: Trainer, corrections: list[Correction | None], pls: PLS
) -> tuple[list[int], Array]:
    """The component counts that every correction supports, and the expected RMSE of each pair."""
    fits = [trainer.fit(correction, clone(pls)) for correction in corrections]
    counts = list(min((fitted.model.candidates_ for fitted in fits), key=max))

    def path(fitted: Predictor, scans: Scans) -> Array:
        linear = fitted.model.fit_.path(corrected(fitted.correction, scans), counts[-1])
        return trainer.transform.inverse(linear[:, counts])

    errors, holdout = [], _holdout(trainer, pls)
    for fitted in fits:
        X = corrected(fitted.correction, trainer.scans)
        predicted = fitted.model.held_out_path(X, trainer.y, trainer.groups)[:, counts]
        longest = fitted.model.settled().set_params(components=counts[-1])
        held = holdout.predict(fitted, longest, path) if holdout else None
        errors.append(_expected_rmse(trainer.y, predicted, held))
    return counts, np.array(errors)


def _key(trainer: Trainer, irrelevant: str, relevant: str = "") -> str:
    settings = trainer.run.model_dump(exclude={"name", "published", irrelevant})
    return fingerprint(trainer.data.key, trainer.target, settings, relevant)


def _table(errors: object, corrections: list[Correction | None], counts: list[int]) -> pd.DataFrame:
    dimensions = [getattr(correction, "dimensions_", 0) for correction in corrections]
    return pd.DataFrame(np.asarray(errors), index=dimensions, columns=counts)
