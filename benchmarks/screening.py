"""How many planted faults `screen` finds on real farms. It needs SOILSPEC_TEST_DATA."""

import logging
import os
import tempfile
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from soilspec_cli import screen
from tests.planted import planted
from tests.real_soils import FARMS, TARGETS, dataset

DRAWS = 10


def one_draw(farm: str, entry: dict, seed: int) -> dict:
    logging.disable(logging.WARNING)
    table, touched = planted(pd.read_csv(entry["path"], dtype={0: str}), TARGETS[farm], seed)
    table.to_parquet(path := f"{entry['path']}{seed}.parquet", index=False)
    config = {"datasets": {"library": entry | {"path": path}}, "targets": TARGETS[farm]}
    named = set(screen(config | {"model": "auto"})["sample_id"])
    untouched = set(table["sample_id"]).difference(*touched.values())
    found = {fault: bool(ids & named) for fault, ids in touched.items()}
    shares = {
        "all": sum(found.values()) / len(found),
        "untouched": len(named & untouched) / len(untouched),
    }
    return {"farm": farm} | found | shares


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        shared = Path(os.environ["SOILSPEC_TEST_DATA"])
        entries = {farm: dataset(farm, shared, Path(scratch)) for farm in FARMS}
        jobs = (delayed(one_draw)(*item, seed) for item in entries.items() for seed in range(DRAWS))
        shares = pd.DataFrame(Parallel(-1)(jobs)).groupby("farm", sort=False).mean()
    shares.loc["mean"] = shares.mean()
    print("The share of planted faults found, and of untouched soils named")
    print(shares.round(3).to_string())
