"""Choosing each candidate's penalty and weight from held-out errors."""

import numpy as np
from scipy.optimize import nnls

from soilspec_cli.common.arrays import Array


def blend_weights(errors: Array) -> tuple[Array, Array]:
    """From errors of shape (rows, candidates, penalties): each candidate's best penalty, and
    non-negative weights that sum to 1 and minimise the squared error.

    Each weight also pays for its candidate's own error. That spreads the weight, as it should be
    when a few dozen soils decide among many similar candidates.
    """
    best = np.einsum("ijk,ijk->jk", errors, errors).argmin(axis=1)
    chosen = errors[:, np.arange(len(best)), best]
    products = chosen.T @ chosen
    products /= products.diagonal().min() or 1
    products += np.diag(products.diagonal() + 1e-12)
    # Minimising wᵀQw - 2Σw over w ≥ 0 gives the same weights, up to their sum.
    factor = np.linalg.cholesky(products)
    weights = nnls(factor.T, np.linalg.solve(factor, np.ones(len(best))), maxiter=100 * len(best))[
        0
    ]
    return best, weights / weights.sum()


def close_to_100(fractions: Array, variances: Array) -> Array:
    """Share out what is missing or over, most to the fraction that is least certain."""
    gap = 100 - fractions.sum(axis=1, keepdims=True)
    shared = np.maximum(fractions + gap * variances / variances.sum(), 0)
    return np.asarray(100 * shared / shared.sum(axis=1, keepdims=True))
