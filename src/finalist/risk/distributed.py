"""Dask's arrays and data frames as sources. Only summaries of their parts come back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, Self

import numpy as np

from finalist.arrays import distinct_names, named_columns
from finalist.errors import InputError
from finalist.risk.source import (
    Reader,
    Source,
    Summary,
    added,
    blocks_of_columns,
    blocks_of_matrix,
)

_FAN_IN = 8


@dataclass(frozen=True, eq=False)
class DaskSource(Source):
    """Its parts are delayed, so Dask makes them again if a worker is lost."""

    @classmethod
    def of(cls, table: Any, default_names: Callable[[int], list[str]]) -> Self:
        if table.ndim != 2:
            raise InputError(f"A table is rows × columns; got a Dask {table.ndim}-D collection.")
        framed = hasattr(table, "columns")
        names = distinct_names(table.columns) if framed else default_names(table.shape[1])
        return cls.of_partitions(table, names).converted(lambda _: _reader_of, names)

    @classmethod
    def of_partitions(cls, table: Any, names: list[str]) -> Self:
        """Its parts are the partitions themselves, which are yet to be `converted`."""
        import dask

        _refuse_shuffles(table)
        if hasattr(table, "columns"):
            parts, sizes = table.to_delayed(), [np.nan]
        else:
            table = table.rechunk(dict.fromkeys(range(1, table.ndim), -1))
            parts, sizes = list(table.to_delayed().ravel()), table.chunks[0]
        if np.isnan(sizes).any():
            sizes = dask.compute(*map(dask.delayed(len), parts))
        if not sum(sizes):
            raise InputError("The Dask collection has no rows.")
        return cls(parts, list(map(int, sizes)), names)

    def total(self, task_for: Callable[[slice], Callable[[Reader], Summary]]) -> Summary:
        import dask

        sums = [self._wrapped(task_for(span), part) for span, part in self._spans_and_parts()]
        while len(sums) > 1:
            groups = (sums[start : start + _FAN_IN] for start in range(0, len(sums), _FAN_IN))
            sums = [dask.delayed(reduce)(added, group) for group in groups]
        summary: Summary = sums[0].compute()
        return summary

    def kept(self) -> Self:
        import dask

        return replace(self, parts=dask.persist(*self.parts))

    def _wrapped(self, wrapper: Callable[[Reader], Any], part: Any) -> Any:
        import dask

        return dask.delayed(wrapper, pure=False, traverse=False)(part)


def _refuse_shuffles(table: Any) -> None:
    """Rows are matched by position. A shuffle, which ends at a barrier, sets none for them."""
    from dask.utils import key_split

    if any("barrier" in key_split(key) for key in table.__dask_graph__()):
        raise InputError(
            "This Dask collection comes from a shuffle, such as a merge or a sort, so its rows "
            "could come in another order each time that it is read.",
            "Persist the whole frame, or write it to Parquet, before taking X and y from it.",
        )


def _reader_of(partition: Any) -> Reader:
    if columns := named_columns(partition):
        return partial(blocks_of_columns, list(columns.values()))
    return partial(blocks_of_matrix, np.asarray(partition))
