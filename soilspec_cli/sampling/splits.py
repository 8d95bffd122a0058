"""Which soils train, calibrate and validate. No soil is on both sides."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array, codes
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.provenance import fingerprint
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.sampling.folds import deal

MOST_FOLDS = 2_000
STREAMS = {"validation": 10, "calibration": 11, "site": 12}  # each has its own random numbers


Fold = Callable[[], Datasets]  # made when asked for, since each holds a copy of the library


class Splitter(Protocol):
    def folds(self, soils: Datasets, repeat: int) -> list[Fold]:
        """The soils as each fold of one repeat divides them."""


class AsGiven:
    """One fold, in which the datasets keep their roles."""

    def folds(self, soils: Datasets, repeat: int) -> list[Fold]:
        if soils.validation is not None:
            for other in soils.for_training().by_role().values():
                _refuse_overlap(soils.validation, other)
        return [lambda: soils]


@dataclass(frozen=True)
class CrossValidation:
    """Every soil with a lab value is tested once. `asked` is a number of folds, `loo` or a column.
    A number that was not `stated` is cut to the groups that there are."""

    asked: int | str
    seed: int
    stated: bool = True

    def folds(self, soils: Datasets, repeat: int) -> list[Fold]:
        pool = soils.pool.take(soils.pool.analysed)
        labels = self._labels(pool, repeat)
        if len(names := np.unique(labels)) < 2:
            raise InputError(
                f"{pool.origin} has only one fold of soils with lab values. Add soils, or change "
                "split.folds or split.by."
            )

        if len(names) > MOST_FOLDS:
            raise InputError(
                f"split.folds gives {len(names):,} folds, and the limit is {MOST_FOLDS:,}. With so "
                "many soils, `folds: 10` tells as much."
            )

        def fold(name: object) -> Datasets:
            key = fingerprint(soils.key, self, repeat, str(name))
            return replace(soils.holding_out(pool.take(labels == name), key), fold=str(name))

        return [partial(fold, name) for name in names]

    def _labels(self, pool: SoilScans, repeat: int) -> Array:
        if self.asked == "loo":
            return codes(pool.group) + 1
        if isinstance(self.asked, str):
            labels = pool.labels(self.asked)
            stated = pd.Series(labels).mask(labels == "").groupby(pool.soil).transform("first")
            if (empty := stated.isna().to_numpy()).any():
                raise InputError(
                    f"{pool.origin}: split.folds is '{self.asked}', which is empty for "
                    f"{some(dict.fromkeys(pool.ids[empty]))}. Fill it in."
                )
            return np.asarray(stated.to_numpy(str))
        if self.stated and (groups := len(np.unique(pool.group))) < self.asked:
            raise InputError(
                f"split.folds is {self.asked}, but {pool.origin} has only {groups} soils or groups "
                "with lab values. Lower it."
            )
        return deal(pool.group, self.asked, [self.seed, repeat, STREAMS["validation"]]) + 1


@dataclass(frozen=True)
class RandomDraw:
    """One fold to a repeat: so many validation soils, or that share of them, and, if asked, so many
    calibration soils."""

    validation: int | float
    calibration: int | None
    seed: int

    def folds(self, soils: Datasets, repeat: int) -> list[Fold]:
        return [partial(self._fold, soils, repeat)]

    def _fold(self, soils: Datasets, repeat: int) -> Datasets:
        pool = soils.pool
        if pool is soils.site:  # most of which is never analysed
            pool = pool.take(pool.analysed)
        count = self.validation if self.validation >= 1 else self.validation * pool.soil_count
        validation = self._draw(pool, max(round(count), 1), "validation", repeat)
        fold = soils.holding_out(validation, fingerprint(soils.key, self, repeat))
        if self.calibration:
            drawn = {
                name: self._draw(scans, self.calibration, "calibration", repeat)
                for name, scans in fold.calibration.items()
            }
            fold = replace(fold, calibration=drawn, library=fold.library.without(*drawn.values()))
        if not fold.library and not fold.site:
            raise InputError(f"split leaves no soil in {pool.origin} to train on. Draw fewer.")
        return fold

    def _draw(self, scans: SoilScans, count: int, role: str, repeat: int) -> SoilScans:
        """Whole groups, in random order, until their soils come nearest to the count."""
        sizes = pd.Series(scans.soil).groupby(scans.group).nunique()
        if count > sizes.sum():
            raise InputError(
                f"split.{role} is {count}, but {scans.origin} has only {sizes.sum()} soils to "
                "draw from. Lower it."
            )
        random = np.random.default_rng([self.seed, repeat, STREAMS[role]])
        sizes = sizes.iloc[random.permutation(len(sizes))]
        last = int(np.argmin(np.abs(sizes.cumsum().to_numpy() - count)))
        return scans.take(np.isin(scans.group, sizes.index[: last + 1]))


def _refuse_overlap(validation: SoilScans, other: SoilScans) -> None:
    if shared := list(dict.fromkeys(validation.ids[np.isin(validation.soil, other.soil)])):
        raise InputError(
            f"{len(shared)} validation soils of {validation.origin} are also in {other.origin} "
            f"({some(shared)}). Drop those soils there (a `split` does so), or, if the files "
            "number their samples independently, set `independent_ids: true` under datasets."
        )
    if len(twins := np.flatnonzero(np.isin(validation.group, other.group))):
        twin = other.ids[np.argmax(other.group == validation.group[twins[0]])]
        raise InputError(
            f"{validation.origin}: '{validation.ids[twins[0]]}' is a copy or replicate of '{twin}' "
            f"in {other.origin} (all such: {some(dict.fromkeys(validation.ids[twins]))}). Drop "
            "them from one file, or use a `split`. If they are other soils, set `trust: ids`."
        )
