"""Rows that are copies of each other, and so must stay on one side of every split."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Literal

import numpy as np

from finalist.arrays import Array, Integers, named_columns
from finalist.errors import InputError

Duplicates = Literal["together", "independent"]

_CHANCE_SHARE = 0.9
_GLANCES = 2, 8  # columns, which usually tell all rows apart


def kept_together(duplicates: Duplicates) -> bool:
    if duplicates not in ("together", "independent"):
        raise InputError(f"duplicates must be 'together' or 'independent'; got {duplicates!r}.")
    return duplicates == "together"


def duplicate_clusters(columns: Callable[[], Iterable[Array]]) -> Integers | None:
    """A label for each row, shared by its copies; None if no row is a copy.

    Coarse data repeat by chance, as in a survey of three yes/no questions. Holding out every
    row with the same answers would test a model on exactly what it was denied, so repeats count
    as copies unless shuffling each column leaves nine tenths as many.

    `columns` is called for each pass over them, so that they need not be in memory together.
    """
    for count in _GLANCES:
        hashes = np.sort(_row_hashes(islice(columns(), count)))
        if (hashes[1:] != hashes[:-1]).all():
            return None
    distinct, first, labels = np.unique(_row_hashes(columns()), True, True)
    shuffled = np.unique(_row_hashes(columns(), np.random.default_rng(0).permutation))
    if len(labels) - len(shuffled) >= _CHANCE_SHARE * (len(labels) - len(distinct)):
        return None
    return np.argsort(np.argsort(first))[labels]


def copies_in(X: Any, y: Array) -> Integers | None:
    """As `duplicate_clusters`, for whatever an estimator may take as X."""
    if columns := named_columns(X):
        return duplicate_clusters(lambda: [y, *columns.values()])
    if hasattr(X, "tocsr"):
        identities = X @ np.random.default_rng(0).random(X.shape[1])
    elif isinstance(X, Sequence) and not all(np.shape(row) == np.shape(X[0]) != () for row in X):
        identities = _codes(X)
    else:
        return duplicate_clusters(lambda: [y, *np.asarray(X).reshape(len(y), -1).T])
    distinct, labels = np.unique(_row_hashes([y, identities]), return_inverse=True)
    return None if len(distinct) == len(y) else labels


def _content(row: Any) -> bytes:
    return row.tobytes() if isinstance(row, np.ndarray) else repr(row).encode()


def _row_hashes(columns: Iterable[Array], reorder: Callable[[Array], Array] = np.asarray) -> Array:
    hashes: Any = np.uint64(0)
    for column in columns:
        numeric = column.dtype.kind in "biuf"
        numbers = column if numeric else _codes(column)
        hashes ^= reorder(np.add(numbers, 0.0, dtype=float)).view(np.uint64)  # −0.0 + 0.0 is 0.0
        hashes ^= hashes >> np.uint64(31)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return np.asarray(hashes)


def _codes(column: Iterable[Any]) -> Array:
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(_content(value), len(seen)) for value in column])
