"""Which soils train, calibrate and validate. No soil is on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.provenance import fingerprint
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.data.soils import SoilScans

STREAMS = {"validation": 10, "calibration": 11}  # each role draws its own random numbers


class Splitter(Protocol):
    def folds(self, soils: Datasets, repeat: int) -> Iterator[Datasets]:
        """The soils as each fold of one repeat divides them."""


class AsGiven:
    """One fold, in which the datasets keep their roles."""

    def folds(self, soils: Datasets, repeat: int) -> Iterator[Datasets]:
        if soils.validation is not None:
            for other in (soils.library, *soils.calibration.values()):
                _refuse_overlap(soils.validation, other)
        yield soils


@dataclass(frozen=True)
class RandomDraw:
    """One fold to a repeat: so many validation soils and, if asked, so many calibration soils."""

    validation: int
    calibration: int | None
    seed: int

    def folds(self, soils: Datasets, repeat: int) -> Iterator[Datasets]:
        pool = soils.library if soils.validation is None else soils.validation
        validation = self._draw(pool, self.validation, "validation", repeat)
        calibration = {name: _without(s, validation) for name, s in soils.calibration.items()}
        library = _without(soils.library, validation)
        if self.calibration:
            for name, scans in calibration.items():
                calibration[name] = self._draw(scans, self.calibration, "calibration", repeat)
            library = _without(library, *calibration.values())
        if not len(library):
            raise InputError(f"split leaves no soil in {library.origin} to train on. Draw fewer.")
        key = fingerprint(soils.key, self, repeat)
        yield replace(
            soils, key=key, library=library, calibration=calibration, validation=validation
        )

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


def _without(scans: SoilScans, *drawn: SoilScans) -> SoilScans:
    return scans.take(~np.isin(scans.group, np.concatenate([other.group for other in drawn])))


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
