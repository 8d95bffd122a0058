"""One run's scores over all its repeats."""

import numpy as np
import pandas as pd

from soilspec_cli.common.scores import score

FEWEST_FOR_SD = 5  # scans in a repeat; with fewer, its RMSE is little more than one error


def pooled(metrics: pd.DataFrame, predictions: pd.DataFrame) -> dict[str, float]:
    """The scores of all the repeats' predictions together, for one run and target. A mean of each
    repeat's would turn the RMSE into the mean absolute error as the repeats grow small."""
    known = predictions.loc[
        predictions["observed"].notna(), ["observed", "predicted", "lower", "upper"]
    ]
    scores = score(*known.to_numpy(float).T)
    for name, power in (("rmse_honest", 2), ("flagged", 1)):
        scores[name] = np.average(metrics[name] ** power, weights=metrics["n"]) ** (1 / power)
    if metrics["n"].min() >= FEWEST_FOR_SD:
        scores |= metrics[list(scores)].std().add_suffix("_sd").to_dict()
    return scores
