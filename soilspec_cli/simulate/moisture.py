"""What water, and the state of a soil in the field, do to its spectrum."""

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from soilspec_cli.common.arrays import Array
from soilspec_cli.simulate.optics import reflectance
from soilspec_cli.simulate.soils import trait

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


def moist_reflectance(
    rng: np.random.Generator, soils: pd.DataFrame, dry_ratio: Array, moisture: Array, nm: Array
) -> Array:
    """Reflectance at a gravimetric `moisture` (%), from the K/S of the same soils when dry."""

    def per_scan(log_sd: float) -> Array:
        return rng.lognormal(0, log_sd, (len(soils), 1))

    # The surface that is scanned dries ahead of, or behind, the bulk that is weighed.
    water = moisture[:, None] * per_scan(0.15)
    # Clay and humus take up water before it wets the outside of the grains.
    uptake = 5 + 0.15 * trait(soils, "clay") + trait(soils, "soc")
    # Once a film covers every grain, more water only fills pores that light does not reach.
    cover = 1 - np.exp(-water / uptake)
    film_cm = 0.012 * (1 - np.exp(-((water / (2 * uptake)) ** 1.5))) * per_scan(0.3)

    # Temperature and the binding of thin films move the water bands by a few nm.
    water_absorption = np.exp(_log_water_absorption(nm * per_scan(0.001) - 6 * (1 - cover)))
    # Water narrows the step in refractive index at the grains, so they scatter less.
    lost_scattering = 1 + 1.7 * cover * per_scan(0.25) * (nm / 1000) ** (0.4 * per_scan(0.5))
    wet = reflectance((dry_ratio + film_cm * water_absorption) * lost_scattering)
    # Total internal reflection in the film sends light back for another chance to be absorbed.
    trapped = 0.25 * cover * per_scan(0.2)
    glint = 0.005 * cover**2 * per_scan(0.7)
    moist: Array = wet * (1 - trapped) / (1 - trapped * wet) + glint
    return moist


def field_reflectance(
    rng: np.random.Generator, soils: pd.DataFrame, dry_ratio: Array, moisture: Array, nm: Array
) -> Array:
    """As `moist_reflectance`, for intact soil: in aggregates, and with a rough face."""
    shape = (len(soils), 1)
    # Aggregates act as larger grains, and their coatings differ in colour from the ground soil.
    aggregates = rng.lognormal(0.1 + trait(soils, "clay") / 400, 0.12)
    coatings = np.exp(rng.normal(0, 0.12, shape) * np.exp(-(nm - 400) / 450))
    smooth = moist_reflectance(rng, soils, dry_ratio * aggregates * coatings, moisture, nm)
    # Shadows are lit only by light from the soil around them, so they are darkest in the bands.
    shadow = rng.beta(3, 17, shape)
    rough: Array = smooth * (1 - shadow * (1 - smooth))
    return rough
