"""Timing calls, commands and R peers."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

ROOT = Path(__file__).parent.parent
NOT_INSTALLED = 3
# A child's peak memory starts at its parent's, so commands are started from a small process.
LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    against: str = ""
    result: str = ""


Rows = Iterator[Row]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Peer:
    name: str
    seconds: float | None  # None if it is not installed
    answer: Any = None


def best_of(call: Callable[[], Any], times: int = 3) -> tuple[float, Any]:
    durations = []
    for _ in range(times):
        started = time.perf_counter()
        answer = call()
        durations.append(time.perf_counter() - started)
    return min(durations), answer


def python(*arguments: object, times: int = 1) -> Cost:
    """A fresh interpreter, start-up included."""
    line = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    costs = []
    for _ in range(times):
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, peak = map(float, done.stdout.split())
        costs.append(Cost(seconds, peak / 1e6))
    return min(costs, key=lambda cost: cost.seconds)


def soilspec(*arguments: object, times: int = 1) -> Cost:
    return python("-m", "soilspec_cli", *arguments, times=times)


def in_r(name: str, job: str, **arrays: np.ndarray) -> Peer:
    if not shutil.which("Rscript"):
        return Peer(name, None)
    with tempfile.TemporaryDirectory() as folder:
        for key, array in arrays.items():
            np.r_[len(array), array.size / len(array), array.ravel()].tofile(f"{folder}/{key}.bin")
        line = ["Rscript", os.fspath(ROOT / "benchmarks/peers.R"), job, folder, str(cpu_count())]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        if done.returncode == NOT_INSTALLED:
            return Peer(name, None)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, version = done.stdout.split()[-2:]
        return Peer(f"{name} {version}", float(seconds), np.fromfile(f"{folder}/answer.bin"))


def versus(job: str, ours: float | Cost, peer: Peer) -> Row:
    seconds = ours.seconds if isinstance(ours, Cost) else ours
    shown = str(ours) if isinstance(ours, Cost) else f"{ours:.3g} s"
    if peer.seconds is None:
        return Row(job, shown, f"{peer.name}: not installed, skipped")
    return Row(job, shown, f"{peer.name}: {peer.seconds:.3g} s", f"{peer.seconds / seconds:.3g}×")


def agreeing(peer: Peer, ours: np.ndarray, rtol: float = 0, atol: float = 0) -> Peer:
    """A ratio means nothing unless both did the same job."""
    if peer.seconds is not None:
        np.testing.assert_allclose(ours, peer.answer, rtol, atol, err_msg=peer.name)
    return peer
