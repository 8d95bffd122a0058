"""Local PLS and weighted-average PLS, with all cases advancing together."""

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.models.mbl.neighbourhood import Neighbourhood
from soilspec_cli.models.pls_kernel import reweighted


def local_pls(
    hood: Neighbourhood, counts: tuple[int, ...], scale: bool, distance_predictors: bool
) -> Array:
    """One prediction per case: the average over `counts`, each weighted by 1 / (RMS of the query's
    unexplained part × RMS of the coefficients). One count gives plain local PLS."""
    columns, query = hood.predictors(distance_predictors)
    used = np.arange(len(query)) < len(hood.query) + hood.sizes[:, None]
    columns, query = columns - columns[1], query - columns[1]
    mean, variance = hood.moments(columns)
    factor = used / np.sqrt(variance) if scale else used
    members, count = hood.members, hood.members.sum(axis=1)
    spectrum = (hood.queries(columns, query) - mean) * factor
    unexplained, coefficients = spectrum.copy(), np.zeros_like(spectrum)
    weighted, weights = np.zeros(len(count)), np.zeros(len(count))
    counts = tuple(min(count, *columns.shape) for count in counts)
    parts = reweighted(columns, hood.y, members, counts[-1], factor)
    for index, part in enumerate(parts, start=1):
        coefficients += part.slope[:, None] * part.rotation
        score = np.vecdot(spectrum, part.rotation)
        unexplained -= (score / np.where(part.slope, part.score_squares, np.inf))[
            :, None
        ] * part.product
        if index in counts:
            spread = np.vecdot(unexplained, unexplained) * np.vecdot(coefficients, coefficients)
            weight = 1 / np.sqrt(np.maximum(spread, 1e-200))
            weighted += weight * np.vecdot(spectrum, coefficients)
            weights += weight
    return np.asarray(members @ hood.y / count + weighted / weights)
