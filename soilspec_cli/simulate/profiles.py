"""Soil profiles with the Veris paper's layout (its Table 1) and lab values (its Table 2)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.simulate.soils import regional_scores
from soilspec_cli.simulate.summary import Summary, match_summary


class Field(NamedTuple):
    """Texture is given as scores, which only rank the horizons."""

    field_class: str
    profiles: int
    sandiness: float
    clayiness: float
    subsoil_clay: float


# The paper counts fields and profiles by area; their split within an area is assumed.
FIELDS = (
    *[Field("Loam", 4, 0.9, 0.1, 0.5)] * 3,  # Indiana outwash
    *[Field("Sand", 4, 1.8, 0.1, 0.5)] * 3,
    *[Field("Clay", 10, -0.8, -0.4, 2.0)] * 6,  # Missouri claypan
    *[Field("Loam", 8, -0.9, -0.4, 0.6)] * 2,  # upland loess
    Field("Clay", 7, -0.9, 0.3, 0.6),
    *[Field("Loam", 4, 0.3, -0.6, 0.0)] * 3,  # Missouri River alluvium
    Field("Clay", 8, 0.0, 2.0, 0.0),  # Mississippi delta
    Field("Loam", 8, 0.6, -0.3, 0.0),
    *[Field("Sand", 9, 1.6, -0.2, 0.0)] * 2,
)
HORIZONS = 708
FEWEST_HORIZONS, MOST_HORIZONS = 3, 6

# Table 2, pooled over its three subsets.
SOC = Summary(0.03, 2.95, 0.68, 0.44)
NITROGEN = Summary(0.01, 0.23, 0.06, 0.04)
SAND = Summary(0.3, 98.0, 23.1, 27.1)
MOISTURE = Summary(2.8, 73.9, 22.9, 6.8)
# Clay as a share of clay and silt, set so that both come out near Table 2.
CLAY_SHARE = Summary(0.14, 0.76, 0.33, 0.118)


def draw_horizons(rng: np.random.Generator) -> pd.DataFrame:
    """The horizon table, in order of profile and depth."""
    layout = _draw_layout(rng)
    profile, field = layout["profile"].to_numpy(), layout["field"].to_numpy()
    depth = ((layout["top_cm"] + layout["bottom_cm"]) / 2).to_numpy()

    def variation(sd: float) -> Array:
        return sd * regional_scores(rng, profile, 0.6)

    sand = match_summary(layout["sandiness"].to_numpy() + variation(0.45), SAND).round(1)
    clay_bulge = layout["subsoil_clay"] * np.exp(-0.5 * ((depth - 50) / 22) ** 2)
    clayiness = (layout["clayiness"] + clay_bulge).to_numpy() + variation(0.5)
    clay = ((100 - sand) * match_summary(clayiness, CLAY_SHARE)).round(1)
    humus = 3 * np.exp(-depth / 35) + clay / 60 - sand / 100 + variation(0.5)
    wetness = clay / 20 - sand / 35 + regional_scores(rng, field, 0.5)

    return pd.DataFrame(
        {
            "sample_id": [f"SIM-V{number:04d}" for number in range(1, HORIZONS + 1)],
            "profile": [f"SIM-P{number + 1:03d}" for number in profile],
            "field": [f"SIM-F{number + 1:02d}" for number in field],
            "field_class": layout["field_class"],
            "top_cm": layout["top_cm"],
            "bottom_cm": layout["bottom_cm"],
            "soc": match_summary(humus, SOC).round(2),
            "tn": match_summary(humus + variation(0.1), NITROGEN).round(3),
            "clay": clay,
            "silt": (100 - sand - clay).round(1),
            "sand": sand,
            "moisture": match_summary(wetness, MOISTURE).round(1),
        }
    )


def _draw_layout(rng: np.random.Generator) -> pd.DataFrame:
    """One row per horizon: its profile, its depths, and its field with the field's scores."""
    fields = pd.DataFrame(FIELDS)
    profile_field = np.repeat(np.arange(len(fields)), fields["profiles"])
    counts = FEWEST_HORIZONS + rng.multivariate_hypergeometric(
        [MOST_HORIZONS - FEWEST_HORIZONS] * len(profile_field),
        HORIZONS - FEWEST_HORIZONS * len(profile_field),
    )
    rows = []
    for profile, (field, count) in enumerate(zip(profile_field, counts, strict=True)):
        # Horizons thicken with depth.
        thickness = np.linspace(1, 1.6, count) * rng.uniform(0.7, 1.3, count)
        bottoms = np.rint(thickness.cumsum() / thickness.sum() * rng.uniform(88, 98)).astype(int)
        rows += [(profile, field, *span) for span in zip([0, *bottoms], bottoms, strict=False)]
    layout = pd.DataFrame(rows, columns=["profile", "field", "top_cm", "bottom_cm"])
    return layout.join(fields, on="field")
