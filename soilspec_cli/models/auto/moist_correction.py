"""Learning from pairs what moisture does to one view of the spectra."""

import numpy as np

from soilspec_cli.common.arrays import Array, squared_distances
from soilspec_cli.correction.glsw import GLSW
from soilspec_cli.models.auto.moist_blend import Member
from soilspec_cli.models.auto.regression import rows_by_group
from soilspec_cli.preprocess.views import View

NEIGHBOURS = 3


def correcting(
    view: View, alpha: float, ridge: float, X: Array, dry: Array, moist: Array, soils: Array
) -> Member:
    """From scans that are already in the view. With a `ridge` penalty, the shift is predicted from
    each scan; with none it is the mean."""
    shift, by_wetness = np.mean(moist - dry, axis=0), None
    nuisance = moist - dry - shift
    if ridge:
        by_wetness, nuisance = _regressed(moist - moist.mean(axis=0), nuisance, ridge, soils)
        shift = shift - moist.mean(axis=0) @ by_wetness[0] @ by_wetness[1]
    weighting = _glsw(nuisance, alpha)
    # Calibration soils are often scanned on another day or instrument. What sets their dry scans
    # apart from their nearest library scans is shrunk too.
    distances = squared_distances(dry @ weighting, X @ weighting)
    nearest = np.argpartition(distances, min(NEIGHBOURS, len(X)) - 1)[:, :NEIGHBOURS]
    offset = np.mean(dry - X[nearest].mean(axis=1), axis=0)
    weighting = _glsw(np.vstack([nuisance, offset * np.sqrt(len(dry))]), alpha)
    centre = X.mean(axis=0)
    size = np.sqrt(np.sum(((X - centre) @ weighting) ** 2) / len(X))
    return Member(view, alpha, shift, centre, weighting / (size or 1), by_wetness)


def _regressed(
    moist: Array, shifts: Array, ridge: float, soils: Array
) -> tuple[tuple[Array, Array], Array]:
    """Ridge regression of the shifts on the scans, as two factors; and its errors on soils that
    are left out, which are what it will leave of moisture in new scans."""
    products = moist @ moist.T
    penalty = ridge * np.trace(products) or 1
    inverse = np.linalg.inv(products + penalty * np.eye(len(moist)))
    coefficients = inverse @ shifts
    errors = np.empty_like(shifts)
    for rows in rows_by_group(soils):
        own = inverse[rows[:, :, None], rows[:, None, :]]
        errors[rows] = np.linalg.solve(own, coefficients[rows])
    return (moist.T, coefficients), errors


def _glsw(differences: Array, alpha: float) -> Array:
    identity = np.eye(differences.shape[1])
    if not differences.any():
        return identity
    return GLSW(alpha, dry=np.zeros_like(differences), moist=differences).fit_transform(identity)
