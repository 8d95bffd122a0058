"""How a setting was chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

from soilspec_cli.common.arrays import Array


@dataclass(frozen=True)
class Curve:
    """A `measure`, such as 'RMSECV', for each candidate of a `setting`, such as 'PLS components'.

    `transform` names the scale of the target on which an error was measured.
    """

    setting: str
    measure: str
    candidates: Sequence[float]
    values: Array
    chosen: float
    transform: str = "none"
