"""How much a site's soils count, for a model that is spiked with them."""

from copy import copy
from dataclasses import replace

import numpy as np

from soilspec_cli.common.curves import Curve
from soilspec_cli.common.notes import collecting
from soilspec_cli.common.provenance import fingerprint
from soilspec_cli.predictor.covariates import covariate_table
from soilspec_cli.training.held_out import expected_rmse
from soilspec_cli.training.problem import Problem

WEIGHTS, COPIES = (1, 10, 100, 1_000, np.inf), (1, 3, 10, np.inf)


def with_best_site_weight(problem: Problem) -> tuple[Problem, list[Curve]]:
    """The weight with the least error on held-out site soils.
    The last that is tried leaves the library out."""
    if problem.from_site.all() or not problem.from_site.any():
        return problem, []
    weights = WEIGHTS if problem.takes.weights else COPIES
    tried, correction = [_weighted(problem, w) for w in weights], problem.corrections()[0]
    with collecting():
        errors = np.concatenate([expected_rmse(p, p.fit(correction, p.model())) for p in tried])
    shares = [float(np.average(p.from_site, weights=p.weight)) for p in tried]
    curve = Curve("Site shares of the weight", "RMSE", shares, errors, shares[errors.argmin()])
    return tried[errors.argmin()], [curve]


def _weighted(problem: Problem, weight: float) -> Problem:
    """For a model that takes no weights, the site's scans are repeated so many times. An
    infinite weight leaves the library out."""
    weighted = copy(problem)
    weighted.weight = np.where(problem.from_site, weight, problem.weight)
    if np.isinf(weight) or not problem.takes.weights:
        copies = problem.from_site if np.isinf(weight) else np.where(problem.from_site, weight, 1)
        rows = np.repeat(np.arange(len(problem.scans)), copies.astype(int))
        weighted.scans, weighted.Y = problem.scans.take(rows), problem.Y[rows]
        weighted.from_site, weighted.weight = problem.from_site[rows], np.ones(len(rows))
        weighted.covariate_table = covariate_table(weighted.scans, problem.covariates)
    weighted.soils = replace(problem.soils, key=fingerprint(problem.soils.key, weight))
    return weighted
