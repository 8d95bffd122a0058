"""Model files of earlier formats, brought to today's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.data.conditions import DRY, MOIST


@dataclass(frozen=True)
class Novelty:
    """What format 1 holds in place of a domain: principal components, with limits on a scan's
    squared residual from them and on its squared Mahalanobis distance within them."""

    mean: Array
    axes: Array
    variances: Array
    limits: Array

    def outside(self, X: Array) -> Array:
        centred = X - self.mean
        squares = (centred @ self.axes) ** 2
        measures = np.vecdot(centred, centred) - squares.sum(axis=1), squares @ (1 / self.variances)
        return np.asarray((np.column_stack(measures) > self.limits + 1e-10).any(axis=1))


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    model = document["chain"]
    model["kind"] = "fitted_model"
    _preprocessing(model["given"]["preprocessing"]["given"])
    novelty = model["given"].pop("novelty")  # it flags scans, and takes no interval away
    regions = {
        "calibrated": {"mapping": {}},
        "built_from": {"mapping": {DRY: novelty, MOIST: novelty}},
    }
    model["given"]["domains"] = {"kind": "domains", "given": regions}
    for predictor in model["given"]["predictors"]:
        _predictor(predictor["given"])
    return {"format": 2, "chain": model}


def _preprocessing(given: dict[str, Any]) -> None:
    given["steps"] = given.pop("recipe")
    unit = "reflectance"
    for name, settings in given["steps"]:
        if name == "absorbance":
            unit = name
        elif name == "savgol":
            settings["mapping"]["along"] = "nm"
        elif name == "continuum_removal":  # its form went by that step, whatever came between
            settings["mapping"]["unit"] = unit


def _predictor(given: dict[str, Any]) -> None:
    given["intervals"] = [_intervals(spread["given"]) for spread in given.pop("spreads")]
    if "texture" in (fitted := given["model"]["fitted"]):
        fitted["texture_"] = fitted.pop("texture")


def _intervals(spread: dict[str, Any]) -> dict[str, Any]:
    widths = {kind: [[0.0], [width]] for kind, width in spread["widths"]["mapping"].items()}
    possible = [spread["lowest"], spread["highest"]]
    given = {"transform": spread["transform"], "widths": {"mapping": widths}, "possible": possible}
    return {"kind": "intervals", "given": given}
