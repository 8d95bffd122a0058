"""Moist scans matched with the dry scans of the same soils."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array, evenly
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.soils import SoilScans


@dataclass(frozen=True)
class Pairs:
    """`dry` holds, for each moist scan, the mean dry scan of its soil."""

    moist: SoilScans
    dry: Array

    @classmethod
    def of(cls, scans: SoilScans) -> Self:
        """Pair by soil. Moist scans with no dry partner are named and left out."""
        dry, moist = scans.take(scans.in_condition(DRY)), scans.take(scans.in_condition(MOIST))
        means = pd.DataFrame(dry.values).groupby(dry.soil).mean()
        partner = means.index.get_indexer(moist.soil)
        if not np.any(partner >= 0):
            raise InputError(
                f"{scans.origin}: no soil is scanned both dry and moist ({len(dry)} dry scans, "
                f"{len(moist)} others). Give a soil's scans one sample_id, and mark the dry ones "
                "'dry' in a condition column."
            )
        if orphans := sorted(set(moist.ids[partner < 0])):
            log.warning(f"{scans.origin}: no dry partner, so left out: {some(orphans, 10)}.")
        return cls(moist.take(partner >= 0), means.to_numpy()[partner[partner >= 0]])

    @staticmethod
    def exist_in(scans: SoilScans) -> bool:
        dry = scans.in_condition(DRY)
        return bool(np.isin(scans.soil[~dry], scans.soil[dry]).any())

    def take(self, rows: Array) -> Self:
        return type(self)(self.moist.take(rows), self.dry[rows])

    def dry_scans(self) -> SoilScans:
        """The dry partners, each with the columns of its moist scan."""
        return replace(self.moist, meta=self.moist.meta.assign(condition=DRY), values=self.dry)

    def evenly(self, most: int) -> Array:
        """At most this many rows, evenly over the soils, whatever the order of the file."""
        return evenly(np.argsort(np.lexsort((self.moist.values[:, 0], self.moist.soil))), most)
