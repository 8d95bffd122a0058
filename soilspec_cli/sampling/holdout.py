"""Holding out calibration soils, to see what moisture does to soils that a fit has not met."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from soilspec_cli.common.arrays import Array, codes
from soilspec_cli.sampling.folds import deal

FOLDS = 5
NEVER = -1


class Kept(NamedTuple):
    """Masks of the library scans and of the pairs that one fold trains on."""

    library: Array
    pairs: Array


def hold_out(library: Array, pairs: Array, seed: int, whole_library: bool) -> Iterator[Kept]:
    """Folds of the pairs, given each scan's group. A group that is held out leaves the library too.

    With `whole_library`, its other groups are dealt into the same folds.
    """
    groups = codes(np.concatenate([library, pairs]))
    paired = np.isin(groups, groups[len(library) :])
    fold = np.full(len(groups), NEVER)
    for dealt in (paired, ~paired) if whole_library else (paired,):
        if dealt.any():
            fold[dealt] = deal(groups[dealt], FOLDS, seed)
    for index in np.unique(fold[fold != NEVER]):
        yield Kept(*np.split(fold != index, [len(library)]))
