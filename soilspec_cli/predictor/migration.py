"""Model files of earlier formats, brought to today's."""

from typing import Any


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    model = document["chain"]
    model["kind"] = "fitted_model"
    _preprocessing(model["given"]["preprocessing"]["given"])
    for predictor in model["given"]["predictors"]:
        _predictor(predictor["given"])
    return {"format": 2, "model": model}


def _preprocessing(given: dict[str, Any]) -> None:
    given["steps"] = given.pop("recipe")
    unit = "reflectance"
    for name, settings in given["steps"]:
        if name == "absorbance":
            unit = name
        elif name == "continuum_removal":  # its form went by that step, whatever came between
            settings["mapping"]["unit"] = unit


def _predictor(given: dict[str, Any]) -> None:
    given["intervals"] = [spread | {"kind": "intervals"} for spread in given.pop("spreads")]
    if "texture" in (fitted := given["model"]["fitted"]):
        fitted["texture_"] = fitted.pop("texture")
