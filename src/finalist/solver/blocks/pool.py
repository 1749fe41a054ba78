"""The blocks that the solver has had reason to look at, copied out of the design."""

from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.columns import Columns
from finalist.solver.blocks.penalty import BlockPenalty, Blocks
from finalist.solver.blocks.store import DenseStore, SparseStore
from finalist.solver.problem import Problem

_CHUNK_CELLS = 2**16  # a chunk stays in cache while it is rotated


class Pooled(NamedTuple):
    """The pool as kernels see it.

    Block g has the coefficients from `starts[g]` up to `stops[g]`: `sizes[g]` of them for one
    output after another. The last block is the free space, whose coefficients are not kept.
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


class _Chunk(NamedTuple):
    """Blocks of one size, side by side in the pool."""

    span: slice
    features: Integers
    """Blocks × size."""
    axes: Floats | None
    """Blocks × pool columns × size, where the blocks were rotated."""


class Pool:
    """A feature that is in several blocks is stored once.

    Other dense blocks are turned to their principal axes, where the Hessian is diagonal, if the
    penalty allows it.
    """

    def __init__(
        self, problem: Problem, penalty: BlockPenalty, blocks: Blocks, dtype: type
    ) -> None:
        design, basis = problem.design, problem.free_space.basis
        self._design, self._blocks, self._outputs = design, blocks, len(problem.offset)
        homes = np.bincount(blocks.features, minlength=len(design.lengths))
        self._overlapping = bool(homes.max() > 1)
        self._rotate = penalty.spherical and not (design.sparse or self._overlapping)
        # Collinear features leave an axis with no length, which a step must not divide by.
        self._least_square = 1e-15 if penalty.convex else 1e-7
        self._slot_of_feature = np.full(len(homes), -1)
        kind = SparseStore if design.sparse else DenseStore
        self._store = kind(len(basis) + int(np.count_nonzero(homes)), design.weights, dtype)
        self._chunks: list[_Chunk] = []
        self.width = 0
        self.free = len(blocks.starts) - 1
        self.mean_size = len(blocks.features) / max(self.free, 1)
        # Pages that are never written cost no memory.
        most = (len(basis) + len(blocks.features)) * self._outputs
        starts, stops, sizes = np.zeros((3, self.free + 1), np.int64)
        stiffness = np.full(self.free + 1, problem.null.slopes.curvature.sum() / self._outputs)
        slots, squares = np.empty(most, np.int64), np.empty(most)
        self.view = Pooled(self._store.view, slots, squares, starts, stops, sizes, stiffness)
        self._place(np.array([self.free]), self._store.append(basis)[None])

    @property
    def cells(self) -> int:
        """About how many values a pass over every block reads."""
        return max(int(self.width * self._store.mean_length), 1)

    def admit(self, blocks: Integers) -> None:
        """Copy in those of `blocks` that are not yet here."""
        features, starts = self._blocks
        new = blocks[self.view.stops[blocks] == 0]
        sizes = starts[new + 1] - starts[new]
        if not self._rotate:
            ends = np.cumsum(sizes)
            self._store_once(
                features[np.repeat(starts[new + 1] - ends, sizes) + np.arange(sizes.sum())]
            )
        for size in np.unique(sizes).tolist():
            alike = new[sizes == size]
            members = features[starts[alike, None] + np.arange(size)]
            if not self._rotate:
                slots = self._slot_of_feature[members]
                self._chunks.append(_Chunk(self._place(alike, slots), members, None))
                continue
            count = max(_CHUNK_CELLS // (size * len(self._design.weights)), 1)
            for start in range(0, len(alike), count):
                self._append_rotated(alike[start : start + count], members[start : start + count])

    def _store_once(self, features: Integers) -> None:
        new = np.unique(features[self._slot_of_feature[features] < 0])
        count = self._store.columns_at_once
        for start in range(0, len(new), count):
            some = new[start : start + count]
            self._slot_of_feature[some] = self._store.append(self._design.columns(some))

    def _append_rotated(self, blocks: Integers, members: Integers) -> None:
        columns = self._design.columns(members.ravel()).reshape(*members.shape, -1)
        axes = None
        if members.shape[1] > 1:
            axes = _principal_axes(columns, self._design.weights)
            columns = axes @ columns
        slots = self._store.append(columns.reshape(-1, columns.shape[2]))
        self._chunks.append(
            _Chunk(self._place(blocks, slots.reshape(len(blocks), -1)), members, axes)
        )

    def _place(self, blocks: Integers, slots: Integers) -> slice:
        """Give coefficients to `blocks`, whose columns are `slots`, as blocks × size."""
        squares = self._store.squares[slots]
        largest = squares.max(axis=1, keepdims=True, initial=0)
        floor = np.where(largest > 0, self._least_square * largest, 1.0)
        length = slots.shape[1] * self._outputs
        span = slice(self.width, self.width + len(blocks) * length)
        view = self.view = self.view._replace(columns=self._store.view)
        view.slots[span] = slots[:, None].repeat(self._outputs, axis=1).ravel()
        view.squares[span] = (
            np.maximum(squares, floor)[:, None].repeat(self._outputs, axis=1).ravel()
        )
        view.starts[blocks] = span.start + length * np.arange(len(blocks))
        view.stops[blocks] = view.starts[blocks] + length
        view.sizes[blocks] = slots.shape[1]
        self.width = span.stop
        return span

    def padded(self, coefs: Floats) -> Floats:
        """`coefs`, with zeros for the columns admitted since."""
        if len(coefs) == self.width:
            return coefs
        return np.concatenate([coefs, np.zeros(self.width - len(coefs))])

    def blocks_using(self, coefs: Floats) -> Flags:
        """Whether each block, but for the free one, is nonzero."""
        counts = np.append(0, np.cumsum(self.padded(coefs) != 0))
        return np.asarray(counts[self.view.stops[:-1]] > counts[self.view.starts[:-1]])

    def by_feature(self, points: list[Floats]) -> tuple[Integers, Floats]:
        """The features ever used, and their coefficients as points × features × outputs."""
        coefs = np.zeros((len(points), self.width))
        for row, point in zip(coefs, points, strict=True):
            row[: len(point)] = point
        ever = np.asarray(coefs.any(axis=0))
        features: list[Integers] = [np.empty(0, np.int64)]
        values: list[Any] = [np.empty((0, len(coefs), self._outputs))]
        for span, members, axes in self._chunks:
            used = np.flatnonzero(ever[span].reshape(len(members), -1).any(axis=1))
            if len(used):
                part = coefs[:, span].reshape(len(coefs), len(members), self._outputs, -1)[:, used]
                part = part.transpose(1, 3, 0, 2).reshape(len(used), part.shape[3], -1)
                part = part if axes is None else axes[used].swapaxes(1, 2) @ part
                features.append(members[used].ravel())
                values.append(part.reshape(-1, len(coefs), self._outputs))
        listed, parts = np.concatenate(features), np.concatenate(values)
        if self._overlapping and len(listed):
            order = np.argsort(listed, kind="stable")
            listed, firsts = np.unique(listed[order], return_index=True)
            parts = np.add.reduceat(parts[order], firsts)
        return listed, parts.swapaxes(0, 1)


def _principal_axes(columns: Floats, weights: Floats) -> Floats:
    """For each block of size × rows, its axes, as no more vectors than it has rows."""
    if columns.shape[1] > columns.shape[2]:
        return np.linalg.svd(columns * np.sqrt(weights), full_matrices=False)[0].swapaxes(1, 2)
    return np.linalg.eigh((columns * weights) @ columns.swapaxes(1, 2))[1].swapaxes(1, 2)
