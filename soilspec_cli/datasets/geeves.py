"""The public Geeves soils: 391 dry scans, 100 of the soils also scanned after rewetting."""

import warnings
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from soilspec_cli.datasets.download import checked_files
from soilspec_cli.io.atomic import replacing
from soilspec_cli.io.outputs import first_line, refuse_overwriting
from soilspec_cli.io.write import write_csv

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


def fetch_geeves(
    out: Path, source: Path | None = None, base_url: str = BASE_URL, force: bool = False
) -> None:
    """Write library.csv.gz, pairs.csv.gz and CREDIT.md, from a download or a `source` folder."""
    fetched_before = first_line(out / "CREDIT.md") == CREDIT.splitlines()[0]
    for name in ("library.csv.gz", "pairs.csv.gz", "CREDIT.md"):
        refuse_overwriting(out / name, [], lambda _: fetched_before, force)
    with checked_files(base_url, SHA256, source) as files:
        soils, moisture = map(_load, files)
    lab = pd.DataFrame({ours: soils[theirs] for ours, theirs in LAB_COLUMNS.items()})
    lab.insert(0, "sample_id", [f"S{row + 1:03d}" for row in lab.index])
    with resources.files("soilspec_cli.datasets").joinpath("geeves_links.csv").open() as stream:
        links = pd.read_csv(stream).sort_values("datEPO_row")
    paired = lab.iloc[links["datsoilspc_row"] - 1].reset_index(drop=True)
    paired.insert(1, "condition", "")
    pairs = (
        _scan_table(paired.assign(condition=condition), moisture[key])
        for condition, key in CONDITIONS.items()
    )
    write_csv([_scan_table(lab, soils["spc"])], out / "library.csv.gz")
    write_csv(pairs, out / "pairs.csv.gz")
    with replacing(out / "CREDIT.md") as credit:
        credit.write_text(CREDIT, encoding="utf-8")


def _load(path: Path) -> Any:
    import rdata

    with warnings.catch_warnings():
        # rdata's own data frames cannot hold a matrix as a column, so take the plain R objects.
        warnings.filterwarnings("ignore", "Missing constructor")
        return rdata.read_rda(path, constructor_dict={})[path.stem]


def _scan_table(meta: pd.DataFrame, matrix: Any) -> pd.DataFrame:
    headers = [str(nm) for nm in matrix.coords["dim_1"].values]
    return pd.concat([meta, pd.DataFrame(np.round(matrix.values, 6), columns=headers)], axis=1)
