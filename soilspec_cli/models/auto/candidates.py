"""Fitting candidates on everything, and again without each fold of soils."""

from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.models.auto.member import PENALTIES, Member, ridge_paths
from soilspec_cli.sampling.holdout import Kept


@dataclass(frozen=True)
class Candidate:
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
    folds: list[Kept]

    def candidates(self, plan: tuple[str, float]) -> list[Candidate]:
        """The ridge regression and the Gaussian process for one view and one strength."""
        scans = np.vstack([self.X, self.moist, self.dry])
        moist = np.repeat([False, True, False], [len(self.X), len(self.moist), len(self.dry)])
        held_out = np.empty((2, len(scans), self.Z.shape[1], len(PENALTIES)))
        everything = Kept(np.ones(len(self.X), bool), np.ones(len(self.dry), bool))
        for library, pairs in [*self.folds, everything]:
            linear = Member.correcting(*plan, self.X[library], self.dry[pairs], self.moist[pairs])
            corrected, train = linear.corrected(scans, moist), np.r_[library, pairs, pairs]
            fits = []
            for member, held in zip(
                [linear, linear.with_landmarks(corrected[train])], held_out, strict=True
            ):
                features = member.features(corrected)
                paths = self._solve(features[train], library, pairs, member.prior_root())
                held[~train] = np.tensordot(features[~train], paths, axes=1)
                fits.append(Candidate(member, paths, held))
        return fits

    def _solve(self, features: Array, library: Array, pairs: Array, root: Array) -> Array:
        """Fit the lab values, and also that a soil's moist and dry predictions should agree."""
        moist, dry = np.split(features[library.sum() :], 2)
        rows = np.vstack([features, moist - dry])
        pairs_Z = self.pairs_Z[pairs]
        return ridge_paths(
            rows, np.vstack([self.Z[library], pairs_Z, pairs_Z, np.zeros_like(pairs_Z)]), root
        )
