"""Fitting the blend for moist scans: every candidate on everything, and without each fold."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from soilspec_cli.common.arrays import Array, columns_by_gaps, evenly
from soilspec_cli.common.kernels import KERNELS
from soilspec_cli.common.threads import thread_map
from soilspec_cli.models.auto.blend import blend_weights
from soilspec_cli.models.auto.fitted import Fitted
from soilspec_cli.models.auto.moist_blend import Member, MoistBlend
from soilspec_cli.models.auto.moist_correction import correcting
from soilspec_cli.models.auto.outputs import Outputs
from soilspec_cli.models.base import MoistPairs
from soilspec_cli.models.moist_error import HeldOut, moist_errors
from soilspec_cli.preprocess import views
from soilspec_cli.preprocess.views import Bands, View
from soilspec_cli.sampling.holdout import Kept, hold_out

VIEWS = [views.SPECTRUM, views.STANDARDISED, views.SLOPE_SHAPE, replace(views.SLOPE, snv=True)]
# GLSW's alpha, the ridge penalty of the shift by wetness if there is one, and a kernel.
CORRECTIONS = [(1e-3, 0.0, "arc-cosine"), (1e-5, 0.0, "arc-cosine"), (1e-4, 0.003, "short Matérn")]
PENALTIES = 10 ** np.arange(-6, 1.1, 0.5)  # on spectra scaled to a mean squared length of 1
MOST_LANDMARKS = 600
OWN_ERROR = 1.0


@dataclass(frozen=True)
class Candidate:
    """`paths` is (features, outputs, penalties). `held_out` is (scans, outputs, penalties), for
    the library, then the moist calibration scans, then their dry partners."""

    member: Member
    paths: Array
    held_out: Array


def fit_moist(
    X: Array, Y: Array, groups: Array, pairs: MoistPairs, bands: Bands, outputs: Outputs, seed: int
) -> Fitted:
    """`pairs.y` has Y's columns."""
    assert pairs.y is not None
    folds = list(hold_out(groups, pairs.groups, seed, whole_library=True))
    data = Data(X, outputs.forward(Y), replace(pairs, y=outputs.forward(pairs.y)), bands, folds)
    plans = list(product(VIEWS, CORRECTIONS))
    fits = [
        fit for found in thread_map(lambda plan: data.candidates(*plan), plans) for fit in found
    ]
    shape, cuts = (len(fits), len(outputs.targets)), [len(Y), len(Y) + len(pairs.y)]
    weights, penalty = np.zeros(shape), np.zeros(shape, dtype=int)
    blended, variances = np.empty((len(fits[0].held_out), Y.shape[1])), np.empty(Y.shape[1])
    for target in range(Y.shape[1]):
        own = outputs.of(target)
        predicted = np.stack([outputs.back(f.held_out[:, o], o) for f in fits for o in own], axis=1)
        library, moist, dry = np.split(predicted.reshape(len(predicted), -1), cuts)
        known, held = ~np.isnan(Y[:, target]), HeldOut(pairs.groups, pairs.y[:, target], moist, dry)
        errors = moist_errors(Y[known, target], library[known], held)
        errors = errors.reshape(-1, *predicted.shape[1:])
        best = np.einsum("ijk,ijk->jk", errors, errors).argmin(axis=1)
        at_best = np.s_[:, np.arange(len(best)), best]
        shares = blend_weights(errors[at_best], OWN_ERROR)
        weights[:, own], penalty[:, own] = (
            shares.reshape(len(fits), -1),
            best.reshape(len(fits), -1),
        )
        blended[:, target] = predicted[at_best] @ shares
        variances[target] = np.sum((errors[at_best] @ shares) ** 2)
    members = [
        replace(fit.member, coefficients=fit.paths[:, np.arange(shape[1]), best])
        for fit, best, shares in zip(fits, penalty, weights, strict=True)
        if shares.any()
    ]
    library, moist, dry = np.split(blended, cuts)
    blend = MoistBlend(bands, outputs, members, weights[weights.any(axis=1)])
    return Fitted(blend, outputs, variances, library, (moist, dry))


@dataclass(frozen=True)
class Data:
    X: Array
    Z: Array  # the library's outputs, NaN where missing
    pairs: MoistPairs  # whose `y` are outputs too
    bands: Bands
    folds: list[Kept]

    def candidates(self, view: View, correction: tuple[float, float, str]) -> list[Candidate]:
        """The ridge regression and the Gaussian process for one view and one correction."""
        alpha, ridge, kernel = correction
        X, moist, dry = (view(a, self.bands) for a in (self.X, self.pairs.moist, self.pairs.dry))
        scans = np.vstack([X, moist, dry])
        is_moist = np.repeat([False, True, False], [len(X), len(moist), len(dry)])
        held_out = np.empty((2, len(scans), self.Z.shape[1], len(PENALTIES)))
        everything = Kept(np.ones(len(X), bool), np.ones(len(dry), bool))
        for library, pairs in [*self.folds, everything]:
            seen = X[library], dry[pairs], moist[pairs], self.pairs.groups[pairs]
            linear = correcting(view, alpha, ridge, *seen)
            corrected, train = linear.corrected(scans, is_moist), np.r_[library, pairs, pairs]
            # On this many scans at most, so that time is linear in the library.
            landmarks = corrected[train][evenly(corrected[train].sum(axis=1), MOST_LANDMARKS)]
            members, fits = [linear, replace(linear, kernel=kernel, landmarks=landmarks)], []
            for member, held in zip(members, held_out, strict=True):
                features = member.features(corrected)
                paths = self._solve(features[train], library, pairs, _prior_root(member))
                held[~train] = np.tensordot(features[~train], paths, axes=1)
                fits.append(Candidate(member, paths, held))
        return fits

    def _solve(self, features: Array, library: Array, pairs: Array, root: Array) -> Array:
        """Fit the lab values, and also that a soil's moist and dry predictions should agree."""
        assert self.pairs.y is not None
        moist, dry = np.split(features[library.sum() :], 2)
        rows, paired = np.vstack([features, moist - dry]), self.pairs.y[pairs]
        wanted = np.vstack([self.Z[library], paired, paired, np.zeros_like(paired)])
        return ridge_paths(rows, wanted, root)


def _prior_root(member: Member) -> Array:
    """The map from coefficients with a unit ridge penalty to those of the features."""
    if member.landmarks is None:
        return np.eye(member.weighting.shape[1] + 1)
    covariance = np.eye(len(member.landmarks) + 1)
    covariance[:-1, :-1] *= 1e-7  # repeated scans would make it singular
    covariance[:-1, :-1] += KERNELS[member.kernel](member.landmarks, member.landmarks)
    return np.linalg.inv(np.linalg.cholesky(covariance)).T


def ridge_paths(rows: Array, targets: Array, root: Array) -> Array:
    """Coefficients for every penalty, of shape (features, outputs, penalties).

    A row with NaN for an output is left out of it; outputs with the same rows share their work.
    """
    rows, paths = rows @ root, np.empty((len(root), targets.shape[1], len(PENALTIES)))
    for known, outputs in columns_by_gaps(targets):
        used = rows if known.all() else rows[known]
        power, axes = np.linalg.eigh(used.T @ used)
        projected = axes.T @ (used.T @ targets[known][:, outputs])
        shrunk = projected[..., None] / (np.maximum(power, 0)[:, None, None] + PENALTIES)
        paths[:, outputs] = np.tensordot(root @ axes, shrunk, axes=1)
    return paths
