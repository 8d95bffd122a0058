"""Settling, once, which scans are one soil, which soils stay together, and their lab values."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from soilspec_cli.common.arrays import Array, codes
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans


@dataclass(frozen=True)
class Delivery:
    """Scans that were read together. Equal ids are one soil where the `numbering` is the same."""

    scans: Scans
    numbering: str = ""
    use_lab_values: bool = True


def identify(
    deliveries: Sequence[Delivery], targets: Sequence[str], by: str = "sample_id"
) -> list[SoilScans]:
    """Each delivery's scans with their soils. Numbers follow the order of the ids, not of rows."""
    parts = [delivery.scans for delivery in deliveries]
    sizes = [len(part) for part in parts]
    numbering = np.repeat(codes(np.array([delivery.numbering for delivery in deliveries])), sizes)
    soil = codes(codes(np.concatenate([part.ids for part in parts])) * len(parts) + numbering)
    group = soil if by == "sample_id" else _groups(parts, soil, by)
    lab = {target: _lab_values(deliveries, soil, target) for target in targets}
    ends = np.cumsum(sizes)
    return [
        SoilScans(
            **{field.name: getattr(part, field.name) for field in fields(Scans)},
            soil=soil[rows],
            group=group[rows],
            lab={target: values[rows] for target, values in lab.items()},
        )
        for part, rows in zip(parts, map(slice, ends - sizes, ends), strict=True)
    ]


def _lab_values(deliveries: Sequence[Delivery], soil: Array, target: str) -> Array:
    """A value typed on any row of a soil, in any file, serves all its scans."""
    typed = np.concatenate(
        [
            delivery.scans.numbers(target)
            if delivery.use_lab_values and delivery.scans.column(target)
            else np.full(len(delivery.scans), np.nan)
            for delivery in deliveries
        ]
    )
    return np.asarray(pd.Series(typed).groupby(soil).transform("median"))


def _groups(parts: Sequence[Scans], soil: Array, by: str) -> Array:
    """Soils that share a label stay together; a soil with two labels joins their groups."""
    labels = np.concatenate([p.labels(by) if p.column(by) else np.full(len(p), "") for p in parts])
    given = labels != ""
    unlabelled = ~np.isin(soil, soil[given])
    ends = np.cumsum([len(part) for part in parts])
    for part, empty in zip(parts, np.split(unlabelled, ends[:-1]), strict=True):
        if empty.any():
            part.require(by)
            raise InputError(
                f"{part.origin}: split.by is '{by}', which is empty for "
                f"{some(dict.fromkeys(part.ids[empty]))}. Fill it in."
            )
    label = codes(labels[given])
    first_soil = label.max() + 1  # labels come first, so that groups are numbered in their order
    size = first_soil + soil.max() + 1
    links = sparse.coo_array(
        (np.ones(len(label)), (label, first_soil + soil[given])), shape=(size, size)
    )
    return np.asarray(connected_components(links, directed=False)[1][first_soil + soil])
