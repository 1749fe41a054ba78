"""The blocks that the solver has had reason to look at, copied out of the design."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.design import Design
from finalist.solver.penalty import Blocks

_CHUNK_CELLS = 2**16  # a chunk stays in cache while it is rotated


class Pooled(NamedTuple):
    """The pool as kernels see it. Block g has `columns[starts[g] : stops[g]]`."""

    columns: Floats
    squares: Floats
    """Each column's weighted sum of squares."""
    starts: Integers
    stops: Integers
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
    """With `rotate`, each block is turned to its principal axes, where its Hessian is diagonal."""

    def __init__(self, design: Design, blocks: Blocks, rotate: bool, dtype: DTypeLike) -> None:
        self._design, self._blocks, self._rotate = design, blocks, rotate
        self._sizes = np.diff(blocks.starts)
        self._chunks: list[_Chunk] = []
        self.width = 0
        starts, stops = np.zeros((2, len(self._sizes)), np.int64)
        # Pages that are never written cost no memory.
        columns = np.empty((len(blocks.features), len(design.rows)), dtype)
        self.view = Pooled(columns, np.empty(len(columns)), starts, stops, np.ones(len(starts)))

    def admit(self, blocks: Integers) -> None:
        """Copy in those of `blocks` that are not yet here."""
        new = blocks[self.view.stops[blocks] == 0]
        for size in np.unique(self._sizes[new]).tolist():
            alike = new[self._sizes[new] == size]
            count = max(_CHUNK_CELLS // (size * len(self._design.rows)), 1)
            for start in range(0, len(alike), count):
                self._append(alike[start : start + count], size)

    def _append(self, blocks: Integers, size: int) -> None:
        weights = self._design.weights
        features = self._blocks.features[self._blocks.starts[blocks, None] + np.arange(size)]
        columns = self._design.columns(features.ravel()).reshape(len(blocks), size, -1)
        axes = None
        if self._rotate and size > 1:
            squares, axes = _principal_axes(columns, weights)
            columns = axes @ columns
        else:
            squares = columns**2 @ weights
        span = slice(self.width, self.width + squares.size)
        self.view.columns[span] = columns.reshape(squares.size, -1)
        # Collinear features leave an axis with no length, which a step must not divide by.
        self.view.squares[span] = np.maximum(squares, 1e-15 * squares.max(1, keepdims=True)).ravel()
        self.view.starts[blocks] = np.arange(span.start, span.stop, squares.shape[1])
        self.view.stops[blocks] = self.view.starts[blocks] + squares.shape[1]
        self._chunks.append(_Chunk(span, features, axes))
        self.width = span.stop

    def padded(self, coefs: Floats) -> Floats:
        """A copy of `coefs`, with zeros for the columns admitted since."""
        padded = np.zeros(self.width)
        padded[: len(coefs)] = coefs
        return padded

    def blocks_using(self, points: list[Floats]) -> Flags:
        """Whether each block is nonzero in any of these sets of coefficients."""
        nonzero = np.zeros(self.width + 1, bool)
        for coefs in points:
            nonzero[1 : len(coefs) + 1] |= coefs != 0
        counts = np.cumsum(nonzero)
        return counts[self.view.stops] > counts[self.view.starts]

    def by_feature(self, coefs: Floats) -> tuple[Integers, Floats]:
        """From points × pool columns: the features ever used, and points × those features."""
        features: list[Integers] = [np.empty(0, np.int64)]
        values: list[Floats] = [np.empty((len(coefs), 0))]
        for span, members, axes in self._chunks:
            part = coefs[:, span].reshape(len(coefs), len(members), -1)
            used = part.any(axis=(0, 2))
            part = part[:, used]
            if axes is not None:
                part = (part.swapaxes(0, 1) @ axes[used]).swapaxes(0, 1)
            features.append(members[used].ravel())
            values.append(part.reshape(len(coefs), -1))
        return np.concatenate(features), np.hstack(values)


def _principal_axes(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each block of size × rows, the weighted sums of squares along its axes, and the axes."""
    if columns.shape[1] > columns.shape[2]:
        vectors, lengths, _ = np.linalg.svd(columns * np.sqrt(weights), full_matrices=False)
        return lengths**2, vectors.swapaxes(1, 2)
    squares, vectors = np.linalg.eigh((columns * weights) @ columns.swapaxes(1, 2))
    return squares, vectors.swapaxes(1, 2)
