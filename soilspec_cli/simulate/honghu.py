"""Stand-ins for the Honghu paper's datasets A to D (its sections 2.1, 2.2, 3.1 and Table 1)."""

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.simulate.instrument import ASD
from soilspec_cli.simulate.moisture import field_reflectance, moist_reflectance
from soilspec_cli.simulate.optics import absorption_over_scattering, reflectance
from soilspec_cli.simulate.soils import Variety, as_scanned, draw_traits, regional_scores
from soilspec_cli.simulate.summary import Summary, match_summary

SIZES = {"A": 1566, "B": 120, "C": 70, "D": 60}
SOC = {
    "A": Summary(0.10, 4.34, 1.35, 0.67),
    "B": Summary(0.52, 2.68, 1.29, 0.49),
    "C": Summary(0.64, 3.23, 1.77, 0.46),
    "D": Summary(1.01, 2.28, 1.65, 0.30),
}
# The paper gives neither SD, nor the mean of D: those three are assumed.
FIELD_MOISTURE = {"C": Summary(11.43, 36.48, 22.51, 5.5), "D": Summary(12.44, 39.0, 23.0, 5.5)}
REWETTED_MEANS = (32.61, 29.05, 25.45, 21.58, 16.91, 11.83, 6.87, 2.56)
WETTEST = Summary(26.0, 40.71, REWETTED_MEANS[0], 2.8)  # the minimum and SD are assumed
PROVINCES = 14
VARIETY = Variety(minerals=0.9, humus=0.5, regional_share=0.6, subsampling=0.05)
# A river's alluvium is a blend of its whole catchment, so the plain's soils are nearer to each
# other, and to the typical soil, than the library's are.
PLAIN_NARROWING = 0.3


def simulate_honghu(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """The four scan tables, in reflectance, keyed by file name."""
    soils = _draw_soils(rng)
    return {
        "honghu/library.csv.gz": _scan(rng, soils["A"], {}),
        "honghu/rewetted.csv.gz": _scan(rng, soils["B"], _drying_series(rng, soils["B"])),
        "honghu/field_pairs.csv.gz": _scan(rng, soils["C"], _field_moisture(rng, soils, "C")),
        "honghu/validation.csv.gz": _scan(rng, soils["D"], _field_moisture(rng, soils, "D")),
    }


def _draw_soils(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    dataset = np.repeat(list(SIZES), list(SIZES.values()))
    # B, C and D come from one plain, which lies in one of the library's provinces.
    province = np.where(dataset == "A", rng.integers(PROVINCES, size=len(dataset)), 0)
    narrowing = np.where(dataset == "A", 1, PLAIN_NARROWING)
    fineness = narrowing * regional_scores(rng, province, 0.4)
    carbon = 0.3 * fineness + regional_scores(rng, province, 0.3)
    clay = match_summary(fineness, Summary(4, 68, 26, 11))
    sand = (100 - clay) * rng.beta(4, 6, len(clay))
    everywhere = draw_traits(rng, province, VARIETY, narrowing).assign(clay=clay, sand=sand)

    soils = {}
    for name, size in SIZES.items():
        lab = pd.DataFrame({"soc": match_summary(carbon[dataset == name], SOC[name]).round(2)})
        traits = everywhere[dataset == name].reset_index(drop=True)
        soils[name] = traits.join(as_scanned(rng, lab, VARIETY)).assign(
            sample_id=[f"SIM-{name}{number:04d}" for number in range(1, size + 1)],
            lab_soc=lab["soc"],
        )
    return soils


def _water_retention(rng: np.random.Generator, soils: pd.DataFrame) -> Array:
    """Scores that rank soils by the water they hold: clay and humus help, chance does the rest."""
    scores: Array = (soils["clay"] / 10 + soils["soc"] + rng.normal(size=len(soils))).to_numpy()
    return scores


def _field_moisture(
    rng: np.random.Generator, soils: dict[str, pd.DataFrame], name: str
) -> dict[str, Array]:
    return {"field": match_summary(_water_retention(rng, soils[name]), FIELD_MOISTURE[name])}


def _drying_series(rng: np.random.Generator, soils: pd.DataFrame) -> dict[str, Array]:
    moisture = match_summary(_water_retention(rng, soils), WETTEST)
    series = {"wet1": moisture}
    for level, mean in enumerate(REWETTED_MEANS[1:], start=2):
        # Each dish loses its own share of the day's evaporation, and none gains water.
        daily_loss = np.log(moisture.mean() / mean) * rng.lognormal(0, 0.2, len(soils))
        moisture = moisture * np.exp(-daily_loss)
        moisture *= mean / moisture.mean()
        series[f"wet{level}"] = moisture
    return series


def _scan(
    rng: np.random.Generator, soils: pd.DataFrame, moist_conditions: dict[str, Array]
) -> pd.DataFrame:
    """Scan every soil dry, then at the moisture of each further condition."""
    ratio = absorption_over_scattering(soils, ASD.nm)

    def table(condition: str, moisture: Array, spectra: Array) -> pd.DataFrame:
        labels = soils[["sample_id"]].assign(
            condition=condition, soc=soils["lab_soc"], moisture=moisture.round(2)
        )
        return ASD.table(labels, ASD.measure(rng, spectra))

    tables = [table("dry", np.zeros(len(soils)), reflectance(ratio))]
    for condition, moisture in moist_conditions.items():
        wet = field_reflectance if condition == "field" else moist_reflectance
        tables.append(table(condition, moisture, wet(rng, soils, ratio, moisture, ASD.nm)))
    return pd.concat(tables, ignore_index=True)
