"""National-library sizes."""

from pathlib import Path

import pandas as pd

from benchmarks.inputs import COARSE, FINE, config, table
from benchmarks.measure import Cost, Peer, Row, Rows, best_of, python, soilspec, versus
from soilspec_cli import read_spectra

EPO = {"type": "epo", "source": "field"}
READ = "import sys; from soilspec_cli import read_spectra; read_spectra(sys.argv[1], 'reflectance')"
STREAM = """
import sys
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.read import stream_spectra
for _ in stream_spectra(sys.argv[1], ReadOptions(unit="reflectance"), print): pass
"""


def reading(scratch: Path) -> Rows:
    path = table(scratch, 20_000, FINE)
    seconds, scans = best_of(lambda: read_spectra(path, "reflectance"))
    ours = Cost(seconds, python("-c", READ, path).megabytes)
    pandas = Peer("pandas.read_csv", best_of(lambda: pd.read_csv(path))[0])
    yield versus("Reading a 20,000 × 2,151 CSV", ours, pandas, 1, 3 * scans.values.nbytes / 1e6)


def _fit(scratch: Path, library: int, **settings: object) -> Cost:
    path = config(scratch, table(scratch, library, COARSE), **settings)
    return soilspec("fit", path, "--out", scratch / "model")


def _predict(scratch: Path, count: int, times: int = 1) -> Cost:
    scans = table(scratch, count, COARSE, seed=1)
    options = ["--unit", "reflectance", "--out", scratch / "predicted.csv"]
    return soilspec("predict", scratch / "model", scans, *options, times=times)


def predict(scratch: Path) -> Rows:
    _fit(scratch, 2_000, model="pls", correction=EPO, preprocessing=["absorbance"])
    small, large = _predict(scratch, 100_000), _predict(scratch, 1_000_000, times=3)
    path, job = table(scratch, 1_000_000, COARSE, seed=1), "`predict`, PLS, 1,000,000 × 201"
    reader = Peer("our reader alone", python("-c", STREAM, path, times=3).seconds)
    yield versus(job, large, reader, 1 / 1.5, 1000)
    pandas = python("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
    yield versus(job, large, Peer("pandas.read_csv alone", pandas.seconds), 1 / 1.5, 1000)
    growth = large.megabytes / small.megabytes
    yield Row(
        "Its memory", str(large), f"100,000 scans: {small}", f"{growth:.2f}×", "flat", growth < 1.25
    )


def large_mbl(scratch: Path) -> Rows:
    fitting = _fit(scratch, 50_000, model="mbl", correction=EPO)
    yield Row(
        "`fit`, MBL, library of 50,000",
        str(fitting),
        target="under 2,000 MB",
        met=fitting.megabytes < 2000,
    )
    few, many = _predict(scratch, 1_000), _predict(scratch, 10_000)
    growth = many.seconds / few.seconds
    yield Row(
        "`predict` with it, 10,000 scans",
        str(many),
        f"1,000 scans: {few}",
        f"{growth:.1f}× the time",
        "linear, under 2,000 MB",
        growth <= 10 and many.megabytes < 2000,
    )


def large_auto(scratch: Path) -> Rows:
    small, large = (
        _fit(scratch, n, model={"type": "auto", "source": "field"}) for n in (2_000, 20_000)
    )
    growth = large.seconds / small.seconds
    yield Row(
        "`fit`, `auto`, library of 20,000",
        str(large),
        f"2,000: {small}",
        f"{growth:.1f}× the time",
        "15× at most, under 4,000 MB",
        growth <= 15 and large.megabytes < 4000,
    )
