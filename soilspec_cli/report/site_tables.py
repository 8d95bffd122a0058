"""What the library added to a site, and what more lab values would."""

import numpy as np
import pandas as pd

from soilspec_cli.report.records import BOTH, SITE_ALONE, SiteAnswers
from soilspec_cli.report.tables import ResultsTable, format_score

SOURCES = "Did the library help? The RMSE from each source, on the same soils"
CURVE = "What would more lab values buy? The RMSE with so many"
GAIN = "Library's gain"
FORECAST = (
    "Extrapolated: from the trend of the others, and no faster than one over the square root."
)


def site_tables(answers: SiteAnswers) -> list[ResultsTable]:
    sources = _table(SOURCES, answers.sources, [])
    if BOTH in answers.sources:
        gain = 1 - answers.sources[BOTH] / answers.sources[SITE_ALONE]
        sources.text[GAIN] = ["" if np.isnan(share) else f"{share:z.0%}" for share in gain]
    curve = answers.curve.rename(columns=str)
    if answers.curve.shape[1] < 2:
        return [sources]
    double = 2 * answers.curve.columns[-1]
    curve[f"{double}, extrapolated"] = answers.curve.apply(_extrapolated, axis=1, count=double)
    return [sources, _table(CURVE, curve, [FORECAST])]


def _extrapolated(errors: pd.Series, count: int) -> float:
    """A power law. More lab values cannot make things worse, whatever a few noisy points say."""
    if len(errors := errors.dropna()) < 2:
        return np.nan
    slope = np.polyfit(np.log(errors.index.to_numpy(float)), np.log(errors), 1)[0]
    return float(errors.iloc[-1] * (count / errors.index[-1]) ** np.clip(slope, -0.5, 0))


def _table(title: str, errors: pd.DataFrame, notes: list[str]) -> ResultsTable:
    text = errors.map(lambda value: format_score({"rmse": value}, "rmse"))
    labelled = text.rename_axis(["Run", "Target"]).reset_index()
    return ResultsTable(title, labelled, errors.reset_index(), 2, {}, notes)
