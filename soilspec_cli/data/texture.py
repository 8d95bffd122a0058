"""Clay, silt and sand among the targets."""

import re
from collections.abc import Sequence

import numpy as np

from soilspec_cli.common.arrays import Array

FRACTIONS = ("clay", "silt", "sand")


def fraction_of(target: str) -> str | None:
    """The texture fraction that a target's name stands for, if any."""
    words = re.split(r"[^a-z]+", target.lower())
    return next((fraction for fraction in FRACTIONS if fraction in words), None)


def texture_columns(targets: Sequence[str], Y: Array) -> list[int]:
    """Clay, silt and sand, if each is a target once and they are percentages of one whole."""
    columns = [index for index, target in enumerate(targets) if fraction_of(target)]
    if sorted(str(fraction_of(targets[index])) for index in columns) != sorted(FRACTIONS):
        return []
    return columns if abs(np.nanmean(Y[:, columns], axis=0).sum() - 100) < 10 else []
