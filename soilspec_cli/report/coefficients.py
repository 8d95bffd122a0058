"""PLS models as plain coefficients, for use in other software."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from soilspec_cli.data.scans import DRY
from soilspec_cli.experiment.runner import Result
from soilspec_cli.models.pls import PLS


def coefficients(result: Result) -> Iterator[pd.DataFrame]:
    """The intercept and a coefficient for each preprocessed band, with the correction folded in."""
    for (run, target), (job, tuned) in result.fits.items():
        model = tuned.chosen.model
        if not isinstance(model, PLS):
            continue
        grid = job.trainers[0].scans.wavelengths
        yield pd.DataFrame(
            {
                "run": run,
                "target": target,
                "transform": model.transform_.name,
                "term": ["intercept", *(f"{nm:.10g}" for nm in grid)],
                "coefficient": tuned.chosen.linear_terms[:, int(job.run.test_on != DRY)],
                "vip": np.r_[np.nan, model.vip_],
                "data": result.data,
            }
        )
