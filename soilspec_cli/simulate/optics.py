"""Reflectance of dry, ground soil, from Kubelka-Munk absorption over scattering (K/S)."""

import numpy as np
import pandas as pd
from scipy.special import expit

from soilspec_cli.common.arrays import Array
from soilspec_cli.simulate.soils import trait
from soilspec_cli.simulate.water import water_absorption

RESIDUAL_FILM_CM = 1e-4
SURFACE_REFLECTANCE = 0.035  # light that the grain faces return before any is absorbed

# Gaussian bands: (centre in nm, SD in nm, K/S at the centre for a typical amount).
Bands = list[tuple[float, float, float]]
IRON_BANDS: dict[str, Bands] = {
    "hematite": [(400, 70, 2.5), (525, 36, 1.1), (650, 55, 0.07), (870, 95, 0.06)],
    "goethite": [(360, 55, 5.0), (480, 34, 1.0), (660, 55, 0.04), (935, 115, 0.04)],
    "ferrous_iron": [(1100, 220, 0.02), (2000, 350, 0.004)],
}
CLAY_BANDS: dict[str, Bands] = {
    "kaolinite": [
        (1394, 11, 0.05),
        (1414, 7, 0.07),
        (2166, 16, 0.09),
        (2207, 11, 0.17),
        (2315, 12, 0.025),
        (2382, 12, 0.05),
        (2600, 190, 0.2),
    ],
    "illite": [(1412, 15, 0.06), (2204, 25, 0.13), (2348, 26, 0.06), (2445, 28, 0.06)],
    "smectite": [(1414, 17, 0.05), (1908, 18, 0.1), (2212, 20, 0.08), (2250, 25, 0.03)],
}
ACCESSORY_BANDS: dict[str, Bands] = {
    "carbonate": [(1995, 25, 0.001), (2300, 30, 0.003), (2338, 17, 0.007), (2530, 40, 0.015)],
    "gibbsite": [(1452, 12, 0.002), (1525, 20, 0.001), (2266, 12, 0.005)],
    "chlorite": [(720, 70, 0.01), (2252, 16, 0.005), (2335, 32, 0.006)],
}
BOUND_WATER_BANDS: Bands = [
    (1415, 20, 0.025),
    (1465, 50, 0.02),
    (1908, 22, 0.07),
    (1950, 42, 0.06),
    (2010, 75, 0.025),
    (2620, 150, 0.16),
]
ORGANIC_BANDS: Bands = [
    (1480, 70, 0.002),
    (1725, 22, 0.0015),
    (1762, 18, 0.0008),
    (1935, 45, 0.003),
    (2110, 65, 0.003),
    (2308, 15, 0.004),
    (2348, 14, 0.003),
    (2480, 110, 0.006),
]


def absorption_over_scattering(soils: pd.DataFrame, nm: Array) -> Array:
    """K/S of air-dry soil, (soils, wavelengths). `soils` has the traits, soc, clay and sand."""
    absorption = _humus(soils, nm) + _iron(soils, nm) + _clays(soils, nm)
    absorption += trait(soils, "opaque_minerals") * (0.015 + trait(soils, "clay") / 700)
    for name, bands in ACCESSORY_BANDS.items():
        absorption += trait(soils, name) * band_sum(nm, bands)
    absorption += RESIDUAL_FILM_CM * trait(soils, "residual_water") * water_absorption(nm)
    # Coarse grains scatter less; so does clay, which stays in crumbs after sieving.
    grain = trait(soils, "grain_size") * (
        0.7 + trait(soils, "sand") / 250 + trait(soils, "clay") / 120
    )
    # Fine grains scatter short wavelengths most, and sand all alike.
    slope = trait(soils, "scattering_slope") + 0.15 - trait(soils, "sand") / 260
    ratio: Array = absorption * grain * (nm / 1000) ** slope
    return ratio


def reflectance(ratio: Array) -> Array:
    """Reflectance of an opaque layer with this K/S."""
    body: Array = 1 + ratio - np.sqrt(ratio * (ratio + 2))
    return SURFACE_REFLECTANCE + (1 - SURFACE_REFLECTANCE) * body


def band_sum(nm: Array, bands: Bands, widening: Array | float = 1.0) -> Array:
    total: Array = np.sum(
        [k * np.exp(-0.5 * ((nm - centre) / (sd * widening)) ** 2) for centre, sd, k in bands],
        axis=0,
    )
    return total


def _humus(soils: pd.DataFrame, nm: Array) -> Array:
    soc = trait(soils, "soc")
    # Humus coats the grains, so the same amount darkens a sand, with its small surface, most.
    coating = soc**0.9 * trait(soils, "humus_darkness") * (0.8 + trait(soils, "sand") / 150)
    decay = (nm - 600) / trait(soils, "humus_reach")
    colour = 0.3 * np.exp(-decay / 150) + 0.27 * np.exp(-decay / 430)
    residue = soc * trait(soils, "plant_residue") * band_sum(nm, ORGANIC_BANDS)
    absorption: Array = coating * colour + residue
    return absorption


def _iron(soils: pd.DataFrame, nm: Array) -> Array:
    shifted = nm / trait(soils, "iron_band_position")
    # Charge transfer from oxygen to iron: an ultraviolet edge with a long tail.
    absorption = trait(soils, "goethite") * 0.5 * expit((430 - shifted) / 130)
    for name, bands in IRON_BANDS.items():
        absorption += trait(soils, name) * band_sum(shifted, bands)
    in_fine_fraction: Array = absorption * (0.5 + trait(soils, "clay") / 50)
    return in_fine_fraction


def _clays(soils: pd.DataFrame, nm: Array) -> Array:
    shifted = nm / trait(soils, "clay_band_position")
    clay = trait(soils, "clay") * trait(soils, "clay_activity") / 100
    total = sum(trait(soils, name) for name in CLAY_BANDS)
    # Smectite's interlayers hold most of the water that air-drying leaves behind.
    water = trait(soils, "bound_water") * (0.1 + clay * (2 + 4 * trait(soils, "smectite") / total))
    absorption: Array = water * band_sum(nm, BOUND_WATER_BANDS)
    for name, bands in CLAY_BANDS.items():
        amount = 2.6 * clay * trait(soils, name) / total
        absorption += amount * band_sum(shifted, bands, trait(soils, "clay_band_width"))
    return absorption
