"""What a lone corrected run's model gives with no correction, and on dry scans."""

from dataclasses import replace

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import collecting
from soilspec_cli.config.schema import Run
from soilspec_cli.data.conditions import DRY
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.evaluation.inputs import Inputs
from soilspec_cli.models.registry import MODELS
from soilspec_cli.report.records import DRY_SCANS, NO_CORRECTION
from soilspec_cli.training.folds import folds_of
from soilspec_cli.training.problem import Shared, pose
from soilspec_cli.training.train import train


def baselines(inputs: Inputs) -> pd.DataFrame | None:
    """The RMSE of each (columns) for each target (rows), on the run's own validation soils. A
    config with several runs states its own comparisons."""
    run, *others = inputs.experiment.runs
    soils = inputs.soils[run.name]
    corrects = run.source or (MODELS[run.model.type].takes.pairs and soils.calibration)
    if others or not corrects or run.test_on == DRY or soils.site:
        return None
    uncorrected = {"correction": None, "spiking": None, "tune_on": "calibration"}
    plain = run.model_copy(
        update=uncorrected | {"model": run.model.model_copy(update={"source": None})}
    )
    try:
        with collecting():  # notes on these fits would pass for notes on the run's
            folds = [fold for n in range(run.repeats) for fold in folds_of(run, soils, n)]
            errors = pd.concat(frame for fold in folds for frame in _squared_errors(plain, fold()))
    except InputError:  # as where only the added moist scans have lab values
        return None
    return np.sqrt(errors.groupby("target", sort=False).mean()).dropna(axis=1, how="all")


def _squared_errors(run: Run, fold: Datasets) -> list[pd.DataFrame]:
    tested = {NO_CORRECTION: fold.tested(run.test_on, [])}
    assert fold.validation is not None
    dry = fold.validation.in_condition(DRY) & np.isin(
        fold.validation.soil, tested[NO_CORRECTION].soil
    )
    if run.train_on == DRY and dry.any():
        tested[DRY_SCANS] = fold.validation.take(dry)
    frames = []
    # A model that takes pairs would correct with them. For any other they only bound its values.
    uncorrected = replace(fold, calibration={}) if MODELS[run.model.type].takes.pairs else fold
    for problem in pose(run, uncorrected, Shared()):
        predictor = train(problem, [], fold).predictor
        for name, scans in tested.items():
            predicted = predictor.possible_values(scans)
            squares = pd.DataFrame(
                (predicted - scans.lab_values(problem.targets)) ** 2, columns=problem.targets
            )
            frames.append(squares.melt(var_name="target", value_name=name))
    return frames
