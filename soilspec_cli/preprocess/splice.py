"""Removing the steps where one detector hands over to the next."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.data.grid import SAME_NM, stretches
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.step import Step


class Splice(Step):
    """Shift the outer detectors to meet a line through the middle one's nearest `bands` bands.

    `at` holds the last wavelength of the first and of the second detector. A join that is off
    the grid, or in a gap, is left alone.

    Examples
    --------
    >>> step = Splice(at=(1000, 1800), bands=2, wavelengths=[600, 1000, 1400, 1800, 2200])
    >>> step.fit_transform([[0.2, 0.2, 0.3, 0.3, 0.5]])
    array([[0.3, 0.3, 0.3, 0.3, 0.3]])
    """

    stated_in = ("splice1_nm", "splice2_nm")

    def __init__(
        self,
        at: tuple[float, float] = (1000, 1830),
        bands: Annotated[int, Field(ge=2, le=1_000)] = 10,
        *,
        wavelengths: Array | None = None,
    ) -> None:
        self.at = at
        self.bands = bands
        self.wavelengths = wavelengths

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        low, high = np.searchsorted(wavelengths, np.add(settings.at, SAME_NM))
        edges = {0, *(stretch.stop for stretch in stretches(wavelengths))}
        joins = [  # the join, the middle bands beside it, the band that must meet them, what moves
            (low, slice(low, low + settings.bands), low - 1, slice(0, low)),
            (high, slice(high - settings.bands, high), high, slice(high, None)),
        ]
        self.shifts_ = []
        for join, beside, meeting, moved in joins:
            if join in edges:
                continue
            if high - low < settings.bands:
                raise InputError(
                    f"splice: {max(high - low, 0)} bands lie between the joins at "
                    f"{settings.at[0]:g} and {settings.at[1]:g} nm, and {settings.bands} are "
                    "needed. Change 'at' or 'bands'."
                )
            # As in prospectr, the line is read at the join even where the band after it moves.
            offsets = wavelengths[beside] - wavelengths[join - 1]
            line = np.linalg.pinv(np.vander(offsets, 2))[1]
            self.shifts_.append((beside, line, meeting, moved))
        return wavelengths

    def as_stated(self, numbers: Array) -> dict[str, Any]:
        return {"at": tuple(numbers.tolist())} if numbers.all() else {}

    def leaves(self, unit: Unit) -> Unit:
        return unit

    def apply(self, X: Array) -> Array:
        joined = X.copy()
        for beside, line, meeting, moved in self.shifts_:
            joined[:, moved] += (X[:, beside] @ line - X[:, meeting])[:, None]
        return joined

    def inputs_for(self, outputs: Array) -> Array:
        needed = outputs.copy()
        for beside, _, meeting, moved in self.shifts_:
            if outputs[moved].any():
                needed[beside] = needed[meeting] = True
        return needed
