"""The array type, and array helpers that several models share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def squared_distances(a: Array, b: Array) -> Array:
    """Between every row of `a` and of `b`, as one matrix product. Centre the rows first."""
    left = np.column_stack([a, np.vecdot(a, a), np.ones(len(a))])
    squares: Array = left @ np.column_stack([-2 * b, np.ones(len(b)), np.vecdot(b, b)]).T
    return np.asarray(np.abs(squares, out=squares))  # rounding can take a 0 below itself
