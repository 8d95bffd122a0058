"""The public soils under `SOILSPEC_TEST_DATA`, as datasets for a config."""

import warnings

import numpy as np
import pandas as pd
import rdata

# The column that gives each farm's carbon in %, and by what factor.
FARMS = {
    "SL.125": ("SOM_target", 0.58),
    "SSP.460": ("SOC_target", 1),
    "MG.44": ("SOC_target", 0.1),
    "SP.231": ("SOM_target", 0.58),
    "RP.62": ("SOC_target", 1),
    "NRW.115": ("SOC_target", 1),
    "H.138": ("SOC_target", 1),
}
VIS_NIR = list(FARMS)[:5]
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
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            table = _nirsoil(data) if name == "nirsoil" else _farm(name, data)
        table.set_axis(range(1, len(table) + 1)).to_csv(path, index_label="sample_id")
    return {"path": str(path), "unit": "absorbance" if name == "nirsoil" else "percent"}


def _farm(name, data):
    table = rdata.read_rda(data / f"limesoda/upstream/{name}.rda")[name]["Dataset"]
    column, factor = FARMS[name]
    lab = {
        "carbon": table[column] * factor,
        "ph": table["pH_target"],
        "clay": table["Clay_target"] * (0.1 if name == "MG.44" else 1),  # which is in g/dm³
    }
    return pd.DataFrame(lab).join(table.filter(regex="^w[ln]_"))


def _nirsoil(data):
    found = rdata.read_rda(data / "nirsoil/upstream/NIRsoil.RData", constructor_dict={})["NIRsoil"]
    names = {"carbon": "Ciso", "Nt": "Nt", "CEC": "CEC", "train": "train"}
    lab = {ours: np.ma.asarray(found[name], float).filled(np.nan) for ours, name in names.items()}
    bands = pd.DataFrame(found["spc"].values, columns=found["spc"].coords["dim_1"].values)
    return pd.DataFrame(lab).join(bands)
