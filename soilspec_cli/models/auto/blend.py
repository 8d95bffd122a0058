"""Weighting candidates by their held-out errors."""

import numpy as np
import scipy  # which imports its parts when they are first used

from soilspec_cli.common.arrays import Array

OWN_ERROR = 3.0


def blend_weights(errors: Array, own_error: float = OWN_ERROR) -> Array:
    """From errors of shape (rows, candidates): non-negative weights that sum to 1 and minimise the
    squared error.

    Each weight also pays for its candidate's own error. That spreads the weight, as it should be
    when a few dozen soils decide among many similar candidates.
    """
    products = errors.T @ errors
    products /= products.diagonal().min() or 1
    products += np.diag(own_error * products.diagonal() + 1e-12)
    # Minimising wᵀQw - 2Σw over w ≥ 0 gives the same weights, up to their sum.
    factor = np.linalg.cholesky(products)
    ones = np.linalg.solve(factor, np.ones(len(factor)))
    weights = scipy.optimize.nnls(factor.T, ones, maxiter=100 * len(factor))[0]
    return np.asarray(weights / weights.sum())


def close_to_100(fractions: Array, variances: Array) -> Array:
    """Share out what is missing or over, most to the fraction that is least certain."""
    gap = 100 - fractions.sum(axis=1, keepdims=True)
    shared = np.maximum(fractions + gap * variances / variances.sum(), 0)
    return np.asarray(100 * shared / shared.sum(axis=1, keepdims=True))
