"""Whatever a caller gives as a table, as a source with named candidates."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from finalist.arrays import (
    Array,
    Integers,
    as_numbers,
    distinct_names,
    is_distributed,
    named_columns,
    one_per_row,
)
from finalist.errors import InputError, suggestion
from finalist.risk.distributed import DaskSource
from finalist.risk.source import Source


def default_names(count: int) -> list[str]:
    return [f"candidate {position}" for position in range(1, count + 1)]


def source_of(
    table: Any, names: Iterable[object] | None
) -> tuple[Source, Integers, tuple[str, ...]]:
    """And the positions and names of the candidates among its columns."""
    names, named = None if names is None else distinct_names(names), True
    if isinstance(table, Source):
        source = table
    elif is_distributed(table):
        source, named = DaskSource.of(table, default_names), hasattr(table, "columns")
    elif columns := named_columns(table):
        source = _stacked(columns, names)
    else:
        matrix = _checked_matrix(table)
        source, named = Source.of_matrix(matrix, default_names(matrix.shape[1])), False
    order = _chosen(source.names, names if named else None)
    if names is not None and len(names) != len(order):
        raise InputError(f"There are {len(names):,} names for {len(order):,} candidates (columns).")
    return source, np.array(order), tuple(names or source.names)


def _stacked(columns: dict[str, Array], names: list[str] | None) -> Source:
    known = list(columns)
    chosen = [known[position] for position in _chosen(known, names)]
    rows = len(np.atleast_1d(columns[chosen[0]]))
    stacked = [as_numbers(one_per_row(columns[name], rows, repr(name)), name) for name in chosen]
    return Source.of_matrix(_checked_matrix(np.array(stacked).T), chosen)


def _chosen(known: Sequence[str], names: list[str] | None) -> list[int]:
    """Names that the columns already have are a choice among them, and not new names."""
    place = {name: position for position, name in enumerate(known)}
    if not names or place.keys().isdisjoint(names):
        return list(place.values())
    for name in (name for name in names if name not in place):
        raise InputError(f"There is no column {name!r}.", suggestion(name, place))
    return [place[name] for name in names]


def _checked_matrix(table: Any) -> Array:
    try:
        matrix = np.asarray(table)
    except ValueError as error:
        raise InputError("Every row must have one value for each candidate.") from error
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(
            f"A table is rows × candidates, with at least one of each; got shape {matrix.shape}.",
            "For one mean loss for each candidate, use finalist.erm.",
        )
    return matrix
