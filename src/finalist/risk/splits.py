"""Which rows are held out: shuffled by the seed, with dependent rows kept together."""

import numpy as np

from finalist.arrays import Array, Flags, Integers
from finalist.errors import InputError

_CHANCE_SHARE = 0.9


def duplicate_clusters(X: Array, y: Array) -> Integers | None:
    """A label for each row, shared by its copies; None if no row is a copy.

    Coarse data repeat by chance, as in a survey of three yes/no questions. Holding out every
    row with the same answers would test a model on exactly what it was denied, so repeats count
    as copies unless shuffling each column leaves nine tenths as many.
    """
    hashes = _row_hashes([y, *X.T[:8]])
    if len(np.unique(hashes)) == len(y):  # the usual case, seen without reading all of X
        return None
    columns = [y, *X.T]
    distinct, first, labels = np.unique(_row_hashes(columns), True, True)
    shuffle = np.random.default_rng(0).permutation
    by_chance = len(y) - len(np.unique(_row_hashes(columns, shuffle)))
    if by_chance >= _CHANCE_SHARE * (len(y) - len(distinct)):
        return None
    return np.argsort(np.argsort(first))[labels]


def _row_hashes(columns: list[Array], reorder=np.asarray) -> Array:  # type: ignore[no-untyped-def]
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= reorder(np.add(column, 0.0, dtype=float)).view(np.uint64)  # −0.0 + 0.0 is 0.0
        hashes ^= hashes >> np.uint64(31)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes


def assign_folds(
    clusters: Integers, folds: int, classes: Integers | None, random: np.random.Generator
) -> Integers:
    """A fold for each row. Clusters are dealt out in turn: class by class, large ones first."""
    _, first_row, cluster_of_row, sizes = np.unique(clusters, True, True, True)
    if not 2 <= folds <= len(sizes):
        raise InputError(
            f"Cannot make {folds} folds of {len(sizes):,} distinct rows.",
            "Set `cv=` to at least 2 and at most that number.",
        )
    strata = np.zeros(len(sizes)) if classes is None else classes[first_row]
    order = np.lexsort((random.permutation(len(sizes)), -sizes, strata))
    return (np.argsort(order) % folds)[cluster_of_row]


def hold_out(clusters: Integers, share: float, random: np.random.Generator) -> Flags:
    """Mark a simple random sample of the clusters.

    It is not stratified: a bound needs rows that are independent of the training rows, and
    matching their class shares would tie the two together.
    """
    distinct = np.unique(clusters)
    if not 0 < share < 1 or not 0 < round(share * len(distinct)) < len(distinct):
        raise InputError(
            f"Cannot hold out a share of {share!r} of {len(distinct):,} distinct rows.",
            "Set `holdout=` between 0 and 1, such as 0.2, leaving rows on both sides.",
        )
    return np.isin(clusters, random.choice(distinct, round(share * len(distinct)), replace=False))
