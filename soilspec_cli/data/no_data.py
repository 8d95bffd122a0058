"""Numbers that stand for no value, such as -999."""

import re

import numpy as np

from soilspec_cli.common.arrays import Array

_NINES = re.compile(r"-?9+(\.9+)?|-?[78]{3,}|-1|-?3276[78]|6553[45]|255")
HUGE = 1e9  # no lab value or reflectance is this large: -1.23e34 and the ends of number types are
FEWEST_OTHERS = 3


def is_code(values: Array) -> Array:
    """Mask of a column's no-data codes: numbers that look like one, and lie apart from the rest.

    So 99 % sand among sandy soils, and -9 among other negative values, are measurements.
    """
    distinct = np.unique(values[~np.isnan(values)])
    ends = np.union1d(distinct[:5], distinct[-5:])
    like = [v for v in ends if abs(v) >= HUGE or _NINES.fullmatch(f"{v:.10g}")]
    others = np.setdiff1d(distinct, [v for v in like if not 0 < v < 99])
    codes = [v for v in like if abs(v) >= HUGE or _apart(v, others)]
    return np.isin(values, codes) | (np.abs(values) >= HUGE)


def _apart(value: float, others: Array) -> bool:
    if len(others) < FEWEST_OTHERS:
        return abs(value) >= 999
    low, high = others[[0, -1]]
    if value < 0:
        counts = low == 0 and np.array_equal(others, np.round(others))  # such as -1, 0, 1, 2
        never_negative = low >= 0 and not (counts and value == -1)
        return bool(never_negative or value < low - 3 * (high - low))
    return bool(value >= 99 and value > high + (1 if value >= 7777 else 4) * (high - low))
