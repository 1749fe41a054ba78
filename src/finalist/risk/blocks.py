"""A block of a loss table's rows, as the functions that sum up a table see it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Array, Flags, Floats, Integers, as_numbers
from finalist.errors import among
from finalist.risk.source import Reader, Summary, with_spans

_CACHED_CELLS = 2**18  # 2 MB of float64


class Block(NamedTuple):
    values: Array
    """Rows × columns, as they came: scores are still scores, and of any type. Not a copy."""
    sign: float
    rows: Integers
    """Their positions in the table."""
    weights: Floats | None
    tags: Any
    """Whatever the caller gave for each row."""

    @property
    def losses(self) -> Floats:
        """Not to be written to."""
        values = self.values
        return (
            values.astype(float, copy=False) if self.sign > 0 else np.negative(values, dtype=float)
        )

    def weighty(self) -> "Block":
        """Without the rows of weight zero."""
        if self.weights is None or self.weights.all():
            return self
        kept = self.weights > 0
        tags = within(self.tags, kept)
        return Block(self.values[kept], self.sign, self.rows[kept], self.weights[kept], tags)


@dataclass(frozen=True, eq=False)
class Blocks:
    """One part's share of a pass over a table."""

    columns: Integers
    names: Sequence[str]
    sign: float
    start: int
    weights: Floats | None
    tags: Any
    raw: bool
    """If so, rows of weight zero come too, and blocks stay as large as they are read."""
    read: Any = None

    def summary(self, summarise: Callable[["Blocks"], Summary], read: Reader) -> Summary:
        with np.errstate(over="ignore", invalid="ignore"):  # +∞ is a loss, and huge ones overflow
            return summarise(replace(self, read=read))

    def __iter__(self) -> Iterator[Block]:
        for span, values in self._matrices():
            rows = np.arange(span.start, span.stop) + self.start
            block = Block(
                values, self.sign, rows, within(self.weights, span), within(self.tags, span)
            )
            block = block if self.raw else block.weighty()
            if len(block.rows):
                yield block

    def _matrices(self) -> Iterator[tuple[slice, Array]]:
        for span, columns in with_spans(self.read(self.columns)):
            with among(range(self.start + span.start, self.start + span.stop)):
                matrix = as_matrix(columns, self.names)
            step = len(matrix) + 1 if self.raw else rows_in_cache(len(self.columns))
            for first in range(0, len(matrix), step):
                values = matrix[first : first + step]
                yield slice(span.start + first, span.start + first + len(values)), values


def rows_in_cache(columns: int) -> int:
    return max(_CACHED_CELLS // columns, 16)


def within(by_row: Array | None, rows: slice | Flags) -> Any:
    return None if by_row is None else by_row[rows]


def as_matrix(columns: Any, names: Sequence[str]) -> Array:
    """Rows × columns of numbers, in their own type if they share one."""
    arrays = [columns] if isinstance(columns, np.ndarray) else columns
    if any(array.dtype.kind not in "biuf" for array in arrays):
        columns = [as_numbers(column, name) for name, column in zip(names, columns, strict=True)]
    return np.asarray(columns).T
