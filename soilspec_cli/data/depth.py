"""Depth alignment: probe scans averaged over soil horizons, as in the Veris paper's section 2.3."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.data.replicates import agreed_values, weighted_means
from soilspec_cli.data.scans import Scans

FIRST_SCAN_CM = 4.0  # where the first scan began is not recorded; it stands for at most this
SLIVER_CM = 1e-9  # rounding, not soil


def align_to_horizons(probe: Scans, horizons: Scans) -> Scans:
    """One thickness-weighted spectrum per horizon and condition, in the horizon table's order."""
    top, bottom = _depths(horizons, "top_cm"), _depths(horizons, "bottom_cm")
    if len(wrong := np.flatnonzero(bottom <= top)):
        raise InputError(
            f"{horizons.origin}: horizon '{horizons.ids[wrong[0]]}' runs from {top[wrong[0]]:g} to "
            f"{bottom[wrong[0]]:g} cm. Make bottom_cm the greater, with depth counted downward."
        )
    profiles = probe.labels("profile")
    rows_of = pd.DataFrame({"profile": horizons.labels("profile")}).groupby("profile").indices
    pushes = pd.DataFrame({"profile": profiles, "condition": probe.labels("condition")})
    push_of = pushes.groupby(["profile", "condition"], sort=False).ngroup().to_numpy()
    starts, ends = _intervals(probe, push_of)
    links = []  # horizon, push, scan and the thickness that they share
    for push, scans in pushes.groupby(push_of).indices.items():
        rows = rows_of.get(profiles[scans[0]], np.empty(0, dtype=int))
        shared = np.minimum(bottom[rows, None], ends[scans]) - np.maximum(
            top[rows, None], starts[scans]
        )
        links += [
            (rows[h], push, scans[s], shared[h, s]) for h, s in np.argwhere(shared > SLIVER_CM)
        ]
    if not links:
        raise InputError(
            f"No scan of {probe.origin} (profiles {some(dict.fromkeys(profiles), 3)}) lies in a "
            f"horizon of {horizons.origin} (profiles {some(rows_of, 3)}). Check that the profiles "
            "are named alike and that depths are in cm."
        )
    *pair, scan, thickness = map(np.array, zip(*links, strict=True))
    pairs, result = np.unique(np.column_stack(pair), axis=0, return_inverse=True)
    horizon, push = pairs.T
    weights = sparse.csr_array((thickness, (result.ravel(), scan)), shape=(len(pairs), len(probe)))

    partly = weights.sum(axis=1) < (bottom - top)[horizon] - 1000 * SLIVER_CM
    _note(horizons, "horizons have no scan and are dropped", np.delete(horizons.ids, horizon))
    _note(horizons, "horizons are only partly covered by scans", horizons.ids[horizon[partly]])
    _note(probe, "profiles have no horizons", profiles[~np.isin(profiles, list(rows_of))])

    meta = horizons.take(horizon).meta.drop(columns="condition", errors="ignore")
    of_push, varying = agreed_values(probe.meta, push_of)  # such as the field's soil class
    for name in of_push.columns.difference([*varying, probe.column("depth_cm")], sort=False):
        if name == "condition" or not horizons.column(name):
            meta[name] = of_push[name].array[push]
    origin = f"{probe.origin} with {horizons.origin}"
    return replace(probe, meta=meta, values=weighted_means(weights, probe.values), origin=origin)


def _intervals(probe: Scans, push_of: Array) -> tuple[Array, Array]:
    """The depths between which each scan was taken: it starts where the one above ended."""
    ends = _depths(probe, "depth_cm")
    if ends.max() <= 0:
        raise InputError(f"{probe.origin}: no depth_cm is above 0. Count depth downward.")
    above = (
        pd.Series(ends).sort_values().groupby(pd.Series(push_of)).shift().sort_index().to_numpy()
    )
    if len(twice := np.flatnonzero(above == ends)):
        raise InputError(
            f"{probe.origin}: profile '{probe.labels('profile')[twice[0]]}' has two scans that end "
            f"at {ends[twice[0]]:g} cm. Keep one, or give each push of the probe its own condition."
        )
    starts = np.maximum(np.where(np.isnan(above), ends - FIRST_SCAN_CM, above), 0)
    # A scan with no values covers nothing, and the next one does not stretch over it.
    return np.where(np.isnan(probe.values).all(axis=1), ends, starts), ends


def _depths(table: Scans, column: str) -> Array:
    depths, profiles = table.numbers(column), table.labels("profile")
    for name, blank in ((column, np.isnan(depths)), ("profile", profiles == "")):
        if blank.any():
            raise InputError(
                f"{table.origin}: '{table.ids[blank][0]}' has no {name}. "
                "Fill it in, or delete the row."
            )
    return depths


def _note(table: Scans, what: str, names: Array) -> None:
    if distinct := list(dict.fromkeys(names)):
        log.warning("%s: %d %s: %s.", table.origin, len(distinct), what, some(distinct, 10))
