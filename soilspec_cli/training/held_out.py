"""Predicting training soils with fits that have not seen them."""

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.notes import collecting
from soilspec_cli.data.pairs import Pairs
from soilspec_cli.models.moist_error import HeldOut
from soilspec_cli.predictor.predictor import Predictor
from soilspec_cli.sampling.holdout import hold_out
from soilspec_cli.training.problem import Problem


def on_library(problem: Problem, predictor: Predictor) -> list[tuple[Array, Array]]:
    """For each target: lab values, and held-out predictions with a column for each candidate."""
    given = problem.arguments(predictor.correction, predictor.model)
    with collecting():  # the full fit has already said what there is to say
        rows, predicted = predictor.model.held_out(given.pop("X"), given.pop("y"), **given)
    by_target = np.hsplit(predicted.reshape(len(rows), -1), len(problem.targets))
    return [
        (observed[~np.isnan(observed)], columns[~np.isnan(observed)])
        for observed, columns in zip(problem.Y[rows].T, by_target, strict=True)
    ]


def on_pairs(problem: Problem, predictor: Predictor, dry_too: bool = True) -> list[HeldOut]:
    """For each target: the moist calibration scans and, if wanted, their dry partners."""
    assert problem.pairs is not None
    pairs, own = problem.pairs, predictor.model.held_out_pairs()
    if own is None:
        judged = pairs.evenly(predictor.model.most_held_out)
        pairs, own = pairs.take(judged), _by_refitting(problem, predictor, pairs, judged, dry_too)
    moist, dry = (np.hsplit(side, len(problem.targets)) for side in own)
    return [
        HeldOut(pairs.moist.soil, pairs.moist.lab[target], *sides)
        for target, *sides in zip(problem.targets, moist, dry, strict=True)
    ]


def _by_refitting(
    problem: Problem, fitted: Predictor, pairs: Pairs, judged: Array, dry_too: bool
) -> tuple[Array, Array]:
    groups = problem.groups_of(problem.scans), problem.groups_of(pairs.moist)
    places, moist, dry = [], [], []
    for kept in hold_out(*groups, problem.recipe.seed, whole_library=False):
        if not len(held := np.flatnonzero(~kept.pairs[judged])):
            continue
        predictor = fitted
        if fitted.correction or fitted.model.takes.pairs or not kept.library.all():
            with collecting():
                correction = fitted.correction and problem.correction(kept).set_like(
                    fitted.correction
                )
                predictor = problem.fit(correction, fitted.model.settled(), kept)
        unseen = pairs.take(judged[held])
        places.append(held)
        moist.append(predictor.predict(unseen.moist))
        dry.append(predictor.predict(unseen.dry_scans()) if dry_too else np.nan * moist[-1])
    order = np.argsort(np.concatenate(places))
    return np.concatenate(moist)[order], np.concatenate(dry)[order]
