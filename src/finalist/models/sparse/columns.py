"""A caller's X, in memory or streamed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from finalist.arrays import (
    Array,
    Floats,
    Integers,
    as_numbers,
    categorical_names,
    is_distributed,
    named_columns,
    one_per_row,
)
from finalist.errors import InputError, among
from finalist.risk.distributed import DaskSource
from finalist.risk.source import Reader, Source, with_spans

_MOST_CELLS_LOADED = 2_000_000_000
_CELLS_IN_A_PASS = 2**25


@dataclass(frozen=True, eq=False)
class Columns:
    """X as it came: a matrix of numbers, dense or sparse, or separate columns."""

    names: Sequence[str]
    named: bool
    """Whether the caller chose the names."""
    values: Any
    rows: int
    categorical: frozenset[str] = frozenset()

    @classmethod
    def of(cls, X: Any) -> "Columns":
        if isinstance(X, cls):
            return X
        if is_distributed(X):
            framed = hasattr(X, "columns")
            source = DaskSource.of(X, lambda count: list(_Numbered(count)))
            categorical = categorical_names(X._meta) if framed else frozenset()
            return StreamedColumns(source.names, framed, source, source.rows, categorical)
        if columns := named_columns(X):
            rows = len(np.atleast_1d(next(iter(columns.values()))))
            values = [one_per_row(column, rows, repr(name)) for name, column in columns.items()]
            return cls(list(columns), True, values, rows, categorical_names(X))
        matrix: Any = X if hasattr(X, "tocsc") else np.asarray(X)
        if matrix.ndim != 2:
            raise InputError(
                f"X must be rows × columns; got shape {matrix.shape}.",
                "Reshape your data." if matrix.ndim == 1 else "",
            )
        if 0 in matrix.shape:
            raise InputError(
                f"X has 0 {'feature' if matrix.shape[0] else 'sample'}(s) (shape={matrix.shape}) "
                "while a minimum of 1 is required."
            )
        names = _Numbered(matrix.shape[1])
        if hasattr(X, "tocsc"):
            return cls(names, False, _compressed(X), matrix.shape[0])
        if matrix.dtype.kind in "OUS":
            return cls(names, False, list(matrix.T), len(matrix))
        return cls(names, False, as_numbers(matrix, "X"), len(matrix))

    @property
    def sparse(self) -> bool:
        return hasattr(self.values, "tocsc")

    @property
    def numeric(self) -> bool:
        """Whether `values` is a matrix of numbers."""
        return hasattr(self.values, "shape")

    @property
    def head(self) -> "Columns":
        """The first rows, or all of them: enough to tell each column's type."""
        return self

    def without_rows(self) -> "Columns":
        return self.like([np.empty(0)])

    def like(self, columns: Any) -> "Columns":
        """The same columns, for other rows."""
        return Columns(self.names, self.named, list(columns), len(columns[0]), self.categorical)

    def loaded(self) -> "Columns":
        """In memory."""
        return self

    def by_rows(self, function: Callable[["Columns"], Floats]) -> Floats:
        """Apply a function that gives a value for each row."""
        return function(self)

    def each(self, positions: Integers) -> Iterator[Array]:
        return map(self.__getitem__, positions)

    def __getitem__(self, position: int) -> Array:
        return (
            column_of(self.values, position) if self.numeric else np.asarray(self.values[position])
        )


@dataclass(frozen=True, eq=False)
class StreamedColumns(Columns):
    """X left in its file or on a cluster. Asking for a column reads that one."""

    values: Source

    @cached_property
    def head(self) -> Columns:
        return self.like(self.values.first_block())

    def loaded(self) -> Columns:
        if self.rows * len(self.names) > _MOST_CELLS_LOADED:
            raise InputError(
                f"This fit needs all of X in memory, and it has {self.rows:,} rows × "
                f"{len(self.names):,}; the limit is {_MOST_CELLS_LOADED:,} cells.",
                "Only least squares streams, on up to 2,000 features. Fit on a sample of the rows.",
            )
        return self.like(self.values.whole(np.arange(len(self.names))))

    def by_rows(self, function: Callable[[Columns], Floats]) -> Floats:
        task = partial(_of_each_block, function, self.without_rows())
        return np.concatenate(self.values.total(lambda span: partial(task, span.start)))

    def each(self, positions: Integers) -> Iterator[Array]:
        """A pass is costly, so each takes more columns than the last, as far as memory allows."""
        start, most = 0, max(_CELLS_IN_A_PASS // self.rows, 1)
        while start < len(positions):
            stop = start + min(8 * start or 1, most)
            yield from self.values.whole(positions[start:stop])
            start = stop

    def __getitem__(self, position: int) -> Array:
        return self.values.whole(np.array([position]))[0]


def _of_each_block(
    function: Callable[[Columns], Floats], X: Columns, start: int, read: Reader
) -> list[Floats]:
    results = []
    for span, block in with_spans(read(np.arange(len(X.names)))):
        with among(range(start + span.start, start + span.stop)):
            results.append(function(X.like(block)))
    return results


def _compressed(X: Any) -> Any:
    """As a CSR or CSC array of floats in which no cell is listed twice; a copy only if need be."""
    from scipy.sparse import csc_array, csr_array

    matrix = (csr_array if X.format == "csr" else csc_array)(X)
    matrix.data = as_numbers(matrix.data, "X")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def column_of(matrix: Any, position: int) -> Array:
    if isinstance(matrix, np.ndarray):
        return matrix[:, position]
    return np.asarray(matrix[:, [position]].toarray()[:, 0])


class _Numbered(Sequence[str]):
    """x0, x1, ..., each made only when asked for."""

    def __init__(self, count: int) -> None:
        self._numbers = range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[str]:
        return (f"x{number}" for number in self._numbers)

    def __getitem__(self, index: Any) -> Any:
        number = self._numbers[index]
        return [f"x{each}" for each in number] if isinstance(number, range) else f"x{number}"
