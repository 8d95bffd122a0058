"""A soil's lab value, from the rows and files that state it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array, evenly, squared_distances
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.data.conditions import DRY
from soilspec_cli.data.scans import Scans

OTHER_UNIT = 5  # medians so many times apart; the units in use are 10 or more apart
FEWEST_VALUES = 3


def settle(
    parts: Sequence[Scans], typed: Sequence[Array], soils: Sequence[Array], target: str
) -> Array:
    """A value typed on any row of a soil, in any file, serves all its scans. `typed` and `soils`
    hold each part's values and soil numbers; the result is for all the parts' scans in turn."""
    _refuse_other_units(parts, typed, target)
    for part, values, soil in zip(parts, typed, soils, strict=True):
        _refuse_disagreement(part, values, soil, target)
    values, soil = pd.Series(np.concatenate(typed)), np.concatenate(soils)
    trusted = np.repeat(["ids" in part.trust for part in parts], [len(part) for part in parts])
    rounding = np.concatenate([_rounding(own) for own in typed])
    checked = values.mask(trusted)
    lowest, highest = (
        (checked + rounding).groupby(soil).min(),
        (checked - rounding).groupby(soil).max(),
    )
    if len(clashing := lowest.index[highest > lowest]):
        stated = [
            f"{own[rows][0]:g} in {part.origin}"
            for part, own, numbers in zip(parts, typed, soils, strict=True)
            if (rows := (numbers == clashing[0]) & ~np.isnan(own)).any()
        ]
        ids = np.concatenate([part.ids for part in parts])[np.isin(soil, clashing)]
        raise InputError(
            f"'{target}' differs between files for {some(dict.fromkeys(ids))}, as "
            f"{' and '.join(stated)}. Correct it or, if the files number their samples "
            "independently, set `independent_ids: true` under datasets."
        )
    return np.asarray(values.fillna(values.groupby(soil).transform("median")))


def _rounding(values: Array) -> Array:
    """Half of each value's last decimal place. Among others with decimals, 2 is 2.0."""
    places = np.sum([np.abs(values - values.round(n)) > 1e-9 for n in range(6)], axis=0)
    return np.asarray(0.501 * 10.0 ** -np.maximum(places, places.any()))


def _refuse_disagreement(part: Scans, values: Array, soil: Array, target: str) -> None:
    by_soil = pd.Series(values).groupby(soil)
    differing = (
        by_soil.transform("max") - by_soil.transform("min") > 1e-9 * np.abs(values)
    ).to_numpy()
    stated = "" if np.isnan(values).all() and not part.disputed else part.column(target) or ""
    ids = [*dict.fromkeys(part.ids[differing]), *part.disputed.get(stated, [])]
    if ids and "ids" not in part.trust:
        mangled = (
            " A spreadsheet has rounded these ids: export them as text." if "E+" in ids[0] else ""
        )
        raise InputError(
            f"{part.origin}: '{target}' has different values under one id, for {some(ids)}."
            f"{mangled} Give each soil its own id, and one value. If the value belongs to the scan "
            "and not to the soil, as moisture does, set `trust: ids`."
        )


def _refuse_other_units(parts: Sequence[Scans], typed: Sequence[Array], target: str) -> None:
    """Each part against the first that has values. Peat is not in another unit than loam, so the
    library soils that a part's scans look like must disagree with it too."""
    sizes = [np.where(values == 0, np.nan, np.abs(values)) for values in typed]
    stated = [
        (p, own) for p, own in zip(parts, sizes, strict=True) if np.sum(own > 0) >= FEWEST_VALUES
    ]
    for part, own in stated[1:]:
        first, reference = stated[0]
        ours, theirs = np.nanmedian(own), np.nanmedian(reference)
        if (
            "lab_units" in (*part.trust, *first.trust)
            or 1 / OTHER_UNIT < ours / theirs < OTHER_UNIT
        ):
            continue
        if (dry := part.in_condition(DRY) & (own > 0)).any() and _plausible(
            first, reference, part.values[dry], ours
        ):
            continue
        factor = 10 ** np.round(np.log10(theirs / ours))
        raise InputError(
            f"'{target}' seems to be in two units: its median is {theirs:.3g} in {first.origin}, "
            f"and {ours:.3g} in {part.origin}. Give the second `factor: {{{target}: {factor:g}}}` "
            "or, if those soils do differ so much, `trust: lab_units`."
        )


def _plausible(library: Scans, values: Array, new: Array, median: float) -> bool:
    known = np.flatnonzero(values > 0)
    known, new = known[evenly(values[known], 5_000)], new[evenly(new[:, 0], 100)]
    centre = new.mean(axis=0)
    nearest = squared_distances(new - centre, library.values[known] - centre).argmin(axis=1)
    return bool(1 / 3 < median / np.median(values[known[nearest]]) < 3)
