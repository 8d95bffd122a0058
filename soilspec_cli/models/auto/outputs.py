"""The targets under each transform that is tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.models.transforms import Transform, TransformName


@dataclass(frozen=True)
class Outputs:
    """An output is a target under a transform, less its mean. `targets` says whose each is, and
    `bounds` has each target's lowest and highest prediction."""

    targets: list[int]
    transforms: list[Transform]
    means: Array
    bounds: Array

    @classmethod
    def fitted(cls, Y: Array, asked: Sequence[TransformName | None], others: Array) -> Self:
        """`others` are further lab values, which the transforms and bounds must allow for."""
        own, Y = Y, np.vstack([Y, others])
        targets, transforms = [], []
        for target, (column, name) in enumerate(zip(Y.T, asked, strict=True)):
            known = column[~np.isnan(column)]
            free: list[TransformName] = ["none", "sqrt", "log"] if known.min() >= 0 else ["none"]
            for each in [name] if name else free:
                targets.append(target)
                transforms.append(Transform.fitted(each, known))
        # No candidate may stray further past the lab values than they are wide, nor below 0.
        low, high = np.nanmin(Y, axis=0), np.nanmax(Y, axis=0)
        bounds = np.array([np.where(low >= 0, 0, 2 * low - high), 2 * high - low])
        uncentred = cls(targets, transforms, np.zeros(len(targets)), bounds)
        return cls(targets, transforms, np.nanmean(uncentred.forward(own), axis=0), bounds)

    def of(self, target: int) -> list[int]:
        return [output for output, own in enumerate(self.targets) if own == target]

    def forward(self, Y: Array) -> Array:
        pairs = zip(self.transforms, self.targets, strict=True)
        return np.asarray(np.column_stack([how.forward(Y[:, t]) for how, t in pairs]) - self.means)

    def back(self, values: Array, output: int) -> Array:
        plain = self.transforms[output].inverse(values + self.means[output])
        return np.asarray(np.clip(plain, *self.bounds[:, self.targets[output]]))

    def all_back(self, values: Array, target: int) -> Array:
        """`values` has a column for each of the target's outputs."""
        outputs = enumerate(self.of(target))
        return np.column_stack([self.back(values[:, column], output) for column, output in outputs])
