"""A few lab values from a farm, with and without the ICRAF library. It needs SOILSPEC_TEST_DATA."""

import logging
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.config.load import load_config
from soilspec_cli.datasets.store import Store
from soilspec_cli.evaluation.inputs import read_inputs
from soilspec_cli.evaluation.runner import execute
from soilspec_cli.training.problem import Shared
from tests.real_soils import VIS_NIR, dataset

DRAWS = 12
PLS = {
    "preprocessing": ["absorbance", "snv"],
    "model": {"type": "pls", "transform": {"carbon": "sqrt"}},
    "bounds": "none",
}
BASELINE = "PLS, site alone", "random"


def one_farm(library: dict, site: dict) -> pd.DataFrame:
    """A third is held out, the same for every run."""
    alone, both = {"datasets": {"site": site}}, {"datasets": {"library": library, "site": site}}
    ways = {
        ("PLS, site alone", "random"): alone | PLS,
        ("PLS, weighted spiking", "random"): both | PLS,
        **{("auto, site alone", how): alone for how in ("random", "auto")},
        **{("auto", how): both for how in ("random", "auto", "kennard_stone", "kmeans")},
    }
    store, shared, found = Store(), Shared(), []
    for count in (10, 20):
        for (name, how), settings in ways.items():
            split = {"validation": 1 / 3, "site": count, "select": how, "repeats": DRAWS}
            config = {"targets": ["carbon", "ph"], "model": "auto", "split": split} | settings
            inputs = read_inputs(load_config(config), store)
            metrics = execute(inputs, shared, record_fits=False).metrics
            found.append(metrics.assign(run=name, select=how, count=count))
            if (name, how) == BASELINE:
                found.append(
                    _site_mean(inputs).assign(run="The site's mean", select=how, count=count)
                )
    return pd.concat(found)


def _site_mean(inputs) -> pd.DataFrame:
    (run,), (soils,), rows = inputs.experiment.runs, inputs.soils.values(), []
    for repeat in range(DRAWS):
        fold = run.splitter.folds(soils, repeat)[0]()
        for target in run.targets:
            errors = fold.validation.lab[target] - np.nanmean(fold.site.lab[target])
            rows.append({"target": target, "rmse": np.sqrt(np.mean(errors**2))})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    data = Path(os.environ["SOILSPEC_TEST_DATA"])
    with tempfile.TemporaryDirectory() as folder:
        icraf, *farms = (dataset(name, data, Path(folder)) for name in ("icraf", *VIS_NIR))
        metrics = pd.concat(
            one_farm(icraf, site | {"trust": "lab_units"}).assign(farm=name)
            for name, site in zip(VIS_NIR, farms, strict=True)
        )
    ways = ["run", "select"]
    logs = np.log(metrics.pivot_table("rmse", ways, ["count", "farm", "target"], sort=False))
    ratios = (logs - logs.loc[BASELINE]).T
    print("Mean RMSE over that of PLS on as many random site soils, as a geometric mean")
    for levels in (["count"], ["count", "farm"]):
        print(np.exp(ratios.groupby(level=levels).mean()).T.round(3).to_string())
    print("\nCoverage of the 90 % intervals, and the share of scans that are flagged")
    print(
        metrics.pivot_table(["coverage", "flagged"], ways, "count", sort=False).round(3).to_string()
    )
