"""The public Geeves soils: 391 dry scans, 100 of the soils also scanned after rewetting."""

from importlib import resources
from pathlib import Path

import pandas as pd

from soilspec_cli.datasets.public import PublicData, read_r, with_matrix

COMMIT = "cfd1758b3f0b8c9c33a860bac130c47faaa0fb53"
BASE_URL = f"https://raw.githubusercontent.com/AlexandreWadoux/soilspec/{COMMIT}/data"
SHA256 = {
    "datsoilspc.rda": "fe9d41c29d9332dbf8f8b6814f49719c4b28b4d03a1ea083df95231fdecd2890",
    "datEPO.rda": "dd0def32667663329d5c4f63f2c0c2065e891a40744563eac6aaea9d25080cbd",
}
LAB_COLUMNS = {"total_carbon": "TotalCarbon", "clay": "clay", "silt": "silt", "sand": "sand"}
CONDITIONS = {"dry": "spectra0", "wet": "spectra1", "drying": "spectra2"}
CREDIT = f"""# The Geeves soils

Soils: Geeves et al. (1994), CSIRO. Moisture scans: Minasny et al. (2011), Geoderma 167:118.
Converted from A. Wadoux's R package (MIT licence), github.com/AlexandreWadoux/soilspec, at commit
{COMMIT}.

- `library.csv.gz`: 391 dry scans as reflectance, with carbon and texture in %.
- `pairs.csv.gz`: 100 of those soils dry, rewetted (`wet`) and `drying`, as absorbance.

The source has no sample ids. The link from each pair to its library soil is model-inferred, from
equal carbon and the closest dry spectrum; the pairs' ids and texture depend on it.
"""


def _tables(files: list[Path]) -> list[pd.DataFrame]:
    # rdata's own data frames cannot hold a matrix as a column, so take the plain R objects.
    soils, moisture = (read_r(file, constructor_dict={}) for file in files)
    lab = pd.DataFrame({ours: soils[theirs] for ours, theirs in LAB_COLUMNS.items()})
    lab.insert(0, "sample_id", [f"S{row + 1:03d}" for row in lab.index])
    with resources.files("soilspec_cli.datasets").joinpath("geeves_links.csv").open() as stream:
        links = pd.read_csv(stream).sort_values("datEPO_row")
    paired = lab.iloc[links["datsoilspc_row"] - 1].reset_index(drop=True)
    paired.insert(1, "condition", "")
    pairs = (
        with_matrix(paired.assign(condition=condition), moisture[key])
        for condition, key in CONDITIONS.items()
    )
    return [with_matrix(lab, soils["spc"]), pd.concat(pairs)]


GEEVES = PublicData(BASE_URL, SHA256, ["library.csv.gz", "pairs.csv.gz"], _tables, CREDIT)
