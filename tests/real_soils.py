"""The public soils under `SOILSPEC_TEST_DATA`, as datasets for a config."""

import pandas as pd

from soilspec_cli.datasets.limesoda import LIMESODA
from soilspec_cli.datasets.nirsoil import NIRSOIL

FARMS = ["SL.125", "SSP.460", "MG.44", "SP.231", "RP.62", "NRW.115", "H.138"]
VIS_NIR = FARMS[:5]
TARGETS = {
    "geeves": ["carbon", "clay", "silt", "sand"],
    "icraf": ["carbon", "ph"],
    "nirsoil": ["carbon", "Nt", "CEC"],
} | {farm: ["carbon", "ph", "clay"] for farm in FARMS}


def dataset(name, shared, scratch):
    """The set's entry under `datasets`. Those that come as R files are written to `scratch`."""
    data = shared / "data"
    if name == "geeves":
        path, columns = data / "geeves/library.csv.gz", {"carbon": "total_carbon"}
        return {"path": str(path), "unit": "reflectance", "columns": columns}
    if name == "icraf":
        columns = {"sample_id": "Batch_Labid", "carbon": "ORGC", "ph": "PHH2O"}
        return {
            "path": str(data / "icraf/library.csv.gz"),
            "unit": "reflectance",
            "columns": columns,
        }
    path = scratch / f"{name}.csv"
    if not path.exists():
        if name == "nirsoil":
            train, test = NIRSOIL.convert([data / "nirsoil/upstream/NIRsoil.RData"])
            table = pd.concat([train.assign(train=1), test.assign(train=0)]).sort_index()
        else:
            (table,) = LIMESODA.convert([data / f"limesoda/upstream/{name}.rda"])
        table = table.assign(sample_id=table.index + 1).rename(columns={"Ciso": "carbon"})
        table.to_csv(path, index=False)
    return {"path": str(path), "unit": "absorbance" if name == "nirsoil" else "percent"}
