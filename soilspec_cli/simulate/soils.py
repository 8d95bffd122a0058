"""What the simulated soils are made of, and how that varies within and between regions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array

# Log-normal traits: (median, SD of the log). Amounts are relative to a typical soil.
TRAITS = {
    "hematite": (0.7, 0.9),
    "goethite": (1.0, 0.55),
    "ferrous_iron": (1.0, 0.6),
    "opaque_minerals": (1.0, 0.8),
    "kaolinite": (1.0, 0.7),
    "illite": (1.0, 0.6),
    "smectite": (0.8, 0.8),
    "carbonate": (0.3, 0.8),
    "gibbsite": (0.3, 0.7),
    "chlorite": (0.5, 0.6),
    "grain_size": (1.0, 0.3),
    "scattering_slope": (0.3, 0.2),
    "humus_darkness": (1.0, 0.25),  # absorption per unit of carbon
    "humus_reach": (1.0, 0.13),  # how far into the infrared the humus absorbs
    "plant_residue": (1.0, 0.3),
    "bound_water": (1.0, 0.2),
    "clay_activity": (1.0, 0.45),  # how much of the clay-sized matter is clay minerals
    "iron_band_position": (1.0, 0.012),  # moves with crystal size and aluminium substitution
    "clay_band_position": (1.0, 0.0005),
    "clay_band_width": (1.0, 0.06),
}
# These come from the handling of a sample, and vary as much in one region as between them.
HANDLING_SDS = {
    "residual_water": 0.7,  # free water that air-drying leaves, by the lab's humidity
    "film_thickness": 0.95,  # of the water on a moist sample, by how it was packed
}
HUMUS_TRAITS = ("humus_darkness", "humus_reach", "plant_residue")


class Variety(NamedTuple):
    """How much a study's soils differ. The first two multiply the SDs in `TRAITS`."""

    minerals: float
    humus: float
    regional_share: float  # of a trait's variance
    subsampling: float  # the SD of the log of what is scanned over what the lab found


def regional_scores(rng: np.random.Generator, groups: Array, share: float) -> Array:
    """Standard normal scores, with `share` of their variance common to each numbered group."""
    common: Array = rng.normal(size=groups.max() + 1)[groups]
    scores: Array = np.sqrt(share) * common + np.sqrt(1 - share) * rng.normal(size=len(groups))
    return scores


def draw_traits(
    rng: np.random.Generator, regions: Array, variety: Variety, narrowing: Array | float = 1.0
) -> pd.DataFrame:
    """One row of `TRAITS` per soil; soils of one region resemble each other. `narrowing` brings
    each soil nearer to the typical one."""
    traits = {}
    for name, (median, log_sd) in TRAITS.items():
        share = variety.humus if name in HUMUS_TRAITS else variety.minerals
        sd = log_sd * narrowing * share
        traits[name] = median * np.exp(sd * regional_scores(rng, regions, variety.regional_share))
    handling = {name: rng.lognormal(0, sd, len(regions)) for name, sd in HANDLING_SDS.items()}
    return pd.DataFrame(traits | handling)


def as_scanned(
    rng: np.random.Generator, lab_values: pd.DataFrame, variety: Variety
) -> pd.DataFrame:
    """What the scanned subsample holds: the lab's value, off by subsampling and assay error."""
    return lab_values * rng.lognormal(0, variety.subsampling, lab_values.shape)


def trait(soils: pd.DataFrame, name: str) -> Array:
    """A column with shape (soils, 1), to broadcast against wavelengths."""
    values: Array = soils[[name]].to_numpy()
    return values
