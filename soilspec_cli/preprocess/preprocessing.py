"""The preprocessing chain that every dataset goes through."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.data.grid import covered, describe, regrid
from soilspec_cli.data.scans import Scans
from soilspec_cli.preprocess.absorbance import Absorbance
from soilspec_cli.preprocess.continuum import ContinuumRemoval
from soilspec_cli.preprocess.resample import Resample
from soilspec_cli.preprocess.savgol import SavitzkyGolay
from soilspec_cli.preprocess.select import Exclude, Trim
from soilspec_cli.preprocess.snv import SNV
from soilspec_cli.preprocess.splice import Splice
from soilspec_cli.preprocess.step import Step, StepSequence

STEPS: dict[str, type[Step]] = {
    "savgol": SavitzkyGolay,
    "trim": Trim,
    "exclude": Exclude,
    "resample": Resample,
    "absorbance": Absorbance,
    "snv": SNV,
    "continuum_removal": ContinuumRemoval,
    "splice": Splice,
}
JOIN_COLUMNS = ("splice1_nm", "splice2_nm")

Recipe = Sequence[tuple[str, Mapping[str, Any]]]


class Preprocessing:
    """Named steps, planned on the library's grid. Scans on other grids are moved onto it first."""

    def __init__(self, recipe: Recipe, wavelengths: Array) -> None:
        self.recipe = recipe
        self.wavelengths = wavelengths
        self._sequence = self._plan()
        self.wavelengths_out: Array = self._sequence.steps[-1].wavelengths_out_
        self.needed = wavelengths[self._sequence.needed(len(self.wavelengths_out))[0]]

    @property
    def unit(self) -> str:
        """What comes out: reflectance, absorbance, or neither any longer."""
        steps = dict(self.recipe)
        if {"snv", "continuum_removal"} & set(steps) or any(
            s.get("derivative") for _, s in self.recipe
        ):
            return "other"
        return "absorbance" if "absorbance" in steps else "reflectance"

    def _plan(self, joins: Array | None = None) -> StepSequence:
        grid, unit, steps = self.wavelengths, "reflectance", []
        for name, settings in self.recipe or [("trim", {"range_nm": grid[[0, -1]].tolist()})]:
            step = STEPS[name](**settings)
            if isinstance(step, Absorbance):
                if unit == "absorbance":
                    raise InputError("absorbance is in the preprocessing twice. Remove one.")
                unit = "absorbance"
            elif isinstance(step, ContinuumRemoval):
                step.set_params(unit=unit)
            elif isinstance(step, Splice) and joins is not None and joins.all():
                step.set_params(at=tuple(joins.tolist()))
            steps.append(step.on_grid(grid))
            grid = step.wavelengths_out_
        return StepSequence(steps)

    def check(self, scans: Scans) -> None:
        if not covered(scans.wavelengths, self.needed).all():
            raise InputError(
                f"{scans.origin}: the scans cover {describe(scans.wavelengths)}, but the model "
                f"needs {describe(self.needed)}. Use scans that cover it, or build the model "
                "on the shared range: put trim or exclude first in the preprocessing."
            )

    def apply(self, scans: Scans) -> Scans:
        """The scans after the chain; an error names the file and the sample."""
        self.check(scans)
        values = regrid(scans.values, scans.wavelengths, self.wavelengths)

        def name(row: int) -> str:
            return f"{scans.origin}: sample '{scans.ids[row]}'"

        if "splice" not in dict(self.recipe) or not all(map(scans.column, JOIN_COLUMNS)):
            result = self._sequence.apply(values, name)
        else:  # each instrument file states its own detector joins
            stated = np.nan_to_num(np.column_stack([scans.numbers(c) for c in JOIN_COLUMNS]))
            result = np.empty((len(scans), len(self.wavelengths_out)))
            for joins in np.unique(stated, axis=0):
                rows = np.flatnonzero((stated == joins).all(axis=1))
                result[rows] = self._plan(joins).apply(values[rows], lambda i, r=rows: name(r[i]))  # type: ignore[misc]
        return replace(scans, wavelengths=self.wavelengths_out, values=result)
