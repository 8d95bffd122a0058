"""The Gibbs sampler of Park and Casella, for many chains at once.

    y | β, σ² ~ N(Xβ, σ² I)     β | τ², σ² ~ N(0, σ² diag τ²)     τⱼ² ~ Exponential(λ² / 2)
    λ² ~ Gamma(shape r, rate δ)     p(σ²) ∝ 1 / σ²

Arrays are (coefficients, problems, chains). All chains share their random numbers. Each is still
an exact sampler; it draws the same values alone as in a batch, chains differ by their models and
not by luck, and drawing costs next to nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import ndtr

from soilspec_cli.common.arrays import Array

PRIOR_SHAPE = PRIOR_RATE = 0.1


class CoefficientStep(Protocol):
    rows: int
    problems: int
    dtype: type

    def __call__(self, tau2: Array, sigma: Array, normal: Array) -> tuple[Array, Array]:
        """Draw β ~ N(A⁻¹Xᵀy, σ²A⁻¹), A = XᵀX + diag(1/τ²), from these standard normal values.

        Also return ‖y - Xβ‖² + Σ βⱼ²/τⱼ².
        """


class Draw(NamedTuple):
    beta: Array
    sigma2: Array
    lambda2: Array


def sample(step: CoefficientStep, sizes: Array, sweeps: int, seed: int) -> Iterator[Draw]:
    """Yield every sweep. Chain c of each problem uses the first `sizes[c]` coefficients."""
    dtype, shape = step.dtype, (int(sizes.max()), step.problems, len(sizes))
    normals = np.random.default_rng([seed, 0]).standard_normal((shape[0], 3, sweeps)).T
    for_beta, for_root, for_choice = np.moveaxis(normals, 1, 0)[..., None, None]
    half_chi2 = (for_root**2 / 2 + 1e-20).astype(dtype)
    odds = (ndtr(for_choice) / ndtr(-for_choice)).astype(dtype)
    for_beta = for_beta.astype(dtype)
    gammas: Array = np.stack([_gammas(size, step.rows, sweeps, seed) for size in sizes], -1).astype(
        dtype
    )
    used: Array = np.broadcast_to(np.arange(shape[0])[:, None, None] < sizes, shape).astype(
        dtype, "C"
    )

    tau2, sigma2, lambda2 = used.copy(), np.ones(shape[1:], dtype), np.ones(shape[1:], dtype)
    for sweep in range(sweeps):
        beta, squares = step(tau2, np.sqrt(sigma2), for_beta[sweep])
        sigma2 = squares / (2 * gammas[sweep, 0])
        # 1/τ² is inverse Gaussian with mean 1/m and shape λ². Written for τ², the two roots of
        # the usual method are `large` and m²/large, and β = 0 needs no special case.
        m = np.abs(beta)
        m *= 1 / np.sqrt(lambda2 * sigma2)
        h = half_chi2[sweep] / lambda2
        large = m + h
        h *= large + m
        large += np.sqrt(h, out=h)
        m /= large
        keep_large = m * odds[sweep] <= 1
        m *= m
        tau2 = np.maximum(m, keep_large, out=m)
        tau2 *= large
        tau2 *= used
        lambda2 = gammas[sweep, 1] / (tau2.sum(axis=0) / 2 + PRIOR_RATE)
        yield Draw(beta, sigma2, lambda2)


def _gammas(size: int, rows: int, sweeps: int, seed: int) -> Array:
    """Unit-rate gamma values for σ² and λ²; their shapes depend on the number of coefficients."""
    shapes = [(rows - 1 + size) / 2, size + PRIOR_SHAPE]
    return np.random.default_rng([seed, 1, size]).standard_gamma(shapes, (sweeps, 2))
