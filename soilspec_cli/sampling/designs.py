"""Ways to choose some of many points. Each gives rows, best first, and none holds n × n values."""

import numpy as np
import scipy  # which imports its parts when they are first used

from soilspec_cli.common.arrays import Array, squared_distances
from soilspec_cli.common.kernels import matern
from soilspec_cli.common.threads import blocks

BLOCK_VALUES = 1_000_000
MOST_COMPARED = 1_500
NOISE, INTERCEPT, LENGTH = 0.3, 3.0, 2.0
EXCHANGES = 2


def kennard_stone(points: Array, count: int, taken: Array) -> list[int]:
    """Each next point is the farthest from all that are `taken` or chosen (Kennard and Stone 1969,
    Technometrics 11, 137-148). With none taken, the two farthest apart begin."""
    points = points - points.mean(axis=0)
    squares, gap = np.vecdot(points, points), np.full(len(points), np.inf)
    chosen = [] if len(taken) else _farthest_pair(points, np.sqrt(squares))
    waiting = [*taken, *chosen]
    while len(chosen) < count:
        for row in waiting:
            np.minimum(gap, squares + squares[row] - 2 * (points @ points[row]), out=gap)
            gap[row] = -np.inf
        chosen += (waiting := [int(gap.argmax())])
    return chosen[:count]


def _farthest_pair(points: Array, radii: Array) -> list[int]:
    """No two points are further apart than their radii together, which rules most pairs out."""
    order = np.argsort(-radii, kind="stable")
    points, radii, best, pair = points[order], radii[order], -1.0, [0, 0]
    for rows in blocks(len(points), min(BLOCK_VALUES // len(points), 64)):
        if (reach := int(np.sum(radii + radii[rows.start] > best))) <= rows.start:
            break
        squares = squared_distances(points[rows], points[rows.start : reach])
        one, other = np.unravel_index(squares.argmax(), squares.shape)
        if (distance := np.sqrt(squares[one, other])) > best:
            best, pair = distance, [rows.start + int(one), rows.start + int(other)]
    return list(dict.fromkeys(sorted(order[pair].tolist(), reverse=True)))


def k_means(points: Array, count: int, taken: Array) -> list[int]:
    """The point nearest each cluster's centre (Næs 1987, Journal of Chemometrics 1, 121-134),
    largest cluster first. Each taken point stands for one cluster more."""
    from sklearn.cluster import KMeans  # slow to import, and seldom needed

    starts = 10 if len(points) <= MOST_COMPARED else 1
    fit = KMeans(count + len(taken), n_init=starts, random_state=0).fit(points)
    centres = fit.cluster_centers_
    stood_for = scipy.optimize.linear_sum_assignment(squared_distances(points[taken], centres))[1]
    chosen: list[int] = []
    for cluster in np.argsort(-np.bincount(fit.labels_, minlength=len(centres)), kind="stable"):
        if cluster not in stood_for:
            distances = np.vecdot(points, points) - 2 * points @ centres[cluster]
            distances[[*taken, *chosen]] = np.inf
            chosen.append(int(distances.argmin()))
    return chosen


def least_variance(points: Array, count: int, taken: Array) -> list[int]:
    """The points whose lab values would most cut a Gaussian process's variance over them all.
    They are picked one at a time, and then each is exchanged for a better one if there is any."""
    free = np.setdiff1d(np.arange(len(points)), taken)
    some = np.random.default_rng(0).permutation(free)[: max(MOST_COMPARED, 2 * count)]
    rows = np.r_[np.sort(some), taken[:MOST_COMPARED]].astype(int)
    compared = points[rows]
    covariance = (compared @ compared.T + 2 * matern(compared, compared, LENGTH)) / 2 + INTERCEPT
    for row in range(len(some), len(rows)):
        _observe(covariance, row)
    before, chosen = covariance.copy(), list[int]()

    def pick(among: Array | list[int]) -> int:
        gain = np.vecdot(covariance, covariance) / (covariance.diagonal() + NOISE)
        row = int(among[int(gain[among].argmax())])
        _observe(covariance, row)
        return row

    for _ in range(count + EXCHANGES * min(count, 50)):
        if len(chosen) == count:
            _observe(covariance, chosen.pop(0), noise=-NOISE)  # which takes it back
        chosen.append(pick(np.setdiff1d(np.arange(len(some)), chosen)))
    covariance, ranked = before, list[int]()
    while len(ranked) < count:
        ranked.append(pick(np.setdiff1d(chosen, ranked)))
    return [int(rows[row]) for row in ranked]


def _observe(covariance: Array, row: int, noise: float = NOISE) -> None:
    covariance -= np.outer(covariance[row] / (covariance[row, row] + noise), covariance[row])
