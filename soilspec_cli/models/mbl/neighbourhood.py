"""A scan's nearest library scans, and the nested local fits wanted from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from soilspec_cli.common.arrays import Array, squared_distances
from soilspec_cli.models.mbl.distance import CONSTANT


@dataclass
class Neighbourhood:
    """Library scans, nearest first, and a list of cases to fit on them.

    Case i uses the first `sizes[i]` scans. Where `validating[i]`, it leaves out the nearest scan
    and predicts that one (nearest-neighbour validation); otherwise it predicts the query.
    """

    spectra: Array
    y: Array
    scores: Array
    query: Array
    query_scores: Array
    sizes: Array  # ascending
    validating: Array

    @cached_property
    def members(self) -> Array:
        """(cases, scans): 1 for the scans that a case trains on, else 0."""
        inside = (np.arange(len(self.y)) < self.sizes[:, None]).astype(float)
        inside[self.validating, 0] = 0
        return inside

    def distances(self) -> tuple[Array, Array]:
        """Among the neighbours, and from the query to them."""
        centred = self.scores - self.scores[0]
        among = squared_distances(centred, centred)
        among.flat[:: len(among) + 1] = 0
        return np.sqrt(among, out=among), np.linalg.norm(self.scores - self.query_scores, axis=1)

    def predictors(self, with_distances: bool) -> tuple[Array, Array]:
        """The neighbours' bands, then any distances; and the same for the query."""
        if not with_distances:
            return self.spectra, self.query
        among, to_query = self.distances()
        return np.hstack([self.spectra, among]), np.concatenate([self.query, to_query])

    def moments(self, columns: Array) -> tuple[Array, Array]:
        """Each case's column means and variances. A constant column gets variance 1, which
        leaves it out of the fit in effect, because it is 0 once centred."""
        shifted = columns - columns[1]  # every case holds scan 1; this avoids cancellation
        sums, squares = np.empty((2, len(self.sizes), columns.shape[1]))
        summed, running = 1, np.zeros((2, columns.shape[1]))
        for case, size in enumerate(self.sizes):
            if size > summed:
                added, summed = shifted[summed:size], size
                running += added.sum(axis=0), np.einsum("ij,ij->j", added, added)
            sums[case], squares[case] = running
        nearest = shifted[0] * ~self.validating[:, None]
        count = (self.sizes - self.validating)[:, None]
        mean = (sums + nearest) / count
        variance = (squares + nearest**2 - count * mean**2) / np.maximum(count - 1, 1)
        constant = variance <= (CONSTANT * np.abs(columns[1]).max()) ** 2
        return mean + columns[1], np.where(constant, 1.0, variance)

    def queries(self, columns: Array, query: Array) -> Array:
        """The row that each case predicts."""
        return np.where(self.validating[:, None], columns[0], query)

    def clip(self, predicted: Array) -> Array:
        """Keep each prediction within its training scans' range, as resemble does."""
        inside = self.members > 0
        low = np.where(inside, self.y, np.inf).min(axis=1)
        clipped: Array = np.clip(predicted, low, np.where(inside, self.y, -np.inf).max(axis=1))
        return clipped
