"""The scan table in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some, suggest
from soilspec_cli.common.notes import log
from soilspec_cli.data import cells, grid, no_data
from soilspec_cli.data.conditions import DRY, MOIST

Unit: TypeAlias = Literal["reflectance", "percent", "absorbance", "preprocessed", "other"]
Check: TypeAlias = Literal["unit", "layout", "codes", "ids", "lab_units", "grid"]


@dataclass(frozen=True)
class Scans:
    """Spectra with what is known about each.

    Attributes
    ----------
    meta : DataFrame, one row per scan, indexed from 0
        `sample_id` and `condition` as text (the condition in lower case, empty where the file
        gives none), then lab values and covariates. A file's columns stay text, as typed, until
        `numbers` or `labels` says which they are.
    wavelengths : array of shape (bands,)
        In nm, ascending.
    values : array of shape (scans, bands)
        NaN where a value is missing.
    origin : str
        The file or folder, for messages.
    unit : "reflectance", "percent", "absorbance", "preprocessed" (in the file) or "other"
        What the values are. `read_spectra` gives reflectance, 0 to 1.
    axis : "nm", "um" or "wavenumber"
        The axis on which the file gave its bands.
    headers : tuple of str
        The file's own headers, bands aside.
    trust : tuple of str
        The checks that the user has overruled.
    disputed : dict
        For each column in which averaged scans differed, their ids.

    Examples
    --------
    >>> meta = pd.DataFrame({"sample_id": ["a", "a"], "condition": ["dry", "wet"], "soc": "1,5"})
    >>> scans = Scans(meta, np.array([500.0, 600]), np.array([[0.2, 0.3], [0.1, 0.2]]))
    >>> scans.take(scans.in_condition("moist")).numbers("soc")
    array([1.5])
    """

    meta: pd.DataFrame
    wavelengths: Array
    values: Array
    origin: str = "scans"
    unit: Unit = "reflectance"
    axis: grid.Axis = "nm"
    headers: tuple[str, ...] = ()
    trust: tuple[Check, ...] = ()
    disputed: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def ids(self) -> Array:
        ids: Array = self.meta["sample_id"].to_numpy(dtype=object)
        return ids

    def in_condition(self, condition: str | list[str]) -> Array:
        """Mask of the scans in a condition, or in any of a list; `moist` is all but dry."""
        if isinstance(condition, list):
            return np.asarray(np.any([self.in_condition(one) for one in condition], axis=0))
        if condition == MOIST:
            return self._moist
        return np.asarray(self.meta["condition"] == condition, dtype=bool)

    @cached_property
    def _moist(self) -> Array:
        return ~self.in_condition(DRY)

    def defaulting_to(self, condition: str) -> Self:
        """The scans, with this condition for those that state none."""
        given = self.meta["condition"]
        return replace(self, meta=self.meta.assign(condition=given.mask(given == "", condition)))

    def take(self, rows: Array | slice) -> Self:
        """The scans picked by a mask, positions or a slice."""
        meta = self.meta.iloc[rows].reset_index(drop=True)
        return replace(self, meta=meta, values=self.values[rows])

    def column(self, name: str) -> str | None:
        """The actual header of a column, whatever its letter case and stray spaces."""
        return cells.find_header(name, self.meta.columns)

    def labels(self, column: str) -> Array:
        """A column as text, as typed, and empty where it is missing."""
        labels: Array = cells.as_text(self.require(column)).to_numpy(dtype=object)
        return labels

    def numbers(self, column: str) -> Array:
        """A lab column as floats, NaN where it is empty or holds a code such as -999. Text in it
        is an error."""
        values = self._parsed(column)
        if "codes" not in self.trust and (coded := no_data.is_code(values)).any():
            log.warning(
                f"{self.origin}: in '{column}', {some(f'{v:g}' for v in np.unique(values[coded]))} "
                f"counts as no value, for {some(dict.fromkeys(self.ids[coded]))}. "
                "If it is one, set `trust: codes`."
            )
            values[coded] = np.nan
        return values

    def _parsed(self, column: str) -> Array:
        stored = self.require(column)
        if pd.api.types.is_numeric_dtype(stored):
            return np.array(stored.to_numpy(dtype=float, na_value=np.nan))
        typed = cells.as_text(stored)
        text = cells.with_decimal_points(cells.in_plain_digits(typed))
        is_number = text.str.fullmatch(cells.NUMBER).to_numpy(bool)
        values = np.full(len(text), np.nan)
        values[is_number] = text[is_number].astype(float)
        wrong = np.flatnonzero(~np.isfinite(values) & ~text.isin(cells.MISSING).to_numpy(bool))
        if len(wrong):
            value = typed.iloc[wrong[0]]
            more = f" ({len(wrong) - 1:,} more cells are not either)" if len(wrong) > 1 else ""
            fix = (
                "Use one decimal mark throughout and no thousands separator, or set `decimal`."
                if "," in value
                else "Type a number there (for '<0.1', say half the limit), leave it empty, or "
                "list it under `missing`."
            )
            raise InputError(
                f"{self.origin}: column '{stored.name}', sample '{self.ids[wrong[0]]}': "
                f"'{value}' is not a plain number{more}. {fix}"
            )
        return values

    def require(self, name: str) -> pd.Series:
        """A column as it is stored; an error if there is none."""
        header = self.column(name)
        if header is None:
            raise InputError(
                f"{self.origin} has no column '{name}'. {suggest(name, self.meta.columns)} "
                f"To use another header for it, set `columns: {{{name}: HEADER}}`."
            )
        return self.meta[header]

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Scans on one grid and in one unit, one after another. Absent columns are empty."""
        first = parts[0]
        if len(parts) == 1:
            return first
        for part in parts[1:]:
            if not grid.same(first.wavelengths, part.wavelengths):
                raise InputError(
                    f"{first.origin} ({grid.describe(first.wavelengths)}) and {part.origin} "
                    f"({grid.describe(part.wavelengths)}) have different bands. "
                    "Resample them to one grid."
                )
            if part.unit != first.unit:
                raise InputError(
                    f"{first.origin} is {first.unit}, but {part.origin} is {part.unit}."
                )
        return replace(
            first,
            meta=stack_meta([part.meta for part in parts]),
            values=np.concatenate([part.values for part in parts]),
            origin=some(dict.fromkeys(part.origin for part in parts), 3),
            headers=tuple(dict.fromkeys(header for part in parts for header in part.headers)),
        )


def stack_meta(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The frames' rows under the union of their headers, each in its first spelling."""
    headers: list[str] = []
    renamed = []
    for frame in frames:
        others = [header for header in headers if header not in frame.columns]
        names = {name: cells.find_header(name, others) or name for name in frame.columns}
        headers += [name for name in names.values() if name not in headers]
        renamed.append(frame.rename(columns=names) if others else frame)
    return pd.concat(renamed, ignore_index=True)
