"""What every preprocessing step shares, and running several in a row."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.settings import checked
from soilspec_cli.common.threads import blocks, thread_map

BLOCK_VALUES = 100_000  # a block of scans this size stays in the processor's cache


class Step(TransformerMixin, BaseEstimator):
    """A function of one spectrum that knows its wavelengths.

    The wavelengths come from the `wavelengths` parameter or from a DataFrame's column names.
    Fitting learns nothing but the grid; the output grid is `wavelengths_out_`.
    """

    wavelengths: Array | None
    needs_wavelengths = True
    fault = "is not a finite number"  # what is wrong with a scan that this step turns into NaN

    def fit(self, X: Any, y: Any = None) -> Self:
        grid = self.wavelengths if self.wavelengths is not None else _column_wavelengths(X)
        bands = validate_data(self, X).shape[1]
        if grid is None and self.needs_wavelengths:
            raise InputError(
                f"{type(self).__name__} needs the wavelengths: pass wavelengths=, "
                "or a DataFrame whose columns are named by wavelength."
            )
        grid = np.arange(bands, dtype=float) if grid is None else np.asarray(grid, dtype=float)
        if grid.shape != (bands,) or np.any(np.diff(grid) <= 0):
            raise InputError(f"Give {bands} ascending wavelengths, one for each column.")
        return self.on_grid(grid)

    def on_grid(self, wavelengths: Array) -> Self:
        """Fit to a grid alone."""
        self.wavelengths_in_ = wavelengths
        self.wavelengths_out_ = self._plan(wavelengths, checked(self))
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        return StepSequence([self]).apply(X, lambda row: f"row {row}")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"{nm:.10g}" for nm in self.wavelengths_out_], dtype=object)

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        """Prepare for this grid and return the output grid."""
        return wavelengths

    def apply(self, X: Array) -> Array:
        """Transform without checks. What cannot be computed, or depends on NaN, is not finite."""
        raise NotImplementedError

    def inputs_for(self, outputs: Array) -> Array:
        """Mask of the input bands that the masked output bands depend on."""
        return np.ones(len(self.wavelengths_in_), dtype=bool)


class LinearStep(Step):
    """A step that is a sparse (bands out, bands in) matrix, `weights_`."""

    weights_: sparse.csr_array

    def apply(self, X: Array) -> Array:
        return _multiply(self.weights_, X)

    def inputs_for(self, outputs: Array) -> Array:
        needed: Array = abs(self.weights_).T @ outputs.astype(float) > 0
        return needed


class StepSequence:
    """Fitted steps in a row. Neighbouring linear steps become one matrix."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        stages: list[Any] = []
        for step in steps:
            if not isinstance(step, LinearStep):
                stages.append(step.apply)
            elif stages and sparse.issparse(stages[-1]):
                stages[-1] = step.weights_ @ stages[-1]
            else:
                stages.append(step.weights_)
        self._stages = [s if callable(s) else partial(_multiply, s) for s in stages]

    def needed(self, bands_out: int) -> list[Array]:
        """For the input and after each step, a mask of the bands that reach the result."""
        masks = [np.ones(bands_out, dtype=bool)]
        for step in reversed(self.steps):
            masks.insert(0, step.inputs_for(masks[0]))
        return masks

    def apply(self, X: Array, name: Callable[[int], str]) -> Array:
        """Transform the scans. Only a bad value that reaches the result is an error."""
        bands = len(self.steps[-1].wavelengths_out_)
        result = np.empty((len(X), bands))

        def work(rows: slice) -> None:
            values = X[rows]
            with np.errstate(all="ignore"):
                for stage in self._stages:
                    values = stage(values)
                if not np.isfinite(values.sum()):
                    row = rows.start + int(np.argmin(np.isfinite(values).all(axis=1)))
                    raise InputError(f"{name(row)} {self._diagnose(X[[row]], bands)}")
            result[rows] = values

        thread_map(work, blocks(len(X), BLOCK_VALUES // X.shape[1]))
        return result

    def _diagnose(self, scan: Array, bands_out: int) -> str:
        needed = self.needed(bands_out)
        missing = ~np.isfinite(scan[0]) & needed[0]
        if missing.any():
            return (
                f"has no value at {self.steps[0].wavelengths_in_[missing][0]:g} nm. "
                "Fill it in, drop the scan, or leave the band out with trim or exclude."
            )
        for step, mask in zip(self.steps, needed[1:], strict=True):
            scan = step.apply(scan)
            bad = ~np.isfinite(scan[0]) & mask
            if bad.any():
                return step.fault.format(nm=f"{step.wavelengths_out_[bad][0]:g}")
        return "has values too large to compute with. Drop the scan."


def _multiply(weights: sparse.csr_array, X: Array) -> Array:
    product: Array = (weights @ X.T).T
    return product


def _column_wavelengths(X: Any) -> Array | None:
    try:
        return np.asarray(X.columns, dtype=float)
    except (AttributeError, ValueError):
        return None
