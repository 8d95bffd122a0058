"""The array type, and helpers for arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def squared_distances(a: Array, b: Array) -> Array:
    """Between every row of `a` and of `b`, as one matrix product. Centre the rows first."""
    left = np.column_stack([a, np.vecdot(a, a), np.ones(len(a))])
    squares: Array = left @ np.column_stack([-2 * b, np.ones(len(b)), np.vecdot(b, b)]).T
    return np.asarray(np.abs(squares, out=squares))  # rounding can take a 0 below itself


def codes(labels: Array) -> Array:
    """Labels as 0, 1, 2, ... in sorted order."""
    labels = np.asarray(labels)
    sortable = labels.astype(str) if labels.dtype == object else labels
    return np.unique(sortable, return_inverse=True)[1]


def evenly(order: Array, most: int) -> Array:
    """At most `most` rows, evenly spaced along the ranking by `order`."""
    ranked = np.argsort(order, kind="stable")
    if len(ranked) <= most:
        return ranked
    picked: Array = ranked[((np.arange(most) + 0.5) * len(ranked) / most).astype(int)]
    return picked


def binned(X: Array, most: int = 256) -> Array:
    """With neighbouring columns added up, where there are more than `most`."""
    width = -(-X.shape[1] // most)
    return X if width == 1 else np.add.reduceat(X, np.arange(0, X.shape[1], width), axis=1)


def columns_by_gaps(Y: Array) -> list[tuple[Array, list[int]]]:
    """The columns that have values in the same rows, each with a mask of those rows."""
    known = ~np.isnan(Y)
    alike: dict[bytes, list[int]] = {}
    for column in range(Y.shape[1]):
        alike.setdefault(known[:, column].tobytes(), []).append(column)
    return [(known[:, columns[0]], columns) for columns in alike.values()]


def robust_sd(values: Array) -> Array:
    """Of each column, from the median absolute deviation."""
    return np.asarray(1.4826 * np.median(np.abs(values - np.median(values, axis=0)), axis=0))
