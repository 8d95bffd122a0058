"""One run's scores over all its repeats."""

import numpy as np
import pandas as pd

from soilspec_cli.common.scores import score
from soilspec_cli.report.records import ANSWER

FEWEST_FOR_SD = 5  # scans in a repeat; with fewer, its RMSE is little more than one error


def pooled(metrics: pd.DataFrame, predictions: pd.DataFrame) -> dict[str, float]:
    """The scores of all the repeats' predictions together, for one run and target. A mean of each
    repeat's would turn the RMSE into the mean absolute error as the repeats grow small."""
    scores = scores_of(predictions)
    for name, power in (("rmse_honest", 2), ("flagged", 1)):
        scores[name] = np.average(metrics[name] ** power, weights=metrics["n"]) ** (1 / power)
    if metrics["n"].min() >= FEWEST_FOR_SD:
        scores |= metrics[list(scores)].std().add_suffix("_sd").to_dict()
    return scores


def scores_of(predictions: pd.DataFrame) -> dict[str, float]:
    return score(*predictions.loc[predictions["observed"].notna(), ANSWER].to_numpy(float).T)
