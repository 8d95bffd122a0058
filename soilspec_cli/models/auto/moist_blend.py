"""The fitted blend for moist scans."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.kernels import KERNELS
from soilspec_cli.common.threads import blocks, thread_map
from soilspec_cli.models.auto.outputs import Outputs
from soilspec_cli.preprocess.views import Bands, View

BLOCK_SCANS = 500


@dataclass(frozen=True)
class Member:
    """A view, a correction, and a ridge regression or a Gaussian process on `landmarks`.

    A moist scan loses `moist_shift` and, with `by_wetness`, what that pair of matrices predicts
    from the scan itself. Then `weighting` shrinks the directions in which moisture still varies.
    """

    view: View
    alpha: float
    moist_shift: Array
    centre: Array
    weighting: Array
    by_wetness: tuple[Array, Array] | None = None
    kernel: str = "arc-cosine"
    landmarks: Array | None = None
    coefficients: Array | None = None

    def corrected(self, viewed: Array, moist: Array) -> Array:
        X = viewed - self.centre
        X[moist] -= self.moist_shift
        if self.by_wetness:
            X[moist] -= viewed[moist] @ self.by_wetness[0] @ self.by_wetness[1]
        return np.asarray(X @ self.weighting)

    def features(self, corrected: Array) -> Array:
        if self.landmarks is not None:
            corrected = KERNELS[self.kernel](corrected, self.landmarks)
        return np.column_stack([corrected, np.ones(len(corrected))])


@dataclass(frozen=True)
class MoistBlend:
    """`weights` has a row for each member and a column for each output."""

    bands: Bands
    outputs: Outputs
    members: list[Member]
    weights: Array

    def predict(self, X: Array, moist: Array) -> Array:
        predicted = np.zeros((len(X), max(self.outputs.targets) + 1))

        def work(rows: slice) -> None:
            for member, weights in zip(self.members, self.weights, strict=True):
                if not weights.any():
                    continue
                corrected = member.corrected(member.view(X[rows], self.bands), moist[rows])
                linear = member.features(corrected) @ member.coefficients
                for output in np.flatnonzero(weights).tolist():
                    share = weights[output] * self.outputs.back(linear[:, output], output)
                    predicted[rows, self.outputs.targets[output]] += share

        thread_map(work, blocks(len(X), BLOCK_SCANS))
        return predicted

    def parts(self, target: int) -> Iterator[tuple[dict[str, str], float]]:
        for member, weights in zip(self.members, self.weights, strict=True):
            for output in self.outputs.of(target):
                aspects = {
                    "transform": self.outputs.transforms[output].name,
                    "view": str(member.view),
                    "correction": "by wetness" if member.by_wetness else "mean shift",
                    "kernel": "linear" if member.landmarks is None else member.kernel,
                }
                yield aspects, weights[output]
