"""The local GP with distances as predictors, for every neighbourhood size from one factorisation.

The model is y = M a + U θ + e. M holds the distances and U the bands, the intercept and, for
validation, an indicator that frees the nearest scan. Scaling a column is the same as penalising
its coefficient by its variance. M is square, so without noise a = M⁻¹(y - U θ), which leaves a
small ridge problem in θ; and the inverse of each leading block of M is a leading part of one
triangular factor. The noise is then put back by conjugate gradients, in a few steps, because it is
small beside the rest.
"""

import numpy as np
from scipy.linalg import lapack

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.threads import blocks
from soilspec_cli.models.mbl.neighbourhood import Neighbourhood

TOLERANCE = 1e-7
PANEL = 140
MOST_STEPS = 20


def nested_distance_gp(hood: Neighbourhood, noise: float) -> Array | None:
    """One prediction per case, or None where near-duplicate scans make M too close to singular."""
    try:
        interpolate = _Interpolator(hood)
    except np.linalg.LinAlgError:
        return None
    # Solve (I + σ² K⁻¹) t = y for the smoothed target t; the prediction is linear in t.
    mean = hood.members @ hood.y / hood.members.sum(axis=1)
    residual = (hood.y - mean[:, None]) * hood.members
    direction, predicted = residual.copy(), mean
    size = np.vecdot(residual, residual)
    enough = TOLERANCE**2 * size
    for _ in range(MOST_STEPS):
        active = size > enough
        if not active.any():
            return np.asarray(predicted)
        dual, prediction = interpolate(direction)
        product = direction + noise * dual
        step = active * size / np.where(active, np.vecdot(direction, product), 1)
        predicted = predicted + step * prediction
        residual -= step[:, None] * product
        earlier, size = size, np.vecdot(residual, residual)
        direction = residual + (size / np.where(active, earlier, np.inf))[:, None] * direction
    return None


class _Interpolator:
    """The noise-free fit of every case, to a row of targets each."""

    def __init__(self, hood: Neighbourhood) -> None:
        among, to_query = hood.distances()
        # The intercept absorbs a constant, and this one makes M positive definite.
        constant = 2 * among[0].max()
        matrix = np.subtract(constant, among, out=among)
        factor = np.linalg.cholesky(matrix.T)
        if factor.diagonal().min() ** 2 < 1e-4 * constant:
            raise np.linalg.LinAlgError
        self.whiten = _inverse_lower(factor)
        self.members = hood.members
        self.inside = np.arange(len(hood.y)) < hood.sizes[:, None]
        self.variance = hood.moments(matrix)[1] * self.inside
        self.distance_queries = hood.queries(matrix, constant - to_query)

        centre = hood.spectra[1]
        columns = np.zeros((len(hood.y), len(centre) + 2))
        columns[:, :-2], columns[:, -2] = hood.spectra - centre, 1
        self.queries = hood.queries(columns, np.r_[hood.query - centre, 1, 0])
        columns[0, -1] = 1
        # L⁻¹ is triangular, and a case needs only its own leading block: work in panels of rows,
        # each with the cases that reach it.
        self.panels = [
            (
                rows,
                slice(np.searchsorted(hood.sizes, rows.start, "right"), None),
                self.whiten[rows, : rows.stop],
            )
            for rows in blocks(len(hood.y), PANEL)
        ]
        self.whitened = np.vstack([panel @ columns[: rows.stop] for rows, _, panel in self.panels])
        penalty = np.zeros_like(self.queries)
        penalty[:, :-2] = hood.moments(hood.spectra)[1]
        penalty[~hood.validating, -1] = 1e100  # no free indicator: the nearest scan counts

        solved, done = np.zeros_like(columns), 0  # M⁻¹ U, grown with the neighbourhood
        self.factors = []
        for case, size in enumerate(hood.sizes):
            if size > done:
                solved[:size] += self.whiten[done:size, :size].T @ self.whitened[done:size]
                done = size
            weighted = solved[:size] * np.sqrt(self.variance[case, :size, None])
            normal = weighted.T @ weighted
            normal.flat[:: len(normal) + 1] += penalty[case]
            self.factors.append(np.linalg.cholesky(normal.T).T)

    def _half(self, rows: Array) -> Array:
        """L⁻¹ of each case's own size, applied to its row."""
        half = np.zeros_like(rows)
        for part, cases, panel in self.panels:
            half[cases, part] = rows[cases, : part.stop] @ panel.T
        half *= self.inside
        return half

    def _rest(self, half: Array) -> Array:
        """L⁻ᵀ likewise, which completes M⁻¹."""
        whole = np.zeros_like(half)
        for part, cases, panel in self.panels:
            whole[cases, : part.stop] += half[cases, part] @ panel
        return whole

    def __call__(self, targets: Array) -> tuple[Array, Array]:
        """K⁻¹ t and the prediction, for each case."""
        half = self._half(targets)
        right = self._half(self._rest(half) * self.variance) @ self.whitened
        theta = np.array(
            [lapack.dpotrs(*pair)[0] for pair in zip(self.factors, right, strict=True)]
        )
        a = self._rest(half - theta @ self.whitened.T * self.inside)
        dual = self._rest(self._half(a * self.variance)) * self.members
        return dual, np.vecdot(a, self.distance_queries) + np.vecdot(theta, self.queries)


def _inverse_lower(factor: Array) -> Array:
    """Invert in place, by halves: matrix products let other threads run, and SciPy does not."""
    half = len(factor) // 2
    if half < 48:
        factor[:] = lapack.dtrtri(factor, lower=True)[0]
    else:
        top, bottom = _inverse_lower(factor[:half, :half]), _inverse_lower(factor[half:, half:])
        factor[half:, :half] = -(bottom @ factor[half:, :half] @ top)
    return factor
