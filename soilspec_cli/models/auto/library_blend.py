"""The fitted blend for scans that are like the library's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.kernels import KERNELS
from soilspec_cli.common.memo import Memo
from soilspec_cli.common.threads import blocks, thread_map
from soilspec_cli.models.auto.outputs import Outputs
from soilspec_cli.models.auto.regions import nearest
from soilspec_cli.preprocess.space import Space
from soilspec_cli.preprocess.views import Bands

BLOCK_SCANS, MOST_PLACED = 1_000, 24


@dataclass(frozen=True)
class Process:
    """A Gaussian process for one target. It has coefficients for each region, and those have a
    column for each of the target's outputs, which count by their `weights`."""

    space: Space
    kernel: str
    stretch: Array  # columns along which distances count for more
    weights: Array
    coefficients: list[Array]


def stretched(points: Array, stretch: Array) -> Array:
    """Half of the squared length is the points' own, and half lies along the stretch."""
    return np.hstack([points, points @ stretch]) / np.sqrt(2) if stretch.size else points


@dataclass(frozen=True)
class TargetModel:
    """`rows` are, for each region, the library scans that it was fitted to. A scan belongs to the
    region whose centre is nearest in the first process's space."""

    processes: list[Process]
    centres: Array
    rows: list[Array]


@dataclass(frozen=True)
class LibraryBlend:
    bands: Bands
    outputs: Outputs
    library: Array
    models: list[TargetModel]

    def predict(self, X: Array, moist: Array) -> Array:
        predicted = np.zeros((len(X), len(self.models)))
        tasks = []
        for target, model in enumerate(self.models):
            region = np.zeros(len(X), dtype=int)
            if len(model.centres) > 1:
                region = nearest(model.processes[0].space(X, self.bands), model.centres)
            for index in np.unique(region):
                rows = np.flatnonzero(region == index)
                tasks += [(target, process, index, rows) for process in model.processes]

        placed = Memo(MOST_PLACED)  # targets that the same soils have share their spaces

        def place(process: Process, scans: Array, rows: Array) -> Array:
            key = id(process.space), id(scans), rows.tobytes()
            points = placed.get(key, lambda: process.space(scans[rows], self.bands))
            return stretched(points, process.stretch)

        def work(task: tuple[int, Process, int, Array]) -> Array:
            target, process, region, rows = task
            known = place(process, self.library, self.models[target].rows[region])
            values = [
                KERNELS[process.kernel](place(process, X, rows[some]), known)
                @ process.coefficients[region]
                for some in blocks(len(rows), BLOCK_SCANS)
            ]
            return np.asarray(self.outputs.all_back(np.vstack(values), target) @ process.weights)

        for (target, _, _, rows), share in zip(tasks, thread_map(work, tasks), strict=True):
            predicted[rows, target] += share
        return predicted

    def parts(self, target: int) -> Iterator[tuple[dict[str, str], float]]:
        for process in self.models[target].processes:
            for output, weight in zip(self.outputs.of(target), process.weights, strict=True):
                transform = self.outputs.transforms[output].name
                view = str(process.space.view)
                yield {"transform": transform, "view": view, "kernel": process.kernel}, weight
