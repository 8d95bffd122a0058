"""Averaging the replicate scans of a soil."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import some
from soilspec_cli.common.notes import log
from soilspec_cli.data.scans import Scans


def average_replicates(scans: Scans) -> Scans:
    """One scan per sample and condition, in order of first appearance."""
    groups = scans.meta.groupby(["sample_id", "condition"], sort=False).ngroup().to_numpy()
    meta, disputed = agreed_values(scans.meta.drop(columns=scans.column("replicate") or []), groups)
    if disputed:
        log.warning(
            "%s: replicates differ in %s, which is left empty where they do.",
            *(scans.origin, some(disputed)),
        )
    ids = {name: meta["sample_id"][rows].tolist() for name, rows in disputed.items()}
    weights = sparse.csr_array((np.ones(len(scans)), (groups, np.arange(len(scans)))))
    return replace(scans, meta=meta, values=weighted_means(weights, scans.values), disputed=ids)


def weighted_means(weights: sparse.csr_array, values: Array) -> Array:
    """The mean for each row of weights. A band missing from a scan is missing from its means."""
    means: Array = (weights @ values) / weights.sum(axis=1)[:, np.newaxis]
    return means


def agreed_values(meta: pd.DataFrame, groups: Array) -> tuple[pd.DataFrame, dict[str, Array]]:
    """Each group's value in each column, empty where its rows differ; and masks of those."""
    given = meta.mask(meta == "")
    grouped = given.groupby(groups)
    differ = grouped.nunique() > 1
    for name in meta.columns[differ.any()]:  # 1.5 and 1.50 are one value
        numbers = pd.to_numeric(given[name].astype(object), errors="coerce")
        if numbers.count() == given[name].count():
            differ[name] = numbers.groupby(groups).nunique() > 1
    agreed = grouped.first().mask(differ).fillna("").reset_index(drop=True)
    return agreed, {name: rows.to_numpy() for name, rows in differ.items() if rows.any()}
