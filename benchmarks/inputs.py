"""Large inputs, made by mixing the simulated soils."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.measure import ROOT
from soilspec_cli import Scans, read_spectra
from soilspec_cli.io.write import write_csv

SAMPLES = ROOT / "data_samples/honghu"
COARSE, FINE = slice(50, 2051, 10), slice(None)  # 201 and 2,151 bands
CHUNK = 10_000


@cache
def _library() -> Scans:
    return read_spectra(SAMPLES / "library.csv.gz", "reflectance")


def mixtures(count: int, bands: slice, seed: int = 0) -> Scans:
    library, random = _library(), np.random.default_rng(seed)
    picks, shares = (
        random.integers(len(library), size=(3, count)),
        random.dirichlet([0.5] * 3, count).T,
    )
    values = sum(
        s[:, None] * library.values[:, bands][p] for p, s in zip(picks, shares, strict=True)
    )
    values = np.round(values + random.normal(0, 3e-4, values.shape), 5)
    soc = np.sum(library.numbers("soc")[picks] * shares, axis=0).round(2)
    meta = pd.DataFrame({"sample_id": [f"m{seed}-{row}" for row in range(count)], "soc": soc})
    return replace(
        library,
        meta=meta.assign(condition="dry"),
        wavelengths=library.wavelengths[bands],
        values=values,
    )


def frame(scans: Scans) -> pd.DataFrame:
    bands = pd.DataFrame(scans.values, columns=[f"{nm:g}" for nm in scans.wavelengths])
    return pd.concat([scans.meta, bands], axis=1)


def table(folder: Path, count: int, bands: slice, seed: int = 0) -> Path:
    path = folder / f"scans-{count}-{bands.step}-{seed}.csv"
    if not path.exists():
        starts = range(0, count, CHUNK)
        write_csv((frame(mixtures(min(CHUNK, count - s), bands, seed + s)) for s in starts), path)
    return path


def config(folder: Path, library: Path, **settings: object) -> Path:
    def entry(path: Path) -> dict[str, str]:
        return {"path": str(path), "unit": "reflectance"}

    datasets = {
        "library": entry(library),
        "calibration": {"field": entry(SAMPLES / "field_pairs.csv.gz")},
        "validation": entry(SAMPLES / "validation.csv.gz"),
    }
    path = folder / "config.yaml"
    path.write_text(
        yaml.safe_dump({"datasets": datasets, "targets": ["soc"], "report": False} | settings)
    )
    return path
