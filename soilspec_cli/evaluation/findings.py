"""Judging a config's claims by a paired bootstrap over soils."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.config.schema import Finding
from soilspec_cli.data.grid import regrid
from soilspec_cli.evaluation.trial import Trial
from soilspec_cli.predictor.predictor import corrected
from soilspec_cli.report.records import Result, Verdict
from soilspec_cli.training.train import Trained

RESAMPLES = 2_000
VIP_RESAMPLES = 200
BLOCK = 200


def judge(result: Result, fits: Sequence[tuple[Trial, Trained]]) -> list[Verdict]:
    by_name = {(fit[0].run.name, t): fit for fit in fits for t in fit[0].problem.targets}
    verdicts = []
    for finding in result.experiment.output.findings:
        for target in result.metrics["target"].unique():
            if not all((run, target) in by_name for run in finding.runs):
                continue
            measure, values, needed = (
                _same_vip(finding, [by_name[run, target] for run in finding.runs])
                if finding.same_vip
                else _lower_error(result, finding, target)
            )
            low, high = np.nanpercentile(values[1:], [2.5, 97.5])
            built_in = result.built_in.issuperset(finding.runs)
            found = values[0], low, high, needed, len(values) - 1
            verdicts.append(Verdict(finding.claim, target, measure, *found, built_in))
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


def _same_vip(finding: Finding, fits: list[tuple[Trial, Trained]]) -> tuple[str, Array, float]:
    soils = pd.Index(np.concatenate([trial.problem.scans.soil for trial, _ in fits])).unique()
    counts = np.vstack(list(_counts(len(soils), VIP_RESAMPLES)))
    grid, important = fits[0][0].tested.wavelengths, []
    for trial, trained in fits:
        problem, predictor = trial.problem, trained.predictor
        weights = counts[:, soils.get_indexer(problem.scans.soil)] * problem.weight
        X = corrected(predictor.correction, problem.scans)
        vip = predictor.model.importance((X, problem.Y[:, 0], weights))
        important.append(np.nan_to_num(regrid(vip, problem.scans.wavelengths, grid)) > 1)
    overlap = np.sum(important[0] & important[1], axis=1) / np.sum(
        important[0] | important[1], axis=1
    )
    return (
        f"of the bands with VIP > 1 in {' or '.join(finding.runs)}, the share in both",
        overlap,
        0.5,
    )
