"""What every expansion offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from finalist.arrays import Floats, Integers, distinct_names
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError, listing
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.penalties.penalty import Penalty


@dataclass(frozen=True)
class Recipe(ABC):
    """Which terms to make. Ours hold plain values, so that they can be saved."""

    columns: int | Sequence[str]
    """Their names, or how many an array has."""

    kind: ClassVar[str]

    @property
    def names(self) -> list[str]:
        if isinstance(self.columns, int):
            return [f"x{position}" for position in range(self.columns)]
        return list(self.columns)

    def inputs(self, X: Columns) -> tuple[Columns, Integers]:
        """X under the names that the terms use, and the positions of the columns read."""
        if X.sparse:
            raise InputError(f"The {self.kind} of a sparse X would be dense.", "Pass X.toarray().")
        if isinstance(self.columns, int):
            if len(X.names) != self.columns:
                raise InputError(
                    f"These {self.kind} are of {self.columns:,} columns; X has {len(X.names):,}.",
                    "Give X.shape[1], or the names of the columns to use.",
                )
            renamed = dict(zip(X.names, self.names, strict=True))
            categorical = frozenset(renamed[name] for name in X.categorical)
            X = replace(X, names=self.names, named=False, categorical=categorical)
        place = {name: position for position, name in enumerate(X.names)}
        if missing := [name for name in self.names if name not in place]:
            raise InputError(f"These {self.kind} need columns that X lacks: {listing(missing)}.")
        return X, np.array([place[name] for name in self.names])

    @property
    @abstractmethod
    def terms(self) -> list[str]:
        """Their names, which follow from the columns' names alone."""

    @abstractmethod
    def learn(self, numbers: Mapping[str, Floats], weights: Floats) -> dict[str, Any]:
        """What each of these columns' training rows decide, as plain values."""

    @abstractmethod
    def feature_names(self, basis: "Basis") -> Iterable[list[str]]:
        """For each term."""

    @abstractmethod
    def feature_values(self, basis: "Basis", columns: Mapping[str, Floats]) -> Iterable[Floats]:
        """For each term, rows × its features. Each of `columns` is rows × its encoded features."""

    def fitted_to(self, penalty: Penalty, spans: Mapping[str, range]) -> Penalty:
        """`penalty` speaks of terms. Tell it where their features turned out to be."""
        return replace(penalty, groups=spans)  # type: ignore[type-var]


@dataclass(frozen=True, eq=False)
class Basis:
    """A recipe, and all that it took from the training rows."""

    recipe: Recipe
    encoding: Encoding
    learnt: Mapping[str, Any]

    @classmethod
    def learn(cls, recipe: Recipe, X: Columns, weights: Floats) -> Self:
        """Rows of weight zero have no part in it."""
        (X, used), rows = recipe.inputs(X), np.flatnonzero(weights)
        encoding = Encoding.learn(X, used, rows)
        columns = _encoded(encoding, X, warn=False)
        numbers = {
            name: columns[name][rows, 0] for name in recipe.names if name not in encoding.levels
        }
        return cls(recipe, encoding, recipe.learn(numbers, weights[rows]))

    @cached_property
    def _names_by_term(self) -> list[list[str]]:
        return list(self.recipe.feature_names(self))

    @cached_property
    def names(self) -> list[str]:
        return distinct_names(name for names in self._names_by_term for name in names)

    @cached_property
    def spans(self) -> dict[str, range]:
        return spans_of(self.recipe.terms, map(len, self._names_by_term))

    def features(self, X: Columns, *, warn: bool = True) -> Columns:
        matrix = np.empty((X.rows, len(self.names)), order="F")
        terms = self.recipe.feature_values(self, _encoded(self.encoding, X, warn=warn))
        with np.errstate(over="ignore", invalid="ignore"):  # the fit names any such feature
            for span, values in zip(self.spans.values(), terms, strict=True):
                matrix[:, span.start : span.stop] = values
        return Columns(self.names, True, matrix, X.rows)


def spans_of(terms: Sequence[str], widths: Iterable[int]) -> dict[str, range]:
    """Where each term's features are."""
    edges = np.cumsum([0, *widths]).tolist()
    return dict(zip(terms, map(range, edges, edges[1:]), strict=True))


def checked_columns(columns: Any) -> int | list[str]:
    if isinstance(columns, Integral):
        return checked_count(columns, "columns")
    names = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError(
            f"columns must be a count or a list of names; got {type(columns).__name__}.",
            "Pass X.shape[1] for an array, or X.columns for a data frame with named columns.",
        )
    return distinct_names(names)


def _encoded(encoding: Encoding, X: Columns, *, warn: bool) -> dict[str, Floats]:
    matrix = encoding.matrix(X, warn=warn)
    encoding.refuse_non_finite(matrix)
    return dict(zip(encoding.columns, np.hsplit(matrix, encoding.starts[1:-1]), strict=True))
