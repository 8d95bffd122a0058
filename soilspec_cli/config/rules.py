"""Rules that span several keys of a run: no option may be silently ignored."""

from collections.abc import Iterator

from soilspec_cli.common.errors import suggest
from soilspec_cli.config.schema import Run
from soilspec_cli.data.conditions import DRY
from soilspec_cli.models.registry import MODELS

Problem = tuple[tuple[str | int, ...], str]


def problems(run: Run) -> Iterator[Problem]:
    """Each broken rule, with the keys that lead to it."""
    sets, model, takes = run.datasets.calibration, run.model, MODELS[run.model.type].takes
    for key in ("correction", "model", "spiking"):
        user = getattr(run, key)
        if user and user.source is not None and user.source not in sets:
            hint = suggest(user.source, sets) if sets else "Add it there."
            yield (key, "source"), f"'{user.source}' is not under datasets.calibration. {hint}"
    if len({target.lower() for target in run.targets}) < len(run.targets):
        yield ("targets",), "a target is named twice. Keep one."
    for target in model.transform if isinstance(model.transform, dict) else ():
        if target not in run.targets:
            yield ("model", "transform", target), f"not a target. {suggest(target, run.targets)}"
    for target in run.bounds if isinstance(run.bounds, dict) else ():
        if target not in run.targets:
            yield ("bounds", target), f"not a target. {suggest(target, run.targets)}"
    for name in model.covariates:
        if name.lower() in map(str.lower, run.targets):
            yield ("model", "covariates"), f"'{name}' is a target, so it is unknown. Remove it."
    for name in set(model.categorical) - set(model.covariates):
        yield ("model", "categorical"), f"'{name}' is not among the covariates. Add it there."
    if takes.pairs:
        for key, default in _FIXED_WITH_PAIRS.items():
            if getattr(run, key) != default:
                yield (key,), f"does not apply to {model.type}, which decides that. Remove it."
    if run.spiking and not run.calibration_lab_values:
        yield ("spiking",), "needs calibration_lab_values. Remove one of the two."
    if run.spiking and run.spiking.weight != 1 and not takes.weights:
        yield ("spiking", "weight"), f"{model.type} takes no weights. Remove it, or use pls."
    if run.split and run.datasets.independent_ids:
        yield ("split",), "a split follows ids across files. Remove it, or independent_ids."
    if run.split and run.split.calibration and not sets:
        yield ("split", "calibration"), "there is no datasets.calibration to draw from. Remove it."


# A model that learns from the pairs itself leaves these nothing to do.
_FIXED_WITH_PAIRS = {"correction": None, "spiking": None, "tune_on": "calibration", "train_on": DRY}
