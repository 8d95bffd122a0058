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
    model["given"]["domains"] = _made("domains", **regions)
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
    if given["model"]["kind"] == "auto":
        _auto(given["model"]["fitted"])


def _auto(fitted: dict[str, Any]) -> None:
    """It averaged bands in equal bins, to 400 at most, and knew nothing of gaps."""
    width = -(-fitted["n_features_in_"] // 400)
    bins = fitted["n_features_in_"] // width
    edges = list(range(0, bins * width + 1, width))
    bands = _made("bands", edges=edges, runs=[bins], unit=fitted["unit"])
    for member in fitted["members_"]:
        words = member["given"]["view"].split()
        member["given"]["view"] = _made(
            "view", snv="snv" in words, derivative=int("slope" in words)
        )
    outputs = _made(
        "outputs",
        targets=fitted["outputs_"],
        transforms=fitted["transforms_"],
        means=fitted["means_"],
        bounds=fitted["bounds_"],
    )
    members, weights = fitted["members_"], fitted["weights_"]
    blend = _made("moist_blend", bands=bands, outputs=outputs, members=members, weights=weights)
    fitted |= {"bands_": bands, "blend_": blend, "texture_": fitted["texture"]}


def _made(kind: str, **given: Any) -> dict[str, Any]:
    return {"kind": kind, "given": given}


def _intervals(spread: dict[str, Any]) -> dict[str, Any]:
    widths = {kind: [[0.0], [width]] for kind, width in spread["widths"]["mapping"].items()}
    possible = [spread["lowest"], spread["highest"]]
    return _made(
        "intervals", transform=spread["transform"], widths={"mapping": widths}, possible=possible
    )
