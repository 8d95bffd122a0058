"""90 % prediction intervals, once calibrated."""

from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.data.scans import DRY, MOIST
from soilspec_cli.models.transforms import Transform


@dataclass(frozen=True)
class Intervals:
    """How far one target's intervals reach from a prediction, on a transformed scale.

    `widths` has an entry for dry scans and one for moist scans, where each could be calibrated.
    """

    transform: Transform
    lowest: float | None
    highest: float | None
    widths: dict[str, float]

    def around(self, predicted: Array, moist: Array) -> Array:
        """Of shape (scans, 2); NaN where there is no width for a scan's kind."""
        width = np.where(moist, self.widths.get(MOIST, np.nan), self.widths.get(DRY, np.nan))
        centre = self.transform.forward(predicted)
        return self.transform.inverse(np.column_stack([centre - width, centre + width]))

    def possible(self, values: Array) -> Array:
        return np.asarray(np.clip(values, self.lowest, self.highest))
