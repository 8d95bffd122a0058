"""The fitted model of one site."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.kernels import matern
from soilspec_cli.common.threads import blocks
from soilspec_cli.models.auto.fitted import Blend
from soilspec_cli.models.auto.outputs import Outputs
from soilspec_cli.preprocess.space import Space, side_by_side
from soilspec_cli.preprocess.views import Bands

BLOCK_SCANS = 2_000
LENGTH = 2.0  # a site is small beside a library, so its soils are compared more closely
KERNEL_NAMES = ["slopes", "levels", "likeness", "the library"]


@dataclass(frozen=True)
class Hints:
    """What a library makes of a scan: its blend's prediction; the same for the scan moved by
    `shift` to where the library's most similar soils lie; and ridge regressions on some views,
    which carry over better to another instrument."""

    blend: Blend
    shift: Array
    spaces: list[Space]
    coefficients: list[Array]

    def of(self, X: Array, moist: Array, bands: Bands, outputs: Outputs) -> Array:
        """Of shape (scans, outputs, hints)."""
        both = self.blend.predict(
            np.vstack([X, X + self.shift]), np.r_[moist, np.zeros_like(moist)]
        )
        ridges = zip(self.spaces, self.coefficients, strict=True)
        linear = [(space(X, bands) @ own)[:, outputs.targets] for space, own in ridges]
        return np.stack([*np.split(outputs.forward(both), 2), *linear], axis=2)


@dataclass(frozen=True)
class Comparison:
    """How alike scans are, in each of `KERNEL_NAMES`. Hints are standardised over the site."""

    bands: Bands
    outputs: Outputs
    slopes: list[Space]
    levels: list[Space]
    hints: Hints | None
    hint_means: Array
    hint_scales: Array

    def describe(self, X: Array, moist: Array) -> list[Array]:
        """Each scan's slopes, its levels, and its hints."""
        slopes, levels = (side_by_side(each, X, self.bands) for each in (self.slopes, self.levels))
        hints = np.zeros((len(X), len(self.outputs.targets), 1))
        if self.hints:
            hints = self.hints.of(X, moist, self.bands, self.outputs)
        return [slopes, levels, hints]

    def kernels(self, new: list[Array], known: list[Array], output: int) -> Array:
        """Of shape (kernels, new scans, known scans), for scans as `describe` gives them."""
        found = [new[0] @ known[0].T, new[1] @ known[1].T, 2 * matern(new[0], known[0], LENGTH)]
        if self.hints:
            one, other = (
                (side[2][:, output] - self.hint_means[output]) * self.hint_scales[output]
                for side in (new, known)
            )
            found.append(one @ other.T)
        return np.array(found)


@dataclass(frozen=True)
class SiteBlend:
    """For each output: `coefficients` of shape (kernels, known scans); an intercept; `trust`, the
    share of the library's own prediction that is taken as it stands; and a weight."""

    comparison: Comparison
    known: list[Array]
    coefficients: Array
    intercepts: Array
    trust: Array
    weights: Array
    kernel_shares: Array

    def predict(self, X: Array, moist: Array) -> Array:
        outputs = self.comparison.outputs
        predicted = np.zeros((len(X), max(outputs.targets) + 1))
        for rows in blocks(len(X), BLOCK_SCANS):
            new = self.comparison.describe(X[rows], moist[rows])
            for output, target in enumerate(outputs.targets):
                kernels = self.comparison.kernels(new, self.known, output)
                value = np.einsum("kij,kj->i", kernels, self.coefficients[output])
                value += self.intercepts[output] + self.trust[output] * new[2][:, output, 0]
                predicted[rows, target] += self.weights[output] * outputs.back(value, output)
        return predicted

    def parts(self, target: int) -> Iterator[tuple[dict[str, str], float]]:
        outputs = self.comparison.outputs
        for output in outputs.of(target):
            transform, trust = outputs.transforms[output].name, self.trust[output]
            shares = (1 - trust) * self.kernel_shares[output]
            for name, share in [*zip(KERNEL_NAMES, shares, strict=False), ("the library", trust)]:
                yield {"transform": transform, "evidence": name}, self.weights[output] * share


@dataclass(frozen=True)
class Mixture:
    """Whole blends, with a row of weights, by target, for each."""

    blends: list[Blend]
    weights: Array

    def predict(self, X: Array, moist: Array) -> Array:
        pairs = zip(self.blends, self.weights, strict=True)
        return np.asarray(sum(blend.predict(X, moist) * weights for blend, weights in pairs))

    def parts(self, target: int) -> Iterator[tuple[dict[str, str], float]]:
        for blend, weights in zip(self.blends, self.weights, strict=True):
            for aspects, share in blend.parts(target):
                yield {"transform": aspects["transform"]}, share * weights[target]
