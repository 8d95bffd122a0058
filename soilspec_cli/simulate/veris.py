"""Stand-ins for the Veris paper's laboratory and probe scans (its sections 2.2 and 2.3)."""

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.simulate.instrument import P4000
from soilspec_cli.simulate.moisture import field_reflectance
from soilspec_cli.simulate.optics import absorption_over_scattering, reflectance
from soilspec_cli.simulate.profiles import draw_horizons
from soilspec_cli.simulate.soils import Variety, as_scanned, draw_traits

STEP_MEAN_CM, STEP_SD_CM = 4.0, 1.3
SHALLOWEST_PUSH_CM = 90
# The probe's window presses the soil flat, and squeezes most of the water out of its face.
SHADED, WATER_LEFT = 0.005, 0.37
# Loess, till and alluvium of two neighbouring states, under the same few crops.
VARIETY = Variety(minerals=0.45, humus=0.5, regional_share=0.7, subsampling=0.05)


def simulate_veris(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """The horizon table and the two scan tables, in absorbance, keyed by file name."""
    horizons = draw_horizons(rng)
    traits = draw_traits(rng, pd.factorize(horizons["field"])[0], VARIETY)
    soils = traits.join(as_scanned(rng, horizons[["soc", "clay", "sand"]], VARIETY))
    ratio = absorption_over_scattering(soils, P4000.nm)
    in_situ = field_reflectance(
        rng, soils, ratio, WATER_LEFT * horizons["moisture"].to_numpy(), P4000.nm, SHADED
    )
    pushes = [_push_probe(rng, profile, in_situ) for _, profile in horizons.groupby("profile")]
    labels, spectra = zip(*pushes, strict=True)
    return {
        "veris/horizons.csv": horizons,
        "veris/dry.csv.gz": _scan(
            rng, horizons[["sample_id"]].assign(condition="dry"), reflectance(ratio)
        ),
        "veris/probe.csv.gz": _scan(rng, pd.concat(labels), np.vstack(spectra)),
    }


def _push_probe(
    rng: np.random.Generator, profile: pd.DataFrame, in_situ: Array
) -> tuple[pd.DataFrame, Array]:
    """Labels and reflectance down one profile. A scan averages the horizons that it crosses."""
    shape = (STEP_MEAN_CM / STEP_SD_CM) ** 2
    ends = rng.gamma(shape, STEP_MEAN_CM / shape, size=60).cumsum().round(1)
    # The probe is pushed to about the depth of the core, so some last horizons are cut short.
    stop = max(SHALLOWEST_PUSH_CM, profile["bottom_cm"].max() + rng.normal(1, 1.5))
    ends = ends[: np.searchsorted(ends, stop) + 1]
    # The last horizon goes on below the core.
    bounds = np.append(profile["top_cm"], np.inf)
    travelled = np.clip(np.append(0, ends)[:, None], bounds[:-1], bounds[1:])
    overlap = np.diff(travelled, axis=0)
    spectra = overlap / overlap.sum(axis=1, keepdims=True) @ in_situ[profile.index]
    labels = {"profile": profile["profile"].iloc[0], "depth_cm": ends, "condition": "field"}
    return pd.DataFrame(labels), spectra


def _scan(rng: np.random.Generator, labels: pd.DataFrame, spectra: Array) -> pd.DataFrame:
    return P4000.table(labels, -np.log10(P4000.measure(rng, spectra)))
