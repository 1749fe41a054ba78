"""Rows in parts, which are read a block at a time and summed up wherever each part lies."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from finalist.arrays import Array, Flags, Integers
from finalist.jobs import results_of

Reader: TypeAlias = Callable[[Integers], Iterator[Any]]
"""From positions of columns to the blocks of one part. Each is a sequence of those columns."""
Summary = TypeVar("Summary")

_BLOCK_CELLS = 2**20
_FEWEST_ROWS = 2048  # in a block, or the work for each column would outweigh that for its rows


@dataclass(frozen=True, eq=False)
class Source:
    """An array, a streamed file and a Dask collection differ only in their parts."""

    parts: Sequence[Any]
    """A Reader for each."""
    sizes: Sequence[int]
    names: Sequence[str]
    threads: int = 1

    @classmethod
    def of_matrix(cls, matrix: Array, names: Sequence[str]) -> Self:
        return cls([partial(blocks_of_matrix, matrix)], [len(matrix)], names)

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    def total(self, task_for: Callable[[slice], Callable[[Reader], Summary]]) -> Summary:
        """Sum up each part by the task for its span of rows, and add the summaries in order."""
        jobs = [partial(task_for(span), part) for span, part in self._spans_and_parts()]
        return reduce(added, results_of(jobs, "Reading the rows", self.threads))

    def converted(
        self,
        wrapper_for: Callable[[slice], Callable[[Reader], Reader]],
        names: Sequence[str],
        kept: Flags | None = None,
    ) -> Self:
        """Other columns, which are made from these as they are read; maybe for fewer rows."""
        spans, parts = zip(*self._spans_and_parts(), strict=True)
        parts = tuple(map(self._wrapped, map(wrapper_for, spans), parts))
        sizes = [s.stop - s.start if kept is None else int(kept[s].sum()) for s in spans]
        return replace(self, parts=parts, sizes=sizes, names=names)

    def kept(self) -> Self:
        """For parts that are costly to make: hold them, where there is room for that."""
        return self

    def whole(self, columns: Integers) -> list[Array]:
        """Those columns, in memory."""
        blocks = self.total(lambda _: partial(_every_block, columns))
        return [np.concatenate(pieces) for pieces in zip(*blocks, strict=True)]

    def first_block(self) -> list[Array]:
        """Every column of the first few rows."""
        span, part = next(self._spans_and_parts())
        first = replace(self, parts=[part], sizes=[span.stop])
        return first.total(lambda _: partial(_first_block, np.arange(len(self.names))))

    def _wrapped(self, wrapper: Callable[[Reader], Reader], part: Any) -> Any:
        return wrapper(part)

    def _spans_and_parts(self) -> Iterator[tuple[slice, Any]]:
        spans = (slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0)))
        pairs = zip(spans, self.parts, strict=True)
        return ((span, part) for span, part in pairs if span.stop > span.start)


def added(first: Any, second: Any) -> Any:
    """Tuples add place by place, and dictionaries key by key."""
    if isinstance(first, dict):
        return first | second | {key: first[key] + second[key] for key in first if key in second}
    return tuple(map(added, first, second)) if isinstance(first, tuple) else first + second


def rows_in_a_block(columns: int) -> int:
    return max(_BLOCK_CELLS // max(columns, 1), _FEWEST_ROWS)


def blocks_of_matrix(matrix: Array, columns: Integers) -> Iterator[Array]:
    every = np.array_equal(columns, np.arange(matrix.shape[1]))
    step = rows_in_a_block(len(columns))
    for start in range(0, len(matrix), step):
        yield matrix[start : start + step, slice(None) if every else columns].T


def blocks_of_columns(table: Sequence[Array], columns: Integers) -> Iterator[list[Array]]:
    step = rows_in_a_block(len(columns))
    for start in range(0, len(table[0]), step):
        yield [table[column][start : start + step] for column in columns.tolist()]


def with_spans(blocks: Iterator[Any]) -> Iterator[tuple[slice, Any]]:
    """Each block, after its rows' place in the part."""
    start = 0
    for block in blocks:
        yield slice(start, start := start + len(block[0])), block


def _every_block(columns: Integers, read: Reader) -> list[Any]:
    return list(read(columns))


def _first_block(columns: Integers, read: Reader) -> list[Array]:
    return list(next(read(columns)))
