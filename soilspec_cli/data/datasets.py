"""A run's soils, by role."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.provenance import MEASURED, SIMULATED
from soilspec_cli.data.pairs import Pairs
from soilspec_cli.data.soils import SoilScans

SIMULATED_ID = r"SIM-[A-DV]\d{4}"


@dataclass(frozen=True)
class Datasets:
    """Preprocessed scans, as a config names them or as one fold divides them.

    Equal `key`s mean equal soils to train on. With a site, the library may be empty. `fold` names
    the fold of a cross-validation.
    """

    key: str
    library: SoilScans
    calibration: dict[str, SoilScans]
    validation: SoilScans | None
    site: SoilScans | None = None
    fold: str = ""
    _pairs: dict[str, Pairs] = field(default_factory=dict, init=False)

    def by_role(self) -> dict[str, SoilScans]:
        sets = {f"calibration: {name}": scans for name, scans in self.calibration.items()}
        roles = {"library": self.library, "site": self.site, **sets, "validation": self.validation}
        return {role: scans for role, scans in roles.items() if scans}

    def map(self, change: Callable[[SoilScans], SoilScans]) -> Self:
        """With every dataset changed."""
        return replace(
            self,
            library=self.library and change(self.library),
            site=self.site and change(self.site),
            calibration={name: s and change(s) for name, s in self.calibration.items()},
            validation=self.validation and change(self.validation),
        )

    @property
    def pool(self) -> SoilScans:
        """The scans from which a split takes those to test on."""
        return self.validation or self.site or self.library

    def holding_out(self, validation: SoilScans, key: str) -> Self:
        """With these scans to test on, and their groups gone from all else."""
        kept = self.for_training().map(lambda scans: scans.without(validation))
        return replace(kept, key=key, validation=validation)

    def for_training(self) -> Self:
        """All that a fit may see."""
        return replace(self, validation=None)

    def pairs(self, source: str) -> Pairs:
        if source not in self._pairs:
            self._pairs[source] = Pairs.of(self.calibration[source])
        return self._pairs[source]

    def tested(self, condition: str, targets: Sequence[str]) -> SoilScans:
        """The validation scans in this condition. Some must have a value of each target."""
        if self.validation is None:
            raise InputError("there is nothing to test on. Add datasets.validation or a split.")
        scans = self.validation.take(self.validation.rows_in(condition, "test_on"))
        for target in targets:
            if np.isnan(scans.lab[target]).all():
                scans.require(target)
                raise InputError(
                    f"{scans.origin}: no validation soil has a value of '{target}'. "
                    "Add them, or use `soilspec fit` and `soilspec predict`."
                )
        return scans

    @property
    def kind(self) -> str:
        """Simulated or measured. That follows the soils, so editing a config cannot lose it."""
        ids = (scans.meta["sample_id"] for scans in self.by_role().values())
        return SIMULATED if any(map(is_simulated, ids)) else MEASURED


def is_simulated(ids: Collection[str]) -> bool:
    return bool(pd.Series(ids).str.fullmatch(SIMULATED_ID).any())
