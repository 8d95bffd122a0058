"""Steps that learn from scans wait until it is known which scans train."""

from itertools import takewhile
from typing import Any

from soilspec_cli.data.scans import Scans
from soilspec_cli.preprocess.preprocessing import NamedSteps, Preprocessing
from soilspec_cli.preprocess.registry import STEPS


def before_learning(steps: NamedSteps) -> NamedSteps:
    """The steps ahead of the first that learns, which are the same in every fold."""
    return list(takewhile(lambda step: not STEPS[step[0]].learns, steps))


def learnt(steps: NamedSteps, training: Scans) -> Preprocessing:
    """The steps after `before_learning`, with the settings that these scans give them. The scans
    have been through the earlier ones."""
    settled: list[tuple[str, dict[str, Any]]] = []

    def so_far() -> Preprocessing:
        return Preprocessing(settled, training.wavelengths, training.axis, training.unit)

    for name, settings in steps[len(before_learning(steps)) :]:
        step = STEPS[name](**settings)
        found = step.learnt_from(so_far().apply(training).values) if step.learns else {}
        settled.append((name, {**settings, **found}))
    return so_far()
