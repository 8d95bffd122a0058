"""Linear models as plain coefficients, for use in other software."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from soilspec_cli.data.grid import shown
from soilspec_cli.report.records import Result


def coefficients(result: Result) -> Iterator[pd.DataFrame]:
    """The intercept and a coefficient for each preprocessed band, with the correction folded in."""
    for (run, target), fit in result.fits.items():
        if fit.terms is not None:
            places, unit = shown(fit.wavelengths, fit.axis)
            bands = [f"{place:.10g}{'' if unit == 'nm' else unit}" for place in places]
            yield pd.DataFrame(
                {
                    "run": run,
                    "target": target,
                    "transform": fit.transform,
                    "term": ["intercept", *bands],
                    "coefficient": fit.terms,
                    "vip": np.nan if fit.importance is None else np.r_[np.nan, fit.importance],
                    "data": result.data,
                }
            )
