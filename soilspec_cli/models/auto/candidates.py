"""Fitting candidates on everything, and again without each fold of soils."""

from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.models.auto.member import PENALTIES, Member, ridge_paths
from soilspec_cli.sampling.folds import codes, deal

FOLDS = 5


@dataclass(frozen=True)
class Fit:
    """`paths` is (features, outputs, penalties). `held_out` is (scans, outputs, penalties), for
    the library, then the moist calibration scans, then their dry partners."""

    member: Member
    paths: Array
    held_out: Array


@dataclass(frozen=True)
class Data:
    X: Array
    dry: Array
    moist: Array
    Z: Array  # the library's outputs, NaN where missing
    pairs_Z: Array
    fold: Array  # for the library, then for the pairs

    def candidates(self, plan: tuple[str, float]) -> list[Fit]:
        """The ridge regression and the Gaussian process for one view and one strength."""
        fold = np.concatenate([self.fold, self.fold[len(self.X) :]])
        scans = np.vstack([self.X, self.moist, self.dry])
        moist = np.repeat([False, True, False], [len(self.X), len(self.moist), len(self.dry)])
        held_out = np.empty((2, len(scans), self.Z.shape[1], len(PENALTIES)))
        for index in [*np.unique(fold), FOLDS]:  # no soil is in the last
            library, pairs = np.split(self.fold != index, [len(self.X)])
            linear = Member.correcting(*plan, self.X[library], self.dry[pairs], self.moist[pairs])
            corrected, train = linear.corrected(scans, moist), fold != index
            fits = []
            for member, held in zip(
                [linear, linear.with_landmarks(corrected[train])], held_out, strict=True
            ):
                features = member.features(corrected)
                paths = self._solve(features[train], library, pairs, member.prior_root())
                held[~train] = np.tensordot(features[~train], paths, axes=1)
                fits.append(Fit(member, paths, held))
        return fits

    def _solve(self, features: Array, library: Array, pairs: Array, root: Array) -> Array:
        """Fit the lab values, and also that a soil's moist and dry predictions should agree."""
        moist, dry = np.split(features[library.sum() :], 2)
        rows = np.vstack([features, moist - dry])
        pairs_Z = self.pairs_Z[pairs]
        return ridge_paths(
            rows, np.vstack([self.Z[library], pairs_Z, pairs_Z, np.zeros_like(pairs_Z)]), root
        )


def deal_together(library: Array, pairs: Array, seed: int) -> Array:
    """Folds for library and calibration scans. A soil that is in both has one fold."""
    soils = codes(np.concatenate([library.astype(str), pairs.astype(str)]))
    paired = np.isin(soils, soils[len(library) :])
    fold = np.empty(len(soils), dtype=int)
    for part in (paired, ~paired):
        if part.any():
            fold[part] = deal(soils[part], FOLDS, seed)
    return fold
