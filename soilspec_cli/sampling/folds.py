"""Cross-validation folds that keep a soil whole and ignore the order of rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import PlainValidator, ValidationInfo

from soilspec_cli.common.arrays import Array, codes
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.settings import IN_PYTHON

Fold: TypeAlias = tuple[Array, Array]  # the rows to train on, and the rows held out


def row_groups(X: Array, y: Array, groups: Array | None) -> Array:
    """Group codes; with no groups each row is its own, numbered by content, not by position."""
    if groups is not None:
        return codes(groups)
    return np.argsort(np.lexsort((X[:, -1], X[:, 0], y)))


def deal(groups: Array, folds: int, seed: int | list[int]) -> Array:
    """Each row's fold: the groups are shuffled, then dealt out like cards."""
    group = codes(groups)
    fold: Array = (np.random.default_rng(seed).permutation(group.max() + 1) % folds)[group]
    return fold


@dataclass(frozen=True)
class Folds:
    """Folds as a label for each row, where each row is held out once and trains all other folds.
    Any others, such as repeated or shuffled ones, are `listed`."""

    labels: Array | None = None
    listed: tuple[Fold, ...] = ()

    def __iter__(self) -> Iterator[Fold]:
        yield from self.listed
        if self.labels is not None:
            for label in np.unique(self.labels):
                yield np.flatnonzero(self.labels != label), np.flatnonzero(self.labels == label)

    @property
    def fewest_training_rows(self) -> int:
        if self.labels is None:
            return min(len(train) for train, _ in self.listed)
        return len(self.labels) - int(np.bincount(self.labels).max())

    def among(self, kept: Array) -> "Folds":
        """The same folds once the rows outside a mask are gone."""
        if self.labels is not None:
            return Folds(codes(self.labels[kept]))
        moved = np.cumsum(kept) - 1
        return Folds(listed=tuple((moved[a[kept[a]]], moved[b[kept[b]]]) for a, b in self.listed))


def _cv(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str | Integral | float):
        if value == "loo":
            return value
        if (digits := str(value).removesuffix(".0")).isdecimal() and int(digits) >= 2:
            return int(digits)
    elif info.context == IN_PYTHON and (hasattr(value, "split") or isinstance(value, Iterable)):
        return value
    raise ValueError("give loo, or a number of folds from 2")


CV: TypeAlias = Annotated[Any, PlainValidator(_cv, json_schema_input_type=int | Literal["loo"])]


def folds_for(cv: Any, X: Array, y: Array, groups: Array | None, seed: int) -> Folds:
    """`cv` is "loo", a number of folds, a fold label for each row, a scikit-learn splitter, or
    (train, test) pairs of rows."""
    if isinstance(cv, str | int):
        soils = row_groups(X, y, groups)
        if (count := soils.max() + 1) < (2 if isinstance(cv, str) else cv):
            raise InputError(
                f"model.cv is {cv}, but only {count} soils are there to train on. "
                "Lower model.cv, or add soils."
            )
        return Folds(soils if isinstance(cv, str) else deal(soils, cv, seed))
    given = list(cv.split(X, y, groups) if hasattr(cv, "split") else cv)
    folds = _from_labels(given, len(y)) if all(map(np.isscalar, given)) else _listed(given, len(y))
    if groups is not None:
        soils = codes(groups)
        if any(np.isin(soils[test], soils[train]).any() for train, test in folds):
            raise InputError("cv puts one of the groups on both sides of a fold. Use GroupKFold.")
    return folds


def _from_labels(labels: list[Any], rows: int) -> Folds:
    if len(labels) != rows or len(set(labels)) < 2:
        raise InputError(
            f"cv has {len(labels)} labels, of {len(set(labels))} folds. Give one for each of the "
            f"{rows} rows, in 2 or more folds."
        )
    return Folds(codes(np.array(labels)))


def _listed(pairs: list[Any], rows: int) -> Folds:
    every = np.arange(rows)
    listed = tuple((every[np.asarray(train)], every[np.asarray(test)]) for train, test in pairs)
    held = np.concatenate([test for _, test in listed])
    complete = all(np.array_equal(np.sort(np.concatenate(fold)), every) for fold in listed)
    if not complete or not np.array_equal(np.sort(held), every):
        return Folds(listed=listed)
    labels = np.repeat(np.arange(len(listed)), [len(test) for _, test in listed])
    return Folds(labels[np.argsort(held)])
