"""Which soils train, calibrate and validate. No soil is on both sides."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.config.schema import Run, Split
from soilspec_cli.data.pairs import Pairs
from soilspec_cli.data.scans import Scans
from soilspec_cli.experiment.store import Prepared, fingerprint


@dataclass(frozen=True)
class Training:
    """All that a fit may see. Equal `key`s mean equal contents."""

    key: str
    unit: str
    library: Scans
    calibration: dict[str, Scans]
    _pairs: dict[str, Pairs] = field(default_factory=dict)

    def pairs(self, source: str) -> Pairs:
        if source not in self._pairs:
            self._pairs[source] = Pairs.of(self.calibration[source])
        return self._pairs[source]


def divide(data: Prepared, run: Run, repeat: int) -> tuple[Training, Scans | None]:
    """The training side and the validation scans of one repeat."""
    library, calibration, validation = data.library, data.calibration, data.validation
    key = data.key
    if validation is not None and run.split:
        key = fingerprint(key, run.split.model_dump(), run.seed, repeat)
        library, calibration, validation = _draw(data, validation, run.split, [run.seed, repeat])
    elif validation is not None:
        for other in (library, *calibration.values()):
            _refuse_overlap(validation, other, run.datasets.independent_ids)
    return Training(key, data.preprocessing.unit, library, calibration), validation


def among(labels: Array, others: Array) -> Array:
    """As `numpy.isin`, which takes quadratic time on text."""
    return np.asarray(pd.Index(labels, dtype=object).isin(others))


def group_labels(scans: Scans, by: str) -> Array:
    labels = scans.labels(by)
    if np.any(labels == ""):
        raise InputError(
            f"{scans.origin}: split.by is '{by}', which is empty for "
            f"{some(dict.fromkeys(scans.ids[labels == '']))}. Fill it in."
        )
    return labels


def _draw(
    data: Prepared, validation: Scans, split: Split, seed: list[int]
) -> tuple[Scans, dict[str, Scans], Scans]:
    def without(scans: Scans, drawn: list[Scans]) -> Scans:
        gone = np.zeros(len(scans), dtype=bool)
        for other in drawn:
            gone |= among(scans.ids, other.ids)
            gone |= among(group_labels(scans, split.by), group_labels(other, split.by))
        return scans.take(~gone)

    def sample(scans: Scans, count: int, role: str) -> Scans:
        """Whole groups, in random order, until their soils come nearest to the count."""
        groups = group_labels(scans, split.by)
        sizes = pd.Series(scans.ids).groupby(groups).nunique()
        if count > sizes.sum():
            raise InputError(
                f"split.{role} is {count}, but {scans.origin} has only {sizes.sum()} soils to "
                "draw from. Lower it."
            )
        sizes = sizes.iloc[np.random.default_rng([*seed, len(role)]).permutation(len(sizes))]
        last = int(np.argmin(np.abs(sizes.cumsum().to_numpy() - count)))
        return scans.take(among(groups, sizes.index[: last + 1]))

    validation = sample(validation, split.validation, "validation")
    calibration = {name: without(scans, [validation]) for name, scans in data.calibration.items()}
    drawn = [validation]
    if split.calibration:
        calibration = {
            n: sample(s, split.calibration, "calibration") for n, s in calibration.items()
        }
        drawn += calibration.values()
    library = without(data.library, drawn)
    if not len(library):
        raise InputError(f"split leaves no soil in {library.origin} to train on. Draw fewer.")
    return library, calibration, validation


def _refuse_overlap(validation: Scans, other: Scans, independent_ids: bool) -> None:
    shared = list(dict.fromkeys(validation.ids[among(validation.ids, other.ids)]))
    if shared and not independent_ids:
        raise InputError(
            f"{len(shared)} validation soils of {validation.origin} are also in {other.origin} "
            f"({some(shared)}). Drop those soils there (a `split` does so), or, if the files "
            "number their samples independently, set `independent_ids: true` under datasets."
        )
    ours, theirs = (
        np.array([hash(row.tobytes()) for row in s.values]) for s in (validation, other)
    )
    if len(copies := np.flatnonzero(np.isin(ours, theirs))):
        twin = other.ids[np.argmax(theirs == ours[copies[0]])]
        raise InputError(
            f"{validation.origin}: the scan of '{validation.ids[copies[0]]}' is a copy of that of "
            f"'{twin}' in {other.origin} ({len(copies)} such scans). Drop them from one file."
        )
