"""Both papers' input rows and findings on five seeds of the simulator, and on the Geeves soils."""

import logging
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT
from soilspec_cli import Result, run_experiment
from soilspec_cli.io.write import write_csv
from soilspec_cli.report.tables import summarise
from soilspec_cli.simulate.files import simulate_tables

SEEDS = range(5)
PAPERS = {"honghu_table2": "geeves_table2", "veris_table3": "geeves_table3"}


def verdicts(result: Result) -> pd.DataFrame:
    return pd.DataFrame(asdict(v) | {"outcome": v.outcome} for v in result.exhibits.verdicts)


def on_seed(seed: int) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(ROOT / "configs", Path(scratch, "configs"))
        for name, table in simulate_tables(seed).items():
            write_csv([table], Path(scratch, "data_samples", name))
        return {paper: run_experiment(Path(scratch, f"configs/{paper}.yaml")) for paper in PAPERS}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    by_seed = [on_seed(seed) for seed in SEEDS]
    for paper, on_real_soils in PAPERS.items():
        results = [found[paper] for found in by_seed]
        rows = pd.concat(map(summarise, results)).groupby(["run", "target"], sort=False)
        means = rows[["rmse", "published_rmse"]].mean()
        print(f"\n{paper}: mean RMSE over the seeds (simulated), and the paper's")
        print(means.assign(ratio=means["rmse"] / means["published_rmse"]).round(3).to_string())
        judged = pd.concat(map(verdicts, results))
        counts = judged.groupby(["claim", "target"], sort=False)["outcome"].value_counts()
        print(counts.unstack(fill_value=0, sort=False).to_string())
        real = verdicts(run_experiment(ROOT / f"configs/{on_real_soils}.yaml"))
        print(f"\n{on_real_soils} (real)")
        print(real[["claim", "target", "value", "outcome"]].round(2).to_string(index=False))
