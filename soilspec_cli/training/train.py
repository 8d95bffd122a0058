"""From a problem to its predictor. Every command and every model comes this way."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.threads import sized_for
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.predictor.predictor import Predictor
from soilspec_cli.training.conformal import with_intervals
from soilspec_cli.training.held_out import Judged
from soilspec_cli.training.problem import Problem
from soilspec_cli.training.search import Found, search
from soilspec_cli.training.site_weight import with_best_site_weight


@dataclass(frozen=True)
class Trained:
    """`honest` predicts the validation scans that have lab values, as if those had had no say.
    `methods` holds sentences on what was done, by stage."""

    predictor: Predictor
    honest: Array | None
    curves: list[Curve]
    methods: dict[str, list[str]]
    judged: dict[tuple[str, str], Judged]  # held-out training soils, by target and kind of scan


def train(problem: Problem, kinds: Collection[str], fold: Datasets) -> Trained:
    """Search, fit, and calibrate intervals for these kinds of scan, dry or moist."""
    validation, recipe = None, problem.recipe
    if recipe.tune_on == "validation":  # the only way in for validation lab values
        tested = fold.tested(recipe.test_on, problem.targets)
        validation = tested.take(~np.isnan(tested.lab[problem.targets[0]]))
    with sized_for(problem.scans.values):
        problem, on_weight = with_best_site_weight(problem)
        found = search(problem, validation)
        found = replace(found, curves=[*found.curves, *on_weight])
        calibrated = with_intervals(problem, found.chosen, kinds)
    own = found.chosen.model.tuning_curve()
    return Trained(
        calibrated.predictor,
        found.honest,
        [own, *found.curves] if own else found.curves,
        _methods(problem, found) | {"intervals": calibrated.sentences},
        calibrated.judged,
    )


def _methods(problem: Problem, found: Found) -> dict[str, list[str]]:
    recipe, correction = problem.recipe, found.chosen.correction
    stages: dict[str, list[str]] = {"moisture": [], "model": [found.chosen.model.methods()]}
    if correction:
        stages["moisture"].append(
            f"Moisture was corrected by {correction.methods()}, learnt from the "
            f"'{recipe.source}' soils scanned dry and moist."
        )
    if spiking := recipe.spiking:
        stages["moisture"].append(
            f"Moist '{spiking.source}' scans joined the library with weight {spiking.weight:g}."
        )
    if problem.from_site.any() and not problem.from_site.all():
        stages["model"].append("The site's analysed soils joined the library.")
    if accounts := [
        f"{target} ({account})"
        for index, target in enumerate(problem.targets)
        if (account := found.chosen.model.account(index))
    ]:
        stages["model"].append(f"Its weights were, for {', '.join(accounts)}.")
    on_test_set = recipe.tune_on == "validation"
    judge = "the validation soils, as in [2]" if on_test_set else "held-out training soils"
    stages["search"] = [f"{curve.setting} were chosen on {judge}." for curve in found.curves]
    return stages
