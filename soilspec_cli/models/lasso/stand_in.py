"""PLS on the Lasso's scores. The Lasso shrinks it only slightly, so its cross-validation stands in
for ten more runs of the sampler."""

from typing import Any, Self

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.models import pls_kernel
from soilspec_cli.models.base import StandIn
from soilspec_cli.models.pls import supported_counts
from soilspec_cli.models.transforms import TransformName
from soilspec_cli.sampling.folds import folds_for


class ComponentPath(StandIn):
    label = "Lasso components"
    setting = "components"

    def __init__(
        self,
        counts: tuple[int, ...],
        asked: bool,
        cv: int | str,
        target_transform: TransformName,
        seed: int,
    ) -> None:
        self.counts = counts
        self.asked = asked
        self.cv = cv
        self.target_transform = target_transform
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, z = self._training(X, y)
        self.fit_ = pls_kernel.fit(X, z, self.counts[-1])
        self.candidates_ = self.counts
        if self.cv:
            self.folds_ = folds_for(self.cv, X, z, groups, self.seed)
            most = min(len(self.fit_.slopes), self.folds_.fewest_training_rows - 1)
            self.candidates_ = supported_counts(self.counts, self.asked, most, X)
        return self

    def settled(self) -> Self:
        return super().settled().set_params(cv=0)  # type: ignore[no-any-return]

    def predict(self, X: Array) -> Array:
        return self.transform_.inverse(self.fit_.path(X, self.counts[-1])[:, self.counts])

    def held_out(self, X: Array, y: Array, groups: Array, **given: Any) -> tuple[Array, Array]:
        z, most = self.transform_.forward(y), self.candidates_[-1]
        rows, path = pls_kernel.cross_validate(X, z, most, self.folds_, np.ones(len(y)))
        return rows, self.transform_.inverse(path[:, np.minimum(self.counts, most)])
