"""Settling the columns that are not bands: conditions, declared codes and factors."""

import difflib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, blaming, some
from soilspec_cli.data import cells, conditions
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.file_scans import FileScans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.tables.columns import NAMES


def settle_conditions(block: FileScans, options: ReadOptions) -> None:
    if "condition" in block.meta:
        typed = pd.Series(block.meta["condition"], dtype=cells.TEXT)
        block.meta["condition"] = settled_column(
            typed, block.meta["sample_id"], block.file, options
        )


def settled_column(typed: pd.Series, ids: Any, place: object, options: ReadOptions) -> pd.Series:
    changed = {}
    for label in typed.unique():
        try:
            if (meaning := conditions.settled(label, options.conditions)) != label:
                changed[label] = meaning
        except InputError as error:
            names = some(np.array(ids)[(typed == label).to_numpy(bool)], 3)
            raise InputError(f"{place}, {names}: {error}") from None
    return typed.replace(changed) if changed else typed


def with_default_condition(scans: Scans, options: ReadOptions) -> Scans:
    if options.condition is None:
        _refuse_unnamed_conditions(scans)
        return scans
    with blaming("condition"):
        return scans.defaulting_to(conditions.settled(options.condition, options.conditions))


def _refuse_unnamed_conditions(scans: Scans) -> None:
    """A column that says which scans are dry, under a header that we do not know."""
    if not scans.in_condition("").all():
        return
    for header in scans.meta.columns.difference(NAMES):
        labels = scans.meta[header][:2000]
        distinct = labels.unique()
        if len(distinct) > 20 or not any(conditions.is_dry(str(label)) for label in distinct):
            continue
        misspelt = difflib.get_close_matches(cells.header_key(header), ["condition"], cutoff=0.6)
        if misspelt or (labels.groupby(scans.meta["sample_id"]).nunique() > 1).any():
            raise InputError(
                f"{scans.origin}: '{header}' holds {some(distinct)}, but there is no `condition`. "
                f"Rename it, or set `columns: {{condition: {header}}}`. If it means something "
                "else, give the dataset a `condition`."
            )


def without_declared_codes(scans: Scans, codes: list[str]) -> Scans:
    if not codes:
        return scans
    meta, numbers = scans.meta.copy(), pd.to_numeric(pd.Series(codes), errors="coerce").dropna()
    for header in meta.columns.difference(NAMES):
        as_number = pd.to_numeric(meta[header].astype(object), errors="coerce")
        meta[header] = meta[header].mask(meta[header].isin(codes) | as_number.isin(numbers), "")
    return replace(scans, meta=meta)


def with_factors(scans: Scans, factors: dict[str, float]) -> Scans:
    scaled = {
        str(scans.require(name).name): cells.as_text(
            pd.Series(scans.numbers(name) * factor).round(12)
        )
        for name, factor in factors.items()
    }
    return replace(scans, meta=scans.meta.assign(**scaled)) if scaled else scans
