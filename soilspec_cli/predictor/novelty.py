"""Flagging scans unlike anything that a model was built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from soilspec_cli.common.arrays import Array, evenly
from soilspec_cli.data.scans import DRY, MOIST
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.sampling.folds import deal

MOST_COMPONENTS = 12
MOST_SCANS = 2_000  # of each kind
FOLDS = 5
QUANTILE = 0.99
MARGIN = 1.5  # on squared measures; a few dozen held-out soils understate the far tail


@dataclass(frozen=True)
class Novelty:
    """Principal components of the dry and moist scans, and limits on a scan's squared residual
    from them and on its squared Mahalanobis distance within them."""

    mean: Array
    axes: Array
    variances: Array
    limits: Array

    @classmethod
    def fitted(cls, sets: Sequence[SoilScans]) -> Self:
        """The limits come from held-out soils of each dataset and kind; the widest ones count."""
        parts, soils = [], []
        for scans in sets:
            for kind in (DRY, MOIST):
                rows = np.flatnonzero(scans.in_condition(kind))
                if len(rows):
                    rows = rows[evenly(scans.soil[rows], MOST_SCANS)]
                    parts.append(scans.values[rows])
                    soils.append(scans.soil[rows])
        X, fold = np.vstack(parts), deal(np.concatenate(soils), FOLDS, seed=0)
        measures = np.empty((len(X), 2))
        for held in np.unique(fold):
            measures[fold == held] = cls._of(X[fold != held], np.empty(0)).measures(X[fold == held])
        by_part = np.split(measures, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
        limits = np.max([np.quantile(part, QUANTILE, axis=0) for part in by_part], axis=0)
        return cls._of(X, MARGIN * limits)

    @classmethod
    def _of(cls, X: Array, limits: Array) -> Self:
        mean = X.mean(axis=0)
        count = max(1, min(MOST_COMPONENTS, min(X.shape) // 3))
        _, singular, axes = randomized_svd(X - mean, count, n_iter=3, random_state=0)
        return cls(mean, axes.T, np.maximum(singular**2 / len(X), 1e-20), limits)

    def measures(self, X: Array) -> Array:
        directions = np.column_stack([self.axes, self.mean])
        products = X @ directions - self.mean @ directions  # without a centred copy of X
        squares = products[:, :-1] ** 2
        total = np.vecdot(X, X) - 2 * products[:, -1] - self.mean @ self.mean
        return np.column_stack([total - squares.sum(axis=1), squares @ (1 / self.variances)])

    def outside(self, X: Array) -> Array:
        return np.asarray((self.measures(X) > self.limits + 1e-10).any(axis=1))
