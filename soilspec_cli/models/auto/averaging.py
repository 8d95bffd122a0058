"""A Gaussian process on a few soils, averaged over its settings by their marginal likelihood.

Ten or twenty lab values cannot choose among kernels and noises, but they can weight them.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.models.auto.regression import rows_by_group

NOISES = np.array([0.03, 0.1, 0.3, 1, 3])
INTERCEPT = 30.0  # its prior variance, which is as good as unbounded
RIVAL_ODDS = 0.1  # of any baseline but the first: a library seldom holds as it stands
TEMPERATURE = 2.0  # none of the settings is the truth, so their likelihoods are overconfident


class Settings:
    """Every mix of some kernels, in whole parts up to 2, with every noise."""

    def __init__(self, kernels: Array, groups: Array) -> None:
        mixes = np.array([p for p in product((0, 1, 2), repeat=len(kernels)) if max(p) == 2])
        self.mixes = mixes / mixes.sum(axis=1, keepdims=True)
        # Scans of one group share much of their noise, which would otherwise pass for signal.
        same = groups[:, None] == groups
        sizes, turn = np.linalg.eigh(0.8 * same + 0.2 * np.eye(len(groups)))
        whitening = turn / np.sqrt(sizes) @ turn.T
        covariances = np.tensordot(self.mixes, kernels, 1) + INTERCEPT
        power, axes = np.linalg.eigh(whitening @ covariances @ whitening)
        self.axes = whitening @ axes  # (mixes, rows, rows)
        self.inverse_power = 1 / (np.maximum(power, 0)[:, None] + NOISES[:, None])
        self.volume = np.log(self.inverse_power).sum(axis=2)  # (mixes, noises)
        self.blocks = []
        for rows in rows_by_group(groups):
            own = self.axes[:, rows]
            precision = np.einsum(
                "cgak,cgbk,clk->clgab", own, own, self.inverse_power, optimize=True
            )
            self.blocks.append((rows, np.linalg.inv(precision), np.linalg.slogdet(precision)[1]))


@dataclass(frozen=True)
class Averaged:
    """`coefficients` is (kernels, rows). `baselines` are the shares of the rival prior means.
    `held_out` has each group as the others predict it, with the averaging done again."""

    coefficients: Array
    intercept: float
    baselines: Array
    kernel_shares: Array
    held_out: Array


def averaged(settings: Settings, z: Array, baselines: Array) -> Averaged:
    """`baselines`, of shape (rivals, rows), are prior means of `z`, each up to a constant."""
    offsets = np.mean(z - baselines, axis=1)
    residuals = z - baselines - offsets[:, None]
    scores = np.einsum("bi,cik->bck", residuals, settings.axes)[:, :, None]
    shrunk = scores * settings.inverse_power
    coefficients = shrunk @ settings.axes.mT  # (baselines, mixes, noises, rows)
    squares = np.sum(scores * shrunk, axis=3)
    shares = _posterior(settings.volume[..., None], squares[..., None], len(z))[..., 0]
    held_out = np.empty(len(z))
    for rows, covariance, volume in settings.blocks:
        errors = np.einsum("clgab,vclgb->vclga", covariance, coefficients[..., rows])
        rest = squares[..., None] - np.sum(errors * coefficients[..., rows], axis=4)
        without = _posterior(settings.volume[..., None] - volume, rest, len(z) - rows.shape[1])
        held_out[rows] = z[rows] - np.einsum("vclg,vclga->ga", without, errors)
    by_mix = np.einsum("vcl,vcli->ci", shares, coefficients)
    by_baseline = shares.sum(axis=(1, 2))
    return Averaged(
        settings.mixes.T @ by_mix,
        float(INTERCEPT * by_mix.sum() + by_baseline @ offsets),
        by_baseline,
        shares.sum(axis=(0, 2)) @ settings.mixes,
        held_out,
    )


def _posterior(volume: Array, squares: Array, rows: int) -> Array:
    """Shares that sum to 1 over the first three axes; the signal's variance is integrated out."""
    evidence = (volume - (rows - 1) * np.log(np.maximum(squares, 1e-300))) / (2 * TEMPERATURE)
    evidence[1:] += np.log(RIVAL_ODDS)
    shares = np.exp(evidence - evidence.max(axis=(0, 1, 2)))
    return np.asarray(shares / shares.sum(axis=(0, 1, 2)))
