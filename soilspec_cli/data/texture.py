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
    """Clay, silt and sand, if each is a target once and the lab's values sum to 100."""
    columns = [index for index, target in enumerate(targets) if fraction_of(target)]
    if sorted(str(fraction_of(targets[index])) for index in columns) != sorted(FRACTIONS):
        return []
    gaps = Y[:, columns].sum(axis=1) - 100
    gaps = gaps[~np.isnan(gaps)]
    closed = len(gaps) and abs(np.median(gaps)) <= 0.5 and np.mean(np.abs(gaps) <= 2) >= 0.9
    return columns if closed else []
