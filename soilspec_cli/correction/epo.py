"""External parameter orthogonalization (Honghu section 2.4; Veris section 2.4)."""

from copy import copy
from typing import Annotated, Any, Self

import numpy as np

from soilspec_cli.common.arrays import Array, codes
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.settings import Candidates, counts_or, cut_to_fit
from soilspec_cli.correction.base import Correction, principal_axes

WILKS_MOST = 10


class EPO(Correction):
    """Project spectra away from the main directions in which moisture moves them.

    Parameters
    ----------
    dimensions : "wilks" or int
        How many directions to remove; "wilks" takes the largest Λ in 1 to 10.
        In a config it may be a range, which the experiment searches.
    dry, moist : arrays of shape (moist scans, bands)
    soils : array of shape (moist scans,), optional
        The soil of each row. By default, rows with the same dry scan are one soil.

    Attributes
    ----------
    dimensions_ : int
    wilks_ : Λ for 0, 1, 2, ... dimensions
    projection_ : P, of shape (bands, bands)

    References
    ----------
    Roger, Chauchard and Bellon-Maurel (2003), Chemometrics and Intelligent Laboratory Systems 66,
    191-204. For soil moisture: Minasny et al. (2011), Geoderma 167-168, 118-124.

    Examples
    --------
    >>> dry = np.array([[1.0, 2, 3], [2, 1, 4]])
    >>> epo = EPO(1, dry=dry, moist=dry + [0, 0, 5]).fit(dry)  # moisture moves the last band
    >>> epo.transform([[1, 2, 8]])
    array([[1., 2., 0.]])
    """

    label = "EPO"
    searched = "dimensions"
    stored = ("dimensions_", "directions_")

    def __init__(
        self,
        dimensions: Annotated[Candidates | str, counts_or("wilks")] = "wilks",
        *,
        dry: Array | None = None,
        moist: Array | None = None,
        soils: Array | None = None,
    ) -> None:
        self.dimensions = dimensions
        self.dry = dry
        self.moist = moist
        self.soils = soils

    def _learn(self, dry: Array, moist: Array, settings: Any) -> None:
        # D is not centred: the mean effect of moisture is the first thing to remove.
        self.axes_ = principal_axes(moist - dry)[1][: dry.shape[1] - 1]
        soils = (
            self.soils if self.soils is not None else np.unique(dry, axis=0, return_inverse=True)[1]
        )
        self.wilks_ = wilks_lambda(dry, moist, codes(soils), self.axes_[:WILKS_MOST])
        if settings.dimensions in ("wilks", None):
            self._remove(_largest(self.wilks_))
        elif len(settings.dimensions) == 1:
            self._remove(settings.dimensions[0])
        else:
            raise InputError(
                "EPO takes one number of dimensions; search a range with GridSearchCV."
            )

    def _remove(self, dimensions: int) -> None:
        if dimensions > len(self.axes_):
            raise InputError(
                f"correction.dimensions is {dimensions}, but the moist-dry differences span only "
                f"{len(self.axes_)}. Lower it, or add calibration soils."
            )
        self.dimensions_ = dimensions
        self.directions_ = self.axes_[:dimensions]

    def removing(self, dimensions: int) -> Self:
        """A fitted copy with another number of dimensions, from the same decomposition."""
        other = copy(self)
        other._remove(dimensions)
        other.dimensions = dimensions
        return other

    def alternatives(self, asked: Any) -> list[Self]:
        if not isinstance(asked, tuple):
            return [self]
        why = f"the moist-dry differences span only {len(self.axes_)}"
        counts = cut_to_fit(asked, len(self.axes_), "correction.dimensions", why)
        return [self.removing(count) for count in counts]

    def set_like(self, other: Self) -> Self:
        return self.removing(min(other.dimensions_, len(self.axes_)))

    def chosen(self) -> dict[str, int]:
        return {"epo_dimensions": self.dimensions_}

    def methods(self) -> str:
        by_wilks = " with its dimensions from Wilks' Λ" if self.dimensions == "wilks" else ""
        return f"external parameter orthogonalization (EPO) [1, 2]{by_wilks}"

    def curve(self) -> Curve:
        counts = range(len(self.wilks_))
        return Curve("EPO dimensions", "Wilks' Λ (0 to 1)", counts, self.wilks_, self.dimensions_)

    def removed(self) -> Array:
        return self.directions_

    @property
    def projection_(self) -> Array:
        projection: Array = self.correct(np.eye(self.directions_.shape[1]), moist=True)
        return projection

    def correct(self, X: Array, moist: Array | bool) -> Array:
        projected: Array = X @ self.directions_.T @ -self.directions_
        projected += X  # X P, with P = I - V Vᵀ
        return projected

    def absorb(self, coefficients: Array, moist: bool) -> tuple[float, Array]:
        return 0.0, self.correct(coefficients, moist)  # P is symmetric


def wilks_lambda(dry: Array, moist: Array, soils: Array, axes: Array) -> Array:
    """Honghu equation 1, trace(B) / trace(T), after removing 0, 1, 2, ... of the axes."""
    _, first = np.unique(soils, return_index=True)
    scans, group = np.vstack([dry[first], moist]), np.concatenate([soils[first], soils])
    scans -= scans.mean(axis=0)
    sums = np.zeros((len(first), scans.shape[1]))
    np.add.at(sums, group, scans)
    between = sums / np.sqrt(np.bincount(group))[:, None]

    def trace(rows: Array) -> Array:
        removed = np.cumsum(np.r_[0, np.sum((rows @ axes.T) ** 2, axis=0)])
        left: Array = np.maximum(np.sum(rows**2) - removed, np.finfo(float).tiny)
        return left

    ratio: Array = trace(between) / trace(scans)
    return ratio


def _largest(curve: Array) -> int:
    """The curve can dip early and rise again, so its first peak may be far too few dimensions."""
    return 1 + int(np.argmax(curve[1:])) if len(curve) > 1 else 0
