"""Which rows are held out: shuffled by the seed with dependent rows together, or the latest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from finalist.arrays import Array, Floats, Integers
from finalist.errors import InputError, point_out
from finalist.risk.folds import Fold
from finalist.risk.sampling import Sampling


@dataclass(frozen=True, eq=False)
class Splits:
    """The `rows` that may be split. The other fields have a value for every row of the sample."""

    rows: Integers
    y: Array
    stratify: bool
    clusters: Integers | None
    weights: Floats | None = None
    joins_copies: bool = False
    time: Integers | None = None
    declared: Integers | None = None
    """The user's own clusters."""

    @classmethod
    def of(cls, sampling: Sampling, y: Array, stratify: bool, copies: Integers | None) -> Self:
        """The rows that have weight. Clusters that share a copy of a row become one."""
        weights, clusters = sampling.weights, sampling.clusters
        rows = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
        if copies is not None:
            clusters = copies if clusters is None else _joined(clusters, copies)
        return cls(
            rows,
            y,
            stratify,
            clusters,
            weights,
            copies is not None,
            sampling.time,
            sampling.clusters,
        )

    def sampling_of(self, rows: Integers) -> Sampling:
        """A few rows may miss the largest cluster, but a bound must still allow for it."""
        weights = None if self.weights is None else self.weights[rows]
        if self.clusters is None:
            time = None if self.time is None else self.time[rows]
            return Sampling.checked(len(rows), weights, time=time)
        largest = int(np.bincount(self._units).max())
        sampling = Sampling.checked(len(rows), weights, clusters=self.clusters[rows])
        return replace(sampling, largest_cluster=largest, joins_copies=self.joins_copies)

    def hold_out(self, share: float, cv: Any, random: np.random.Generator) -> tuple[Self, Integers]:
        """What is left to split, and the rows of a simple random sample of the clusters.

        It is not stratified: a bound needs rows that are independent of the training rows, and
        matching their class shares would tie the two together. Of a series, it is the end.
        """
        if not isinstance(cv, Integral):
            raise InputError(
                "A hold-out is drawn at random, which may undo what your own cv keeps apart.",
                "Give `cv=` a number, and pass any clusters or time.",
            )
        distinct = np.unique(self._units)
        count = round(share * len(distinct)) if isinstance(share, Real) and 0 < share < 1 else 0
        if not 0 < count < len(distinct):
            raise InputError(
                f"Cannot hold out a share of {share!r} of {len(distinct):,} distinct rows.",
                "Set `holdout=` between 0 and 1, such as 0.2, leaving rows on both sides.",
            )
        chosen = random.choice(distinct, count, False) if self.time is None else distinct[-count:]
        held = np.isin(self._units, chosen)
        return replace(self, rows=self.rows[~held]), self.rows[held]

    def folds(self, cv: Any, random: np.random.Generator) -> list[Fold]:
        """`cv` is a number of folds, a scikit-learn splitter, or (training, held-out) pairs."""
        if isinstance(cv, Integral) and self.time is not None:
            return self._forward_folds(int(cv))
        if isinstance(cv, Integral):
            fold_of_row = self._deal(int(cv), random)
            held = (fold_of_row == fold for fold in range(fold_of_row.max() + 1))
            return [(self.rows[~each], self.rows[each]) for each in held]
        if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
            raise InputError(f"cv must be a number of folds or a splitter; got {cv!r}.")
        pairs = (
            cv.split(self.y[:, None], self.y, self._groups_for(cv)) if hasattr(cv, "split") else cv
        )
        everyone = np.arange(len(self.y))
        ours = [[everyone[side][np.isin(everyone[side], self.rows)] for side in p] for p in pairs]
        if not (folds := [(train, test) for train, test in ours if len(test)]):
            raise InputError("cv gave no fold with rows to score.")
        for training, held_out in folds:
            self._refuse_leak(training, held_out)
        return folds

    def _refuse_leak(self, training: Integers, held_out: Integers) -> None:
        clusters, time = self.declared, self.time
        if clusters is not None and np.isin(clusters[held_out], clusters[training]).any():
            raise InputError(
                "This cv puts rows of one cluster on both sides of a split.",
                "Give `cv=` a number, or a splitter by groups.",
            )
        if time is not None and time[training].max(initial=-1) >= time[held_out].min():
            raise InputError(
                "This cv trains on times that are not before those it scores.",
                "Give `cv=` a number, or drop `time=`.",
            )

    def halves(self, count: int, random: np.random.Generator) -> list[Integers]:
        """Random halves of the rows, in complementary pairs. A series is cut into blocks first."""
        splits = self
        if self.time is not None:
            blocks = Sampling(len(self.time), time=self.time).unit_of_row
            splits = replace(self, clusters=blocks, time=None)
        pairs = [splits.folds(2, random)[0] for _ in range((count + 1) // 2)]
        return [half for pair in pairs for half in pair][:count]

    def _forward_folds(self, folds: int) -> list[Fold]:
        """Cut the times into `folds` + 1 stretches; predict each from all before it."""
        times, ranks = np.unique(self._units, return_inverse=True)
        if not 2 <= folds < len(times):
            raise InputError(
                f"Cannot make {folds} folds of {len(times):,} distinct times.",
                "Set `cv=` to at least 2, and below that number.",
            )
        stretch = ranks * (folds + 1) // len(times)
        return [(self.rows[stretch < k], self.rows[stretch == k]) for k in range(1, folds + 1)]

    def _groups_for(self, splitter: Any) -> Integers | None:
        """scikit-learn's splitters warn of groups that they have no use for."""
        routing = getattr(splitter, "get_metadata_routing", None)
        return self.clusters if routing is None or routing().consumes("split", ["groups"]) else None

    @property
    def _units(self) -> Integers:
        labels = self.clusters if self.time is None else self.time
        return self.rows if labels is None else labels[self.rows]

    def _deal(self, folds: int, random: np.random.Generator) -> Integers:
        """A fold for each row. Clusters are dealt out in turn: class by class, large ones first."""
        _, first_row, cluster_of_row, sizes = np.unique(self._units, True, True, True)
        if 2 <= len(sizes) < folds <= len(self.rows):
            point_out(
                f"There are {len(sizes)} folds, as there are no more clusters or distinct rows."
            )
        elif not 2 <= folds <= len(sizes):
            raise InputError(
                f"Cannot make {folds} folds of {len(sizes):,} sample rows or clusters.",
                "Set `cv=` to at least 2 and at most that number.",
            )
        strata = np.unique(self.y[self.rows[first_row]], return_inverse=True)[1] * self.stratify
        order = np.lexsort((random.permutation(len(sizes)), -sizes, strata))
        return (np.argsort(order) % folds)[cluster_of_row]


def _joined(first: Integers, second: Integers) -> Integers:
    """One label for all rows that are linked through either kind of label."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(first)
    links = coo_array((np.ones(rows), (first, rows + second)), shape=(2 * rows, 2 * rows))
    return np.unique(connected_components(links, directed=False)[1][first], return_inverse=True)[1]
