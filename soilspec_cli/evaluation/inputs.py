"""All that an experiment needs, so that a machine with none of the files can run it."""

import time
from dataclasses import dataclass
from itertools import product

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import blaming
from soilspec_cli.common.notes import collecting
from soilspec_cli.config.schema import Experiment, Run
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.datasets.defaults import with_conditions
from soilspec_cli.datasets.store import Store
from soilspec_cli.report.records import MeanSpectrum

MOST_SETS = 4
MOST_CONDITIONS = 10


@dataclass(frozen=True)
class Inputs:
    experiment: Experiment
    soils: dict[str, Datasets]  # by run
    hashes: dict[str, str]
    mean_spectra: dict[str, list[MeanSpectrum]] | None  # only where there is to be a page
    notes: list[str]
    seconds: float


def read_inputs(experiment: Experiment, store: Store, report: bool = False) -> Inputs:
    started = time.perf_counter()
    with collecting() as notes, blaming(str(experiment.path)):
        experiment = with_conditions(experiment, store)
        first = experiment.runs[0]
        soils = {run.name: store.datasets(run, experiment.unstated) for run in experiment.runs}
        for own, column in product(soils.values(), experiment.output.errors_by):
            own.pool.require(column)
        means = (
            _mean_spectra(first, store, soils[first.name].library.wavelengths) if report else None
        )
    hashes = store.hashes(*experiment.runs)
    return Inputs(experiment, soils, hashes, means, notes, time.perf_counter() - started)


def _mean_spectra(run: Run, store: Store, used: Array) -> dict[str, list[MeanSpectrum]]:
    """Of the calibration sets, or else of the library, over the range that the model uses."""
    sets, unstated = dict(list(run.datasets.calibration.items())[:MOST_SETS]), MOIST
    if not sets:
        sets, unstated = {"library": run.datasets.library or []}, DRY
    if run.datasets.site:
        sets, unstated = {"site": run.datasets.site}, run.test_on
    found = {}
    for name, parts in sets.items():
        means = {}
        for scans in (store.raw(part).defaulting_to(unstated) for part in parts):
            inside = (scans.wavelengths >= used[0]) & (scans.wavelengths <= used[-1])
            for condition in scans.meta["condition"].unique()[:MOST_CONDITIONS]:
                rows = (scans.meta["condition"] == condition).to_numpy(bool)
                mean = np.mean(scans.values, axis=0, where=rows[:, None])
                shown = inside & np.isfinite(mean)
                means[condition] = MeanSpectrum(
                    condition, scans.wavelengths[shown], scans.axis, mean[shown]
                )
        if scans.unit == "reflectance":
            found[name] = list(means.values())
    return found
