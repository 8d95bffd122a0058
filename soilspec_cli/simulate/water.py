"""How liquid water absorbs light."""

import numpy as np
from scipy.interpolate import CubicSpline

from soilspec_cli.common.arrays import Array

# Approximate absorption coefficient of liquid water, per cm, by wavelength in nm.
# fmt: off
WATER_ABSORPTION = {
    300: 0.001, 600: 0.003, 800: 0.02, 900: 0.07, 975: 0.48, 1070: 0.14, 1130: 0.4, 1160: 1.0,
    1200: 1.25, 1270: 1.1, 1320: 2.0, 1360: 4.2, 1380: 7.5, 1400: 17, 1420: 27, 1450: 31,
    1500: 21, 1550: 12, 1600: 7.5, 1680: 5.5, 1740: 6.8, 1790: 8.8, 1835: 9.2, 1860: 14,
    1880: 36, 1900: 88, 1930: 128, 1960: 108, 2000: 69, 2050: 42, 2100: 28, 2200: 19, 2300: 25,
    2400: 46, 2500: 90, 2600: 200,
}
# fmt: on
_log_water_absorption = CubicSpline(list(WATER_ABSORPTION), np.log(list(WATER_ABSORPTION.values())))


def water_absorption(nm: Array) -> Array:
    return np.asarray(np.exp(_log_water_absorption(nm)))
