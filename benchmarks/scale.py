"""National-library sizes."""

from pathlib import Path

import pandas as pd

from benchmarks.inputs import COARSE, FINE, config, table
from benchmarks.measure import Cost, Peer, Row, Rows, best_of, python, soilspec, versus
from soilspec_cli import read_spectra

EPO = {"type": "epo", "source": "field"}
READ = "import sys; from soilspec_cli import read_spectra; read_spectra(sys.argv[1], 'reflectance')"


def reading(scratch: Path) -> Rows:
    path = table(scratch, 20_000, FINE)
    seconds, _ = best_of(lambda: read_spectra(path, "reflectance"))
    ours = Cost(seconds, python("-c", READ, path).megabytes)
    pandas = Peer("pandas.read_csv", best_of(lambda: pd.read_csv(path))[0])
    yield versus("Reading a 20,000 × 2,151 CSV", ours, pandas)


def _fit(scratch: Path, library: int, **settings: object) -> Cost:
    path = config(scratch, table(scratch, library, COARSE), **settings)
    return soilspec("fit", path, "--out", scratch / "model")


def _predict(scratch: Path, count: int, times: int = 1) -> Cost:
    scans = table(scratch, count, COARSE, seed=1)
    options = ["--unit", "reflectance", "--out", scratch / "predicted.csv"]
    return soilspec("predict", scratch / "model", scans, *options, times=times)


def predict(scratch: Path) -> Rows:
    _fit(scratch, 2_000, model="pls", correction=EPO, preprocessing=["absorbance"])
    ours, path = _predict(scratch, 1_000_000), table(scratch, 1_000_000, COARSE, seed=1)
    pandas = python("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
    yield versus("`predict`, PLS, 1,000,000 × 201", ours, Peer("pandas.read_csv", pandas.seconds))


def large_mbl(scratch: Path) -> Rows:
    yield Row(
        "`fit`, EPO + MBL, 50,000 × 201", str(_fit(scratch, 50_000, model="mbl", correction=EPO))
    )
    yield Row("`predict` with it, 10,000 scans", str(_predict(scratch, 10_000)))


def large_auto(scratch: Path) -> Rows:
    fitting = _fit(scratch, 20_000, model={"type": "auto", "source": "field"})
    yield Row("`fit`, `auto` with moist pairs, 20,000 × 201", str(fitting))


def large_library(scratch: Path) -> Rows:
    path, own = table(scratch, 100_000, COARSE), scratch / "library.yaml"
    own.write_text(
        f"datasets: {{library: {{path: '{path}', unit: reflectance}}}}\ntargets: soc\nmodel: auto\n"
    )
    choosing = [path, "--unit", "reflectance", "--n", 200, "--out", scratch / "chosen.csv"]
    yield Row("`select`, 200 of 100,000 × 201", str(soilspec("select", *choosing)))
    yield Row("`screen`, 100,000 × 201", str(soilspec("screen", own, "--out", scratch / "screen")))
    yield Row("`fit`, `auto`, 100,000 × 201", str(soilspec("fit", own, "--out", scratch / "model")))
    yield Row("`predict` with it, 10,000 scans", str(_predict(scratch, 10_000)))
