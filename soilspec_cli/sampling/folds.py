"""Cross-validation folds that keep a soil whole and ignore the order of rows."""

import numpy as np

from soilspec_cli.common.arrays import Array


def codes(groups: Array) -> Array:
    """Group labels as 0, 1, 2, ... in sorted order."""
    labels = np.asarray(groups)
    return np.unique(labels.astype(str) if labels.dtype == object else labels, return_inverse=True)[
        1
    ]


def row_groups(X: Array, y: Array, groups: Array | None) -> Array:
    """Group codes; with no groups each row is its own, numbered by content, not by position."""
    if groups is not None:
        return codes(groups)
    return np.argsort(np.lexsort((X[:, -1], X[:, 0], y)))


def deal(groups: Array, folds: int, seed: int) -> Array:
    """Each row's fold: the groups are shuffled, then dealt out like cards."""
    group = codes(groups)
    fold: Array = (np.random.default_rng(seed).permutation(group.max() + 1) % folds)[group]
    return fold


def spread(order: Array, most: int) -> Array:
    """At most `most` rows, evenly spaced along the ranking by `order`."""
    ranked = np.argsort(order, kind="stable")
    if len(ranked) <= most:
        return ranked
    picked: Array = ranked[((np.arange(most) + 0.5) * len(ranked) / most).astype(int)]
    return picked
