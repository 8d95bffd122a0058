"""What water, and the state of a soil in the field, do to its spectrum."""

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.simulate.optics import BOUND_WATER_BANDS, Bands, band_sum, reflectance
from soilspec_cli.simulate.soils import trait
from soilspec_cli.simulate.water import water_absorption

FILM_CM = 0.012
VAPOUR_BANDS: Bands = [
    (1135, 14, 0.002),
    (1365, 10, 0.007),
    (1395, 14, 0.005),
    (1840, 14, 0.005),
    (1875, 10, 0.007),
    (1910, 16, 0.005),
]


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
    film_cm = FILM_CM * (1 - np.exp(-((water / (2 * uptake)) ** 1.5)))
    film_cm *= trait(soils, "film_thickness") * per_scan(0.3)

    # Temperature and the binding of thin films move the water bands by a few nm.
    free = water_absorption(nm * per_scan(0.004) - 6 * (1 - cover))
    # Salts, and films of many thicknesses, make parts of its spectrum stronger or weaker.
    parts = np.array([band_sum(nm, [(centre, 45, 1)]) for centre in range(1150, 2501, 90)])
    free *= np.exp(rng.spawn(1)[0].normal(0, 0.04, (len(soils), len(parts))) @ parts)
    # Swelling clay binds some of it, whose bands are narrower than those of free water.
    swelling = trait(soils, "clay") / 25 * trait(soils, "smectite") * cover
    bound = sum(band_sum(nm, [band]) * per_scan(0.7) for band in BOUND_WATER_BANDS) * swelling
    # It also takes up humus and disperses iron oxides, which deepens the soil's colour.
    stain = 1 + 0.08 * cover * per_scan(0.8) * np.exp(-(nm - 400) / (350 * per_scan(0.3)))
    absorption = dry_ratio * stain + bound + film_cm * free
    # Water narrows the step in refractive index at the grains, so they scatter less.
    lost_scattering = 1 + 1.7 * cover * per_scan(0.2) * (nm / 1000) ** (0.4 * per_scan(0.4))
    wet = reflectance(absorption * lost_scattering)
    # Total internal reflection in the film sends light back for another chance to be absorbed.
    trapped = 0.25 * cover * per_scan(0.2)
    glint = 0.005 * cover**2 * per_scan(0.7)
    moist: Array = wet * (1 - trapped) / (1 - trapped * wet) + glint
    # The tops of the crumbs dry first, so part of the face that is scanned is nearly dry.
    dried = rng.beta(1, 30, (len(soils), 1))
    moist += dried * (reflectance(dry_ratio + bound) - moist)
    # Water evaporates under the lamp, into a light path that was dry for the white reference.
    vapour = sum(band_sum(nm, [band]) * per_scan(0.7) for band in VAPOUR_BANDS) * cover
    return np.asarray(moist * (1 - vapour))


def field_reflectance(
    rng: np.random.Generator,
    soils: pd.DataFrame,
    dry_ratio: Array,
    moisture: Array,
    nm: Array,
    shaded: float = 0.15,
) -> Array:
    """As `moist_reflectance`, for intact soil: in aggregates, and partly in shadow."""
    shape = (len(soils), 1)
    # Aggregates act as larger grains, which scatter less, and short wavelengths no more than long.
    aggregates = rng.lognormal(0.1 + trait(soils, "clay") / 400, 0.12)
    aggregates = aggregates * (nm / 1000) ** rng.normal(-0.15, 0.05, shape)
    # Their coatings differ in colour from the ground soil.
    coatings = np.exp(rng.normal(0, 0.12, shape) * np.exp(-(nm - 400) / 450))
    smooth = moist_reflectance(rng, soils, dry_ratio * aggregates * coatings, moisture, nm)
    # Shadows are lit only by light from the soil around them, so they are darkest in the bands.
    shadow = rng.beta(20 * shaded, 20 * (1 - shaded), shape)
    rough: Array = smooth * (1 - shadow * (1 - smooth))
    return rough
