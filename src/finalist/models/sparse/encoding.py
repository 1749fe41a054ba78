"""From a caller's columns to a matrix of features: a text column becomes indicators."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from finalist.arrays import (
    Array,
    Floats,
    Integers,
    as_finite,
    as_labels,
    is_number,
    refuse_mixed,
)
from finalist.errors import InputError, listing, point_out
from finalist.models.sparse.columns import Columns, column_of

MOST_LEVELS = 1000
_NAME_SHARE, _FEWEST_NAMES = 0.75, 10


@dataclass(frozen=True)
class Encoding:
    """The columns that a model reads, and the levels of those that hold text."""

    columns: Sequence[str]
    named: bool
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ignored: Sequence[str] = ()
    """Columns in no group. Their features are zero, and new data need not have them."""

    @classmethod
    def learn(cls, X: Columns, used: Integers, rows: Integers) -> Self:
        """Levels come from the given rows alone."""
        unused = np.ones(len(X.names), bool)
        unused[used] = False
        levels = {}
        for position in [] if X.numeric else used.tolist():
            name = X.names[position]
            if X.head[position].dtype.kind in "biuf" and name not in X.categorical:
                continue
            values = _checked(X[position], name)
            if name in X.categorical or (values.dtype.kind in "US" and _is_words(values, name)):
                levels[name] = _levels(values[rows], name)
        return cls(X.names, X.named, levels, [X.names[p] for p in np.flatnonzero(unused).tolist()])

    @cached_property
    def starts(self) -> Integers:
        """Column c makes the features from `starts[c]` up to `starts[c + 1]`."""
        if not self.levels:
            return np.arange(len(self.columns) + 1)
        return np.cumsum([0, *(len(self.levels.get(name, [name])) for name in self.columns)])

    @cached_property
    def features(self) -> Sequence[str]:
        if not self.levels:
            return self.columns
        return [feature for name in self.columns for feature in self.features_of(name)]

    def features_of(self, column: str) -> list[str]:
        """The column itself, or the indicators of its levels."""
        levels = self.levels.get(column)
        return [column] if levels is None else [f"{column}={level}" for level in levels]

    def matrix(self, X: Columns, *, warn: bool = True) -> Any:
        """Rows × features, sparse if X is. A level that training never saw has no indicator."""
        X, positions = X.loaded(), self._positions(X)
        if X.numeric and not self.levels and (X.sparse or not self.ignored):
            return X.values
        matrix = np.zeros((X.rows, self.starts[-1]), order="F")
        for name, position, start in zip(self.columns, positions, self.starts, strict=False):
            if position is None:
                continue
            values = _checked(X[position], name)
            if name not in self.levels:
                matrix[:, start] = as_finite(values, name)
                continue
            levels, values = np.array(self.levels[name]), _spelt(values, name)
            known = np.isin(values, levels)
            matrix[known, start + np.searchsorted(levels, values[known])] = 1
            if warn and not known.all():
                point_out(
                    f"{name!r} has levels that training never saw: "
                    f"{listing(np.unique(values[~known]))}. Those rows get no level's coefficient."
                )
        return matrix

    def refuse_non_finite(self, matrix: Any) -> None:
        """Name the first cell of an encoded matrix that holds NaN or infinity."""
        with np.errstate(invalid="ignore", over="ignore"):
            sums = matrix.sum(axis=0)
        for feature in np.flatnonzero(~np.isfinite(sums)).tolist():
            as_finite(column_of(matrix, feature), self.features[feature])

    def refuse_unscalable(self, matrix: Any, spreads: Floats) -> None:
        """Say why the first feature whose spread is not finite has none."""
        for feature in np.flatnonzero(~np.isfinite(spreads))[:1].tolist():
            name = self.features[feature]
            as_finite(column_of(matrix, feature), name)
            raise InputError(f"The values of {name!r} are too large to square.", "Rescale them.")

    def _positions(self, X: Columns) -> Iterator[int | None]:
        """Where each column is in X: by name if both sides have names. None if it is ignored."""
        ignored = set(self.ignored)
        if self.named and X.named:
            place = {name: position for position, name in enumerate(X.names)}
            if missing := [n for n in self.columns if n not in place and n not in ignored]:
                raise InputError(f"The model needs columns that are missing: {listing(missing)}.")
            return (None if name in ignored else place[name] for name in self.columns)
        if len(X.names) != len(self.columns):
            raise InputError(
                f"X has {len(X.names)} features, but LinearModel is expecting "
                f"{len(self.columns)} features as input."
            )
        return (None if name in ignored else p for p, name in enumerate(self.columns))


def _checked(values: Array, name: str) -> Array:
    return values if values.dtype.kind in "biuf" else as_labels(values, name)


def _is_words(values: Array, name: str) -> bool:
    """Text that spells nothing but numbers is numbers, and text with both is refused."""
    distinct, positions = np.unique(values, return_inverse=True)
    numeric = np.array([is_number(each) and each.lower() != "nan" for each in distinct.tolist()])
    remedy = (
        "If the column holds categories, give it a categorical type; in a command, `categorical=`."
    )
    refuse_mixed(values, numeric[positions], name, remedy)
    return not numeric.any()


def _spelt(values: Array, name: str) -> Array:
    """Levels as text, in which the codes 1 and 1.0 are one."""
    distinct, positions = np.unique(as_labels(values, name).astype(str), return_inverse=True)
    spellings = [re.sub(r"^(-?\d+)\.0+$", r"\1", each) for each in distinct.tolist()]
    return np.asarray(np.array(spellings)[positions])


def _levels(values: Array, name: str) -> list[str]:
    levels: list[str] = np.unique(_spelt(values, name)).tolist()
    if len(levels) > max(_NAME_SHARE * len(values), _FEWEST_NAMES):
        raise InputError(
            f"{name!r} is text that differs on nearly every row, so it cannot predict new ones.",
            "Leave it out; in a command, with `id=` or `ignore=`.",
        )
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{name!r} is text with {len(levels):,} levels; the limit is {MOST_LEVELS:,}.",
            "Merge its rare levels, or leave it out.",
        )
    return levels
