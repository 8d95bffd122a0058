"""The forms of a spectrum that the candidates work on."""

from collections.abc import Callable

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.preprocess.absorbance import Absorbance
from soilspec_cli.preprocess.snv import SNV

MOST_BANDS = 400
DARKEST = 1e-4


def plain(X: Array, unit: str) -> Array:
    """Absorbance where it can be had, with finer grids averaged down: soil features are broad."""
    width = -(-X.shape[1] // MOST_BANDS)
    if width > 1:
        X = X[:, : X.shape[1] // width * width].reshape(len(X), -1, width).mean(axis=2)
    return Absorbance().apply(np.maximum(X, DARKEST)) if unit == "reflectance" else X


def _snv(X: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(SNV().apply(X)))


def _slope(X: Array) -> Array:
    return np.asarray(X[:, 2:] - X[:, :-2]) if X.shape[1] > 2 else X


VIEWS: dict[str, Callable[[Array], Array]] = {
    "spectrum": lambda X: X,
    "snv": _snv,
    "slope": _slope,
    "snv slope": lambda X: _slope(_snv(X)),
}
