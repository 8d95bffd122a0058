"""Seven farms of LimeSoDa, each with carbon or organic matter, pH and clay."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.datasets.public import PublicData, read_r

COMMIT = "28b0638bfab305fc27872135610a3b8bf8a9dd9a"
BASE_URL = f"https://raw.githubusercontent.com/JonasSchmidinger/LimeSoDa/{COMMIT}/data"
SHA256 = {
    "SL.125.rda": "931101071d754f9f76116b9433023f6ca768f2c543225527e23eb77756ee3755",
    "SSP.460.rda": "a570d444a0333d7b6f253235196353c0fb44fd313e0552abedf81e2758f4eef8",
    "MG.44.rda": "765a645016693c7c0472f7fddf0b7f36832e9354307681f643c00f9fbc9e9e25",
    "SP.231.rda": "5dc5f4d16245a42a05c983200cb487f389f183d241869daf483db8385dade28b",
    "RP.62.rda": "4c34ebe2dc2a6f2adb2719d0720f3b1d92ca364c827c41c26e264b11e90317b9",
    "NRW.115.rda": "135b081349b9616e44bdfe23b412ca8186f5518a28a7a279d672dfcf672facd4",
    "H.138.rda": "944aa5620202d3624ad36f012950ac1338030db6d53d2c58672f6db1bde9d8ce",
}
CARBON_IN_ORGANIC_MATTER = 0.58
IN_GRAMS_PER_DM3 = "MG.44"
CREDIT = f"""# LimeSoDa

Schmidinger et al. (2025), LimeSoDa: a dataset collection for benchmarking of machine learning
regressors in digital soil mapping. Licence: CC BY-SA 4.0, which these tables keep. Converted from
github.com/JonasSchmidinger/LimeSoDa, at commit {COMMIT}.

Each table has a farm's scans in percent reflectance, `carbon`, `ph`, `clay` and the benchmark's
`fold`. Carbon and clay are in %: carbon is 0.58 of organic matter for SL.125 and SP.231, and
MG.44's g/dm³ are taken as tenths of a per cent. SP.231 and RP.62 were scanned in the field, and
NRW.115 and H.138 in the mid-infrared. The ids are row numbers. Other sensors are left out.
"""


def _tables(files: list[Path]) -> Iterator[pd.DataFrame]:
    for file in files:
        farm = read_r(file)
        table = farm["Dataset"].reset_index(drop=True)
        scale = 0.1 if file.stem == IN_GRAMS_PER_DM3 else 1
        if "SOM_target" in table:
            table["SOC_target"] = CARBON_IN_ORGANIC_MATTER * table["SOM_target"]
        lab = {
            "sample_id": [f"{file.stem}-{row + 1:03d}" for row in table.index],
            "fold": np.asarray(farm["Folds"], dtype=int),
            "carbon": (scale * table["SOC_target"]).round(10),
            "ph": table["pH_target"],
            "clay": (scale * table["Clay_target"]).round(10),
        }
        yield pd.DataFrame(lab).join(table.filter(regex="^w[ln]_"))


TABLES = [f"{Path(name).stem}.csv.gz" for name in SHA256]
LIMESODA = PublicData(BASE_URL, SHA256, TABLES, _tables, CREDIT)
