"""Scans whose soils are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.data.scans import Scans


@dataclass(frozen=True, kw_only=True)
class SoilScans(Scans):
    """What `identify` has settled for each scan. Its numbers mean the same in every dataset.

    Attributes
    ----------
    soil : the number of the scan's soil
    group : the number of the soils that stay with it, on one side of every split and fold
    lab : for each target, the soil's lab value, or NaN
    """

    soil: Array
    group: Array
    lab: dict[str, Array]

    @property
    def soil_count(self) -> int:
        return len(np.unique(self.soil))

    def lab_values(self, targets: Sequence[str]) -> Array:
        """Of shape (scans, targets)."""
        return np.column_stack([self.lab[target] for target in targets])

    @property
    def analysed(self) -> Array:
        """Mask of the scans whose soil has a value of some target."""
        return np.asarray(~np.isnan(self.lab_values(list(self.lab))).all(axis=1))

    def without_lab_values(self, rows: Array | bool = True) -> Self:
        return replace(self, lab={t: np.where(rows, np.nan, own) for t, own in self.lab.items()})

    def without(self, *others: "SoilScans") -> Self:
        """Less every group that has a scan among the others."""
        gone = np.isin(self.group, np.concatenate([other.group for other in others]))
        return self.take(~gone) if gone.any() else self

    def rows_in(self, condition: str | list[str], key: str) -> Array:
        """Mask of the scans in the condition that the setting `key` asks for; never empty."""
        mask = self.in_condition(condition)
        for one in condition if isinstance(condition, list) else [condition]:
            if self.in_condition(one).any():
                continue
            raise InputError(
                f"{key} is '{one}', but {self.origin} has no such scans, only "
                f"{some(self.meta['condition'].unique(), 10)}. Change {key}, or give the dataset "
                "a `condition`."
            )
        if (left_out := ~np.isin(self.soil, self.soil[mask])).any():
            log.warning(
                f"{self.origin}: {left_out.sum():,} of {len(self):,} scans "
                f"({some(self.meta['condition'][left_out].unique())}) are left out, since {key} is "
                f"'{condition}' and their soils have no such scan."
            )
        return mask

    def take(self, rows: Array | slice) -> Self:
        lab = {target: values[rows] for target, values in self.lab.items()}
        return replace(super().take(rows), soil=self.soil[rows], group=self.group[rows], lab=lab)

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return replace(
            super().concat(parts),
            soil=np.concatenate([part.soil for part in parts]),
            group=np.concatenate([part.group for part in parts]),
            lab={name: np.concatenate([part.lab[name] for part in parts]) for name in parts[0].lab},
        )
