"""`auto` beside Cubist on real soils, and selection beside prospectr."""

import importlib.util
import os
from pathlib import Path

import numpy as np

from benchmarks.inputs import COARSE, mixtures
from benchmarks.libraries import Library
from benchmarks.measure import Peer, Row, Rows, agreeing, best_of, in_r, versus
from soilspec_cli.sampling.designs import kennard_stone
from tests.real_soils import FARMS


def cubist(scratch: Path) -> Rows:
    """Fitting and predicting every target: two folds of each farm, and one of ICRAF."""
    if "SOILSPEC_TEST_DATA" not in os.environ or not importlib.util.find_spec("cubist"):
        yield Row("`auto`", "", "needs SOILSPEC_TEST_DATA and cubist: skipped")
        return
    jobs = {"the seven farms, 2 folds × 3 targets": (FARMS, 2), "ICRAF, 5 targets": (["icraf"], 1)}
    for job, (names, count) in jobs.items():
        ours = theirs = 0.0
        for own in (Library(name, scratch) for name in names):
            ours += best_of(lambda own=own, folds=own.tested[:count]: own.auto(folds), 2)[0]
            theirs += best_of(
                lambda own=own, folds=own.tested[:count]: own.rival("Cubist", folds), 2
            )[0]
        yield versus(f"`auto`, fit and predict, {job}", ours, Peer("Cubist, 10 committees", theirs))


def selection(scratch: Path) -> Rows:
    X = mixtures(4_000, COARSE).values
    seconds, rows = best_of(lambda: kennard_stone(X, 200, np.empty(0, dtype=int)))
    peer = agreeing(in_r("prospectr", "kennard", X=X), np.array(rows) + 1)
    yield versus("Kennard-Stone, 200 of 4,000 × 201", seconds, peer)
