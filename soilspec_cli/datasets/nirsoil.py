"""NIRsoil: the 825 Belgian soils of the Chimiométrie 2006 challenge."""

from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.datasets.public import PublicData, read_r, with_matrix

COMMIT = "6637e0e13b3a593c751206b2c38d34730c533d01"
BASE_URL = f"https://raw.githubusercontent.com/l-ramirez-lopez/prospectr/{COMMIT}/data"
SHA256 = {"NIRsoil.RData": "fbd4ecf28d1e6d1ac046ad537d887e794102cb16c826ef150798623cc3012479"}
CREDIT = f"""# NIRsoil

Fernández Pierna and Dardenne (2008), Chemometrics and Intelligent Laboratory Systems 91, 94-98.
Converted from the R package prospectr (MIT licence), github.com/l-ramirez-lopez/prospectr, at
commit {COMMIT}.

`train.csv.gz` and `test.csv.gz` are the challenge's split: absorbance from 1100 to 2498 nm, with
`Nt` (g/kg), `Ciso` (%) and `CEC` (meq/100 g). The ids are row numbers.
"""


def _tables(files: list[Path]) -> list[pd.DataFrame]:
    soils = read_r(files[0], constructor_dict={})
    lab = pd.DataFrame(
        {name: np.ma.asarray(soils[name], float).filled(np.nan) for name in ("Nt", "Ciso", "CEC")}
    )
    lab.insert(0, "sample_id", [f"N{row + 1:03d}" for row in lab.index])
    table, trains = with_matrix(lab, soils["spc"]), np.asarray(soils["train"]) == 1
    return [table[trains], table[~trains]]


NIRSOIL = PublicData(BASE_URL, SHA256, ["train.csv.gz", "test.csv.gz"], _tables, CREDIT)
