"""One candidate of the blend: a view, a correction, and a ridge regression or Gaussian process."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from soilspec_cli.common.arrays import Array, evenly, squared_distances
from soilspec_cli.correction.glsw import GLSW
from soilspec_cli.models.auto.views import VIEWS

PENALTIES = 10 ** np.arange(-6, 1.1, 0.5)  # on spectra scaled to a mean squared length of 1
MOST_LANDMARKS = 600
NEIGHBOURS = 3


@dataclass(frozen=True)
class Member:
    """Spectra to features, and features to every output. With no landmarks it is linear."""

    view: str
    alpha: float
    moist_shift: Array
    centre: Array
    weighting: Array
    landmarks: Array | None = None
    coefficients: Array | None = None

    @classmethod
    def correcting(cls, view: str, alpha: float, X: Array, dry: Array, moist: Array) -> Self:
        """Take off moisture's mean effect, and shrink the directions in which it varies."""
        X, dry, moist = map(VIEWS[view], (X, dry, moist))
        shift, weighting = np.zeros(X.shape[1]), np.eye(X.shape[1])
        if len(moist):
            shift = np.mean(moist - dry, axis=0)
            nuisance = moist - dry - shift
            weighting = _glsw(nuisance, alpha)
            # Calibration soils are often scanned on another day or instrument. What sets their dry
            # scans apart from their nearest library scans is shrunk too.
            distances = squared_distances(dry @ weighting, X @ weighting)
            nearest = np.argpartition(distances, min(NEIGHBOURS, len(X)) - 1)[:, :NEIGHBOURS]
            offset = np.mean(dry - X[nearest].mean(axis=1), axis=0)
            weighting = _glsw(np.vstack([nuisance, offset * np.sqrt(len(dry))]), alpha)
        centre = X.mean(axis=0)
        size = np.sqrt(np.sum(((X - centre) @ weighting) ** 2) / len(X))
        return cls(view, alpha, shift, centre, weighting / (size or 1))

    def corrected(self, X: Array, moist: Array | bool) -> Array:
        shifted = VIEWS[self.view](X) - self.centre - np.reshape(moist, (-1, 1)) * self.moist_shift
        return np.asarray(shifted @ self.weighting)

    def with_landmarks(self, corrected: Array) -> Self:
        """A Gaussian process on this many scans at most, so that time is linear in the library."""
        return replace(self, landmarks=corrected[evenly(corrected.sum(axis=1), MOST_LANDMARKS)])

    def features(self, corrected: Array) -> Array:
        if self.landmarks is not None:
            corrected = _arc_cosine(corrected, self.landmarks)
        return np.column_stack([corrected, np.ones(len(corrected))])

    def prior_root(self) -> Array:
        """The map from coefficients with a unit ridge penalty to those of the features."""
        if self.landmarks is None:
            return np.eye(self.weighting.shape[1] + 1)
        covariance = np.eye(len(self.landmarks) + 1)
        covariance[:-1, :-1] *= 1e-7  # repeated scans would make it singular
        covariance[:-1, :-1] += _arc_cosine(self.landmarks, self.landmarks)
        return np.linalg.inv(np.linalg.cholesky(covariance)).T


def ridge_paths(rows: Array, targets: Array, root: Array) -> Array:
    """Coefficients for every penalty, of shape (features, outputs, penalties).

    A row with NaN for an output is left out of it; outputs with the same rows share their work.
    """
    rows, known = rows @ root, ~np.isnan(targets)
    paths = np.empty((len(root), targets.shape[1], len(PENALTIES)))
    alike: dict[bytes, list[int]] = {}
    for output in range(targets.shape[1]):
        alike.setdefault(known[:, output].tobytes(), []).append(output)
    for outputs in alike.values():
        mask = known[:, outputs[0]]
        used = rows if mask.all() else rows[mask]
        power, axes = np.linalg.eigh(used.T @ used)
        projected = axes.T @ (used.T @ targets[mask][:, outputs])
        shrunk = projected[..., None] / (np.maximum(power, 0)[:, None, None] + PENALTIES)
        paths[:, outputs] = np.tensordot(root @ axes, shrunk, axes=1)
    return paths


def _glsw(differences: Array, alpha: float) -> Array:
    identity = np.eye(differences.shape[1])
    if not differences.any():
        return identity
    return GLSW(alpha, dry=np.zeros_like(differences), moist=differences).fit_transform(identity)


def _arc_cosine(a: Array, b: Array) -> Array:
    """The covariance of random hinge functions. Unlike a kernel that fades with distance, it has
    no length to tune, and it carries on linearly to soils beyond the library's range."""
    products = a @ b.T
    lengths = np.outer(*(np.sqrt(np.vecdot(rows, rows)) for rows in (a, b)))
    across = np.sqrt(np.abs(lengths**2 - products**2))  # |a| |b| sin θ
    return np.asarray((across + products * np.arctan2(across, -products)) * (2 / np.pi))
