"""Rules that span several keys of a run: no option may be silently ignored."""

from collections.abc import Iterator

from soilspec_cli.common.errors import suggest
from soilspec_cli.config.schema import Run
from soilspec_cli.config.split import Split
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
        for key, default in (_FIXED_WITH_PAIRS | ({"train_on": DRY} if sets else {})).items():
            if getattr(run, key) != default:
                yield (key,), f"does not apply to {model.type}, which decides that. Remove it."
    if run.spiking and not run.calibration_lab_values:
        yield ("spiking",), "needs calibration_lab_values. Remove one of the two."
    if run.spiking and run.spiking.weight != 1 and not takes.weights:
        yield ("spiking", "weight"), f"{model.type} takes no weights. Remove it, or use pls."
    if run.datasets.site and run.tune_on == "validation":
        yield ("tune_on",), "does not apply with a site, whose own soils tune. Remove it."
    if run.split:
        yield from _of_split(run, run.split)


def _of_split(run: Run, split: Split) -> Iterator[Problem]:
    files = run.datasets
    if files.independent_ids and (files.validation or files.calibration):
        yield ("split",), "a split follows ids across files. Remove it, or independent_ids."
    if split.calibration and not files.calibration:
        yield ("split", "calibration"), "there is no datasets.calibration to draw from. Remove it."
    if split.calibration and not split.validation:
        yield ("split", "calibration"), "goes with split.validation. Add that, or remove this."
    if split.folds and split.validation:
        yield ("split", "folds"), "give either folds or validation."
    at_random = split.validation or isinstance(run.folds, int)
    if split.repeats > 1 and not at_random and not (split.site and split.select == "random"):
        yield ("split", "repeats"), "this split is the same every time. Remove repeats."
    if split.site and not files.site:
        yield ("split", "site"), "there is no datasets.site to choose from. Remove it."
    if split.select != "auto" and not split.site:
        yield (
            ("split", "select"),
            "says how split.site chooses its soils. Add that, or remove this.",
        )


# A model that learns from the pairs itself leaves these nothing to do.
_FIXED_WITH_PAIRS = {"correction": None, "spiking": None, "tune_on": "calibration"}
