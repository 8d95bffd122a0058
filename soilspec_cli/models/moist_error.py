"""The error to expect on moist scans, judged without the validation soils."""

from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array

LEAST_SOILS = 10  # with fewer, neither a 90 % interval nor a choice can be calibrated


@dataclass(frozen=True)
class HeldOut:
    """Calibration scans that a fit did not see: lab values, and predictions (a column for each
    candidate) from the moist scans and from their dry partners."""

    soils: Array
    observed: Array
    moist: Array
    dry: Array


def labelled_soils(soils: Array, observed: Array) -> int:
    return len(set(soils[~np.isnan(observed)]))


def moist_errors(observed: Array, predicted: Array, held: HeldOut | None) -> Array:
    """Rows whose squares sum, for each candidate, to its expected mean squared error.

    That is its cross-validated error on the library, plus how far moisture moves its predictions,
    which needs no lab values. Calibration soils that have lab values measure the error directly,
    and count for more the more of them there are.
    """
    parts = [(predicted - observed[:, None], 1.0)]
    if held is not None:
        labelled = labelled_soils(held.soils, held.observed)
        direct = labelled / (labelled + LEAST_SOILS)
        known = ~np.isnan(held.observed)
        parts = [
            (parts[0][0], 1 - direct),
            (held.moist - held.dry, 1 - direct),
            (held.moist[known] - held.observed[known, None], direct),
        ]
    return np.vstack([rows * np.sqrt(share / max(len(rows), 1)) for rows, share in parts])
