"""Standard normal variate."""

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.preprocess.step import Step


class SNV(Step):
    """Give each spectrum mean 0 and standard deviation 1 (divisor: bands - 1).

    References
    ----------
    Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43, 772-777.

    Examples
    --------
    >>> SNV().fit_transform([[0.25, 0.5, 0.75]])
    array([[-1.,  0.,  1.]])
    """

    needs_wavelengths = False
    fault = "is flat from {band} to its end, so snv cannot scale it. Drop the scan."

    def __init__(self, *, wavelengths: Array | None = None) -> None:
        self.wavelengths = wavelengths

    def apply(self, X: Array) -> Array:
        mean = X.mean(axis=1, keepdims=True)
        centred: Array = X - mean
        sd = np.sqrt(np.einsum("ij,ij->i", centred, centred) / (X.shape[1] - 1))[:, None]
        centred *= 1 / np.where(sd > 1e-12 * np.abs(mean), sd, np.nan)  # rounding is not signal
        return centred
