"""Every model, correction, step and table format at the papers' size and at ten times that."""

import gzip
from collections.abc import Callable
from pathlib import Path

from benchmarks.inputs import COARSE, FINE, config, frame, mixtures, table
from benchmarks.measure import Cost, Row, Rows, best_of, soilspec
from soilspec_cli import read_spectra
from soilspec_cli.preprocess.preprocessing import Preprocessing
from soilspec_cli.preprocess.registry import STEPS

SIZES = (1_500, 15_000)
RUNS = {
    "PLS, with the report": {"model": "pls", "report": True},
    "EPO search + PLS": {
        "model": "pls",
        "correction": {"type": "epo", "source": "field", "dimensions": {"from": 1, "to": 10}},
    },
    "DS + PLS": {"model": "pls", "correction": {"type": "ds", "source": "field"}},
    "GLSW + MBL": {"model": "mbl", "correction": {"type": "glsw", "source": "field"}},
    "spiked PLS": {"model": "pls", "spiking": {"source": "field", "weight": 5}},
    "MBL with a local GP": {"model": {"type": "mbl", "local": "gp"}},
    "Lasso": {"model": "bayesian_lasso"},
    "Lasso on the bands": {"model": {"type": "bayesian_lasso", "components": "bands"}},
}
STEP_SETTINGS = {
    "savgol": {"window_nm": 11},
    "trim": {"range_nm": (400, 2400)},
    "exclude": {"ranges_nm": (1350, 1450)},
    "resample": {"step_nm": 2.5},
    "msc": {"reference": list(range(2_151))},
}


def _grows(job: str, measure: Callable[[int], Cost | float], sizes: tuple[int, int] = SIZES) -> Row:
    costs = [measure(size) for size in sizes]
    small, large = (getattr(cost, "seconds", cost) for cost in costs)
    shown = [str(cost) if isinstance(cost, Cost) else f"{cost:.3g} s" for cost in costs]
    return Row(
        f"{job}, {sizes[1]:,} scans",
        shown[1],
        f"{sizes[0]:,}: {shown[0]}",
        f"{large / small:.1f}× the time",
    )


def growth(scratch: Path) -> Rows:
    def run(size: int, bands: slice, settings: dict) -> Cost:
        path = config(scratch, table(scratch, size, bands), **settings)
        return soilspec("run", path, "--out", scratch / "run")

    def step(size: int, name: str) -> float:
        scans, recipe = mixtures(size, FINE), [(name, STEP_SETTINGS.get(name, {}))]
        return best_of(lambda: Preprocessing(recipe, scans.wavelengths).apply(scans))[0]

    def read(size: int, suffix: str) -> float:
        path = scratch / f"scans{suffix}"
        if suffix == ".parquet":
            frame(mixtures(size, COARSE)).to_parquet(path)
        elif suffix == ".xlsx":
            frame(mixtures(size, COARSE)).to_excel(path, index=False)
        else:
            path.write_bytes(gzip.compress(table(scratch, size, COARSE).read_bytes(), 1))
        return best_of(lambda: read_spectra(path, "reflectance"))[0]

    for name, settings in RUNS.items():
        yield _grows(f"`run`, {name}", lambda size, s=settings: run(size, COARSE, s))
    for model in ("pls", "mbl"):
        yield _grows(
            f"`run`, {model.upper()} on 2,151 bands",
            lambda size, m=model: run(size, FINE, {"model": m}),
        )
    yield _grows(
        "`inspect`, 2,151 bands", lambda size: soilspec("inspect", table(scratch, size, FINE))
    )
    for name in STEPS:
        yield _grows(f"Python, {name}, 2,151 bands", lambda size, n=name: step(size, n))
    for suffix in (".csv.gz", ".parquet", ".xlsx"):
        yield _grows(f"Python, reading {suffix}", lambda size, s=suffix: read(size, s))
