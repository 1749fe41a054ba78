"""The blocks that the solver has had reason to look at, copied out of the design."""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.columns import Columns
from finalist.solver.blocks.penalty import Blocks
from finalist.solver.blocks.store import DenseStore, SparseStore
from finalist.solver.problem import Problem


class Pooled(NamedTuple):
    """The pool as kernels see it.

    Block g has the coefficients from `starts[g]` up to `stops[g]`: `sizes[g]` of them for one
    output after another. The last block is the free space; its coefficients come first.
    """

    columns: Columns
    slots: Integers
    """Each coefficient's column."""
    squares: Floats
    """That column's weighted sum of squares."""
    starts: Integers
    stops: Integers
    sizes: Integers
    stiffness: Floats
    """For each block, the curvature last met along a step, over what `squares` predicted."""
    dense: bool = True


class Pool:
    """A feature that is in several blocks is stored once."""

    def __init__(self, problem: Problem, blocks: Blocks, dtype: type) -> None:
        design, basis, outputs = problem.design, problem.free_space.basis, len(problem.offset)
        self._design, self._blocks, self._outputs = design, blocks, outputs
        features = len(design.lengths)
        self._slot_of_feature = np.full(features, -1)
        kind = SparseStore if design.sparse else DenseStore
        self._store = kind(len(basis) + features, basis.size + design.stored, design.weights, dtype)
        self.free = len(blocks.starts) - 1
        self.width = self.free_width = len(basis) * outputs
        self.capacity = self.width + len(blocks.features) * outputs
        slots, self._targets = np.empty((2, self.capacity), np.int64)
        squares = np.empty(self.capacity)
        slots[: self.width], squares[: self.width] = np.tile(self._store.append(basis), outputs), 1
        starts, stops, sizes = np.zeros((3, self.free + 1), np.int64)
        stops[-1], sizes[-1] = self.width, len(basis)
        stiffness = np.full(self.free + 1, problem.null.slopes.curvature.sum() / outputs)
        tables = slots, squares, starts, stops, sizes, stiffness
        self.view = Pooled(self._store.view, *tables, dense=not design.sparse)

    @property
    def cells(self) -> int:
        """About how many values a pass over every block reads."""
        return max(int(self.width * self._store.mean_length), 1)

    @property
    def share(self) -> float:
        """Of the design's columns, how many are held."""
        return float(np.mean(self._slot_of_feature >= 0))

    def admit(self, blocks: Integers) -> None:
        """Give coefficients to those of `blocks` that have none yet."""
        members, firsts = self._blocks
        new = blocks[self.view.stops[blocks] == 0]
        sizes = firsts[new + 1] - firsts[new]
        lengths = sizes * self._outputs
        starts = np.cumsum(lengths) - lengths
        within = np.arange(lengths.sum()) - starts.repeat(lengths)
        outputs, places = np.divmod(within, sizes.repeat(lengths))
        features = members[firsts[new].repeat(lengths) + places]
        self._copy_in(features)
        view = self.view
        view.starts[new], view.sizes[new] = self.width + starts, sizes
        view.stops[new] = view.starts[new] + lengths
        span = slice(self.width, self.width + len(features))
        view.slots[span] = self._slot_of_feature[features]
        squares = self._store.squares[view.slots[span]]
        view.squares[span] = np.where(squares > 0, squares, 1.0)  # steps divide by them
        self._targets[span] = features * self._outputs + outputs
        self.width = span.stop

    def _copy_in(self, features: Integers) -> None:
        new = np.unique(features[self._slot_of_feature[features] < 0])
        count = self._store.columns_at_once
        for start in range(0, len(new), count):
            some = new[start : start + count]
            self._slot_of_feature[some] = self._store.append(self._design.columns(some))

    def blocks_using(self, coefs: Floats) -> Flags:
        """Whether each block, but for the free one, is nonzero in any row of `coefs`."""
        counts = np.append(0, np.cumsum(coefs[:, : self.width].any(axis=0)))
        return np.asarray(counts[self.view.stops[:-1]] > counts[self.view.starts[:-1]])

    def by_feature(self, coefs: Floats) -> tuple[Integers, Floats]:
        """The features ever used, and their coefficients as points × features × outputs."""
        used = np.flatnonzero(coefs[:, self.free_width : self.width].any(axis=0)) + self.free_width
        used = used[np.argsort(self._targets[used])]
        targets, firsts = np.unique(self._targets[used], return_index=True)
        sums = coefs[:, used]
        if len(targets) < len(used):
            sums = np.add.reduceat(sums, firsts, axis=1)
        features, places = np.unique(targets // self._outputs, return_inverse=True)
        if sums.shape[1] < len(features) * self._outputs:
            sums, some = np.zeros((len(coefs), len(features) * self._outputs)), sums
            sums[:, places * self._outputs + targets % self._outputs] = some
        return features, sums.reshape(len(coefs), len(features), self._outputs)
