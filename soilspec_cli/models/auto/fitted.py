"""What each of `auto`'s three ways of fitting gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from soilspec_cli.common.arrays import Array
from soilspec_cli.models.auto.outputs import Outputs


class Blend(Protocol):
    def predict(self, X: Array, moist: Array) -> Array:
        """From plain spectra, of shape (scans, targets)."""

    def parts(self, target: int) -> Iterator[tuple[dict[str, str], float]]:
        """What each part of a target's blend is, by aspect, and its weight."""


@dataclass(frozen=True)
class Fitted:
    """`variances` are each target's expected squared error, up to a common factor. The others are
    held-out predictions, of shape (scans, targets), with NaN for scans that were not judged."""

    blend: Blend
    outputs: Outputs
    variances: Array
    library: Array
    pairs: tuple[Array, Array] | None = None  # moist, dry
    site: Array | None = None
