"""The sampler's coefficient step, for orthogonal scores and for raw bands."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from soilspec_cli.common.arrays import Array


class OnScores:
    """Covariates, then orthogonal scores of unit SD: A is diagonal but for the covariate block.

    Each problem has its own scores; the target and the covariates are shared.
    """

    dtype: type = np.float32  # its rounding is far below the Monte Carlo error

    def __init__(self, scores: Sequence[Array], covariates: Array, y: Array, counts: Array) -> None:
        self.rows, self.problems, self.extra = len(y), len(scores), covariates.shape[1]
        stacked = np.stack(scores).mT
        cross = stacked @ y  # Tᵀy, (problems, components)
        explained = cross**2 / (self.rows - 1)

        def per_chain(values: Array) -> Array:
            return np.repeat(values.T[..., None], len(counts), axis=2).astype(self.dtype, "C")

        self.cross, self.explained = per_chain(cross), per_chain(explained)
        self.unexplained = np.maximum(y @ y - explained.sum(1), 1e-9)[:, None].astype(self.dtype)
        self.last = counts + self.extra - 1
        overlap = stacked @ covariates  # B = TᵀC
        bordered = np.concatenate([overlap, cross[..., None]], axis=2)
        outer = overlap[..., :, None] * bordered[..., None, :]
        self.overlap = overlap.astype(self.dtype)
        self.outer = outer.reshape(*cross.shape, -1).mT.astype(self.dtype, "C")
        own = covariates.T @ np.column_stack([covariates, y])
        self.own = own[..., None, None].astype(self.dtype)

    def __call__(self, tau2: Array, sigma: Array, normal: Array) -> tuple[Array, Array]:
        shrink = tau2[self.extra :] * (self.rows - 1)
        shrink += 1
        np.reciprocal(shrink, out=shrink)
        variance = tau2[self.extra :] * shrink  # the diagonal of A⁻¹, given the covariates
        # ‖y - Xβ‖² + Σβ²/τ² is its minimum over β, plus σ² times the squared normal values.
        squares = self.unexplained + np.einsum("ijk,ijk->jk", shrink, self.explained)
        beta = np.empty_like(tau2)
        cross = self.cross
        if self.extra:
            gained = self._covariates(tau2, variance, sigma, normal, beta)
            squares = np.maximum(squares - gained, 1e-9)
            cross = cross - (self.overlap @ beta[: self.extra].swapaxes(0, 1)).swapaxes(0, 1)
        on_scores = np.sqrt(variance, out=beta[self.extra :])
        on_scores *= sigma
        on_scores *= normal[self.extra :]
        variance *= cross
        on_scores += variance
        return beta, squares + sigma**2 * (normal.ravel() ** 2).cumsum()[self.last]

    def _covariates(
        self, tau2: Array, variance: Array, sigma: Array, normal: Array, beta: Array
    ) -> Array:
        """Draw the covariates' coefficients into `beta` with the scores' integrated out.

        The Schur complement is tiny, so its Cholesky factor is worked out across all chains.
        """
        taken = (self.outer @ variance.swapaxes(0, 1)).swapaxes(0, 1)
        system = self.own - taken.reshape(self.extra, self.extra + 1, *sigma.shape)
        for i in range(self.extra):
            system[i, i] = np.maximum(system[i, i], 0) + 1 / (tau2[i] + 1e-20)
            system[i, i:] /= np.sqrt(system[i, i])
            if i + 1 < self.extra:
                system[i + 1 :, i + 1 :] -= system[i, i + 1 : -1, None] * system[i, i + 1 :]
        target = system[:, -1] + sigma * normal[: self.extra]
        for i in reversed(range(self.extra)):
            beta[i] = target[i] / system[i, i]
            if i:
                target[:i] -= system[:i, i] * beta[i]
        return np.asarray((system[:, -1] ** 2).sum(axis=0))


class OnBands:
    """One chain on any design. With more columns than rows it solves an n × n system instead:
    perturb the prior and the data, then take the posterior mean."""

    dtype: type = np.float64
    problems = 1

    def __init__(self, design: Array, y: Array, seed: int) -> None:
        self.rows, self.design, self.y = len(y), design, y
        self.wide = design.shape[1] > len(y)
        self.random = np.random.default_rng([seed, 2])
        if not self.wide:
            self.gram, self.cross = design.T @ design, design.T @ y

    def __call__(self, tau2: Array, sigma: Array, normal: Array) -> tuple[Array, Array]:
        tau, noise = np.sqrt(tau2.ravel()), sigma.item() * normal.ravel()
        if self.wide:
            scaled = self.design * tau
            factor = _unit_ridge_factor(scaled @ scaled.T)
            gap = self.y - scaled @ noise - sigma.item() * self.random.standard_normal(self.rows)
            ratio = noise + cho_solve((factor, False), gap, check_finite=False) @ scaled
        else:
            factor = _unit_ridge_factor(self.gram * tau * tau[:, None])
            half = solve_triangular(factor, tau * self.cross, trans="T", check_finite=False)
            ratio = solve_triangular(factor, half + noise, check_finite=False)
        residual = self.y - self.design @ (tau * ratio)  # ratio is β / τ
        return (tau * ratio).reshape(tau2.shape), np.array([[residual @ residual + ratio @ ratio]])


def _unit_ridge_factor(gram: Array) -> Array:
    gram.flat[:: len(gram) + 1] += 1
    return np.linalg.cholesky(gram).T
