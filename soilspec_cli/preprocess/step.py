"""What every preprocessing step shares."""

from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.estimators import with_text_headers
from soilspec_cli.common.settings import checked
from soilspec_cli.data import bands, grid
from soilspec_cli.data.scans import Unit
from soilspec_cli.preprocess.sequence import StepSequence


class Step(TransformerMixin, BaseEstimator):
    """A function of one spectrum that knows its wavelengths.

    They come from the `wavelengths` parameter, in nm, or from a DataFrame's headers, which are read
    as a file's are. The output's grid is `wavelengths_out_`.
    """

    wavelengths: Array | None = None
    needs_wavelengths = True
    learns = False  # whether it takes anything but the grid from the training scans
    fault = "is not a finite number"  # what is wrong with a scan that this step turns into NaN
    bare: str | None = None  # of several settings, the one that a config may give with no name
    stated_in: tuple[str, ...] = ()  # columns in which a scan may state settings of its own

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, with_text_headers(X))
        count = X.shape[1]
        wavelengths, axis = self._bands(count)
        steps = np.diff(wavelengths)
        if wavelengths.shape != (count,) or not ((steps > 0).all() or (steps < 0).all()):
            raise InputError(f"Give {count} wavelengths, one for each column, and in order.")
        # Steps work upward in nm, and give their columns back in the direction that they came in.
        self.direction_ = slice(None, None, -1 if (steps < 0).any() else 1)
        self.on_grid(wavelengths[self.direction_], axis).review()
        vars(self.settings_).update(self.learnt_from(X[:, self.direction_]))
        return self

    def _bands(self, count: int) -> tuple[Array, grid.Axis]:
        if self.wavelengths is not None:
            return np.asarray(self.wavelengths, dtype=float), "nm"
        if not self.needs_wavelengths:
            return np.arange(count, dtype=float), "nm"
        name, headers = type(self).__name__, list(getattr(self, "feature_names_in_", []))
        if not bands.numbered_sets(headers):
            raise InputError(
                f"{name} needs the wavelengths: pass wavelengths=, "
                "or a DataFrame whose columns are named by wavelength."
            )
        found, wavelengths, axis = bands.find_bands(name, headers, trusted=True)
        if others := np.delete(headers, found).tolist():
            raise InputError(f"{name}: the columns {some(others)} are not bands. Drop them.")
        return wavelengths, axis

    def on_grid(
        self, wavelengths: Array, axis: grid.Axis = "nm", unit: Unit = "reflectance"
    ) -> Self:
        """Fit to ascending wavelengths alone, for values that arrive in this unit."""
        self.wavelengths_in_, self.axis_, self.unit_in_ = wavelengths, axis, unit
        self.settings_ = SimpleNamespace(**dict(checked(self)))  # a window of 11.0 is now 11
        self.wavelengths_out_ = self._plan(wavelengths, self.settings_)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, with_text_headers(X), reset=False, dtype=np.float64)
        done = StepSequence([self]).apply(X[:, self.direction_], lambda row: f"row {row}")
        return done[:, self.direction_]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        if self.wavelengths is None and grid.same(self.wavelengths_in_, self.wavelengths_out_):
            given = getattr(self, "feature_names_in_", input_features)
            unnamed = [f"x{column}" for column in range(self.n_features_in_)]
            return np.array(unnamed if given is None else given, dtype=object)
        headers = bands.band_headers(self.wavelengths_out_, self.axis_)
        return np.array(headers, dtype=object)[self.direction_]

    def _plan(self, wavelengths: Array, settings: Any) -> Array:
        """Prepare for this grid and return the output grid."""
        return wavelengths

    def learnt_from(self, X: Array) -> dict[str, Any]:
        """With `learns`: the settings that these training scans give."""
        return {}

    def review(self) -> None:
        """Refuse settings that can be carried out on this grid, but cannot be what was meant.
        A saved model is not reviewed again."""

    def leaves(self, unit: Unit) -> Unit:
        """The unit of the output, given that of the input."""
        return "other"

    def apply(self, X: Array) -> Array:
        """Transform without checks. What cannot be computed, or depends on NaN, is not finite."""
        raise NotImplementedError

    def matrix(self) -> sparse.csr_array | None:
        """The step as a (bands out, bands in) matrix, if it is linear."""
        return None

    def inputs_for(self, outputs: Array) -> Array:
        """Mask of the input bands that the masked output bands depend on."""
        return np.ones(len(self.wavelengths_in_), dtype=bool)

    def as_stated(self, numbers: Array) -> dict[str, Any]:
        """The settings for scans with these numbers in the `stated_in` columns; 0 is unstated."""
        return {}


class LinearStep(Step):
    """A step that is a sparse matrix, `weights_`."""

    weights_: sparse.csr_array

    def apply(self, X: Array) -> Array:
        return np.asarray((self.weights_ @ X.T).T)

    def matrix(self) -> sparse.csr_array:
        return self.weights_

    def inputs_for(self, outputs: Array) -> Array:
        needed: Array = abs(self.weights_).T @ outputs.astype(float) > 0
        return needed
