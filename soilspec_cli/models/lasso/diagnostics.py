"""Whether a chain has converged."""

import numpy as np

from soilspec_cli.common.arrays import Array

PIECES = 4
MOST_RHAT = 1.05
LEAST_EFFECTIVE = 100


def diagnose(draws: Array) -> tuple[Array, Array]:
    """Split R-hat and effective sample size for each column, from the chain cut in four."""
    length = len(draws) // PIECES
    pieces = draws[: length * PIECES].reshape(PIECES, length, -1)
    means = pieces.mean(axis=1)
    spectrum = np.fft.rfft(pieces - means[:, None], n=2 * length, axis=1)
    autocovariance = np.fft.irfft(np.abs(spectrum) ** 2, axis=1)[:, :length].mean(axis=0) / length
    within = autocovariance[0] * length / (length - 1)
    total = autocovariance[0] + means.var(axis=0, ddof=1)
    correlation = 1 - (within - autocovariance) / total
    # Geyer's rule: add pairs of lags while they stay positive and decreasing.
    pairs = correlation[: length // 2 * 2].reshape(length // 2, 2, -1).sum(axis=1)
    time = 2 * np.maximum(np.minimum.accumulate(pairs), 0).sum(axis=0) - 1
    return np.sqrt(total / within), PIECES * length / np.maximum(time, 0.5)
