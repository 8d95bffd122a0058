"""Faults planted in a sound table of scans."""

import numpy as np

FAULTS = ["tenfold", "swap", "spike", "step", "copy"]
SIZE = 0.15  # of a spike or a step, as a share of the scan's mean level


def planted(table, targets, seed):
    """The table with each fault once, and the ids that each one touched."""
    random, table = np.random.default_rng(seed), table.copy()
    bands = table.columns.get_indexer(table.filter(regex=r"^(w[ln]_)?[0-9.]+$").columns)
    X, ids = table.iloc[:, bands].to_numpy(float, copy=True), table["sample_id"].to_numpy()
    wrong, one, other, spiked, stepped, copy, source = random.permutation(len(table))[:7]
    table.loc[wrong, random.choice(targets)] *= 10
    X[[one, other]] = X[[other, one]]
    at, start = random.integers(len(bands) // 10, len(bands) * 9 // 10, 2)
    X[spiked, at] += SIZE * X[spiked].mean()
    X[stepped, start:] += SIZE * X[stepped].mean()
    X[copy] = X[source]
    table.iloc[:, bands] = X
    rows = [[wrong], [one, other], [spiked], [stepped], [copy, source]]
    return table, {fault: set(ids[own]) for fault, own in zip(FAULTS, rows, strict=True)}
