"""Judging a config's claims by a paired bootstrap over soils."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.config.schema import Finding
from soilspec_cli.data.grid import regrid
from soilspec_cli.experiment.runner import Result
from soilspec_cli.models import pls_kernel

RESAMPLES = 2_000
VIP_RESAMPLES = 200
BLOCK = 200


@dataclass(frozen=True)
class Verdict:
    """The claim holds if the whole 95 % interval of `measure` lies above `needed`."""

    claim: str
    target: str
    measure: str
    value: float
    low: float
    high: float
    needed: float

    @property
    def outcome(self) -> str:
        if self.low > self.needed:
            return "holds"
        return "does not hold" if self.high < self.needed else "too close to tell"


def judge(result: Result) -> list[Verdict]:
    verdicts = []
    for finding in result.experiment.output.findings:
        for target in result.metrics["target"].unique():
            if all((run, target) in result.fits for run in finding.runs):
                test = _same_vip if finding.same_vip else _lower_error
                measure, values, needed = test(result, finding, target)
                low, high = np.nanpercentile(values[1:], [2.5, 97.5])
                verdicts.append(
                    Verdict(finding.claim, target, measure, values[0], low, high, needed)
                )
    return verdicts


def _counts(soils: int, resamples: int) -> Iterator[Array]:
    """How often each soil is drawn, a row per resample; the very first row is the data itself."""
    random = np.random.default_rng(0)
    yield np.ones((1, soils))
    for _ in range(resamples // BLOCK):
        drawn = random.integers(soils, size=(BLOCK, soils)) + soils * np.arange(BLOCK)[:, None]
        yield (
            np.bincount(drawn.ravel(), minlength=BLOCK * soils).reshape(BLOCK, soils).astype(float)
        )


def _lower_error(result: Result, finding: Finding, target: str) -> tuple[str, Array, float]:
    rows = result.predictions
    rows = rows[
        (rows["target"] == target) & rows["run"].isin(finding.runs) & rows["observed"].notna()
    ]
    by_soil = ((rows["predicted"] - rows["observed"]) ** 2).groupby(
        [rows["sample_id"], rows["run"]]
    )
    squares, scans = (
        part.unstack(fill_value=0)[finding.runs].to_numpy()
        for part in (by_soil.sum(), by_soil.size())
    )
    with np.errstate(all="ignore"):
        rmse = np.vstack(
            [np.sqrt(n @ squares / (n @ scans)) for n in _counts(len(scans), RESAMPLES)]
        ).T
        if finding.towards is not None:
            # Stated as a ratio, which stays meaningful where there was hardly any loss to recover.
            half_way = (rmse[1] + rmse[2]) / 2
            measure = (
                f"mean RMSE of {finding.than} and {finding.towards} ÷ RMSE of {finding.better}"
            )
            return measure, half_way / rmse[0], 1.0
        return (
            f"RMSE of {finding.than} ÷ RMSE of {finding.better}",
            rmse[1] / rmse[0],
            finding.times,
        )


def _same_vip(result: Result, finding: Finding, target: str) -> tuple[str, Array, float]:
    fits = [result.fits[run, target] for run in finding.runs]
    soils = pd.Index(np.concatenate([job.trainers[0].scans.ids for job, _ in fits])).unique()
    counts = np.vstack(list(_counts(len(soils), VIP_RESAMPLES)))
    grid, important = fits[0][0].trainers[0].scans.wavelengths, []
    for job, tuned in fits:
        trainer = job.trainers[0]
        X = tuned.chosen.inputs(trainer.scans)[0]
        weights = counts[:, soils.get_indexer(trainer.scans.ids)] * trainer.weight
        y, count = trainer.transform.forward(trainer.y), max(tuned.chosen.model.components_, 1)
        parts = pls_kernel.reweighted(X - X.mean(axis=0), y, weights, count)
        w, _, _, slopes, squares = map(np.array, zip(*parts, strict=True))
        vip = pls_kernel.vip(w, slopes, squares)
        important.append(np.nan_to_num(regrid(vip, trainer.scans.wavelengths, grid)) > 1)
    overlap = np.sum(important[0] & important[1], axis=1) / np.sum(
        important[0] | important[1], axis=1
    )
    return (
        f"of the bands with VIP > 1 in {' or '.join(finding.runs)}, the share in both",
        overlap,
        0.5,
    )
