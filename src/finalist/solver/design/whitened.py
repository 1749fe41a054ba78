"""A design in which each block of features is orthonormal."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from finalist.arrays import Array, Floats, Integers
from finalist.solver.design import Design
from finalist.solver.free import RANK_TOLERANCE

_CHUNK_CELLS = 2**18


class WhitenedDesign:
    """The matrix X T, for a block-diagonal T. A collinear block gets columns of zeros."""

    sparse = False

    def __init__(self, design: Design, features: Integers, starts: Integers) -> None:
        """Block g holds `features[starts[g] : starts[g + 1]]`. No feature is in two."""
        self._design = design
        self.weights, self.centred, self.height = design.weights, design.centred, design.height
        self.lengths, self.stored = design.lengths.copy(), design.stored
        others = np.setdiff1d(np.arange(len(self.lengths)), features)
        entries: list[tuple[Array, Array, Array]] = [(np.ones(len(others)), others, others)]
        sizes = np.diff(starts)
        for size in np.unique(sizes).tolist():
            alike = features[starts[:-1][sizes == size, None] + np.arange(size)]
            chunks = 1 + alike.size * len(self.weights) // _CHUNK_CELLS
            for members in np.array_split(alike, min(chunks, len(alike))):
                whiteners = self._whiteners(members)
                self.lengths[members] = whiteners.any(axis=2)
                new, old = np.broadcast_arrays(members[:, :, None], members[:, None, :])
                entries.append((whiteners.ravel(), new.ravel(), old.ravel()))
        values, new, old = map(np.concatenate, zip(*entries, strict=True))
        self._mixing = csr_array((values, (new, old)), shape=(len(self.lengths),) * 2)

    def _whiteners(self, members: Integers) -> Floats:
        """Blocks × new columns × old ones."""
        lengths = self._design.lengths[members]
        units = np.where(lengths > 0, lengths, np.inf)
        columns = self._design.columns(members.ravel()).reshape(*members.shape, -1)
        columns /= units[:, :, None]
        triangles = np.linalg.qr((columns * np.sqrt(self.weights)).swapaxes(1, 2), mode="r")
        _, found, axes = np.linalg.svd(triangles)
        sizes = np.full(members.shape, np.inf)
        sizes[:, : found.shape[1]] = np.where(found > RANK_TOLERANCE, found, np.inf)
        return np.asarray(axes / sizes[:, :, None] / units[:, None, :])

    def columns(self, features: Integers) -> Floats:
        mixing, needed = self._sources(features)
        return np.asarray(mixing @ self._design.columns(needed))

    def correlate(self, residuals: Floats) -> Floats:
        return np.asarray(self._mixing @ self._design.correlate(residuals).T).T

    def quick_correlate(self) -> Callable[[Floats], Floats]:
        return self.correlate  # nearly collinear blocks would magnify the rounding

    def unmixed(self, features: Integers, coefs: Floats) -> tuple[Integers, Floats]:
        """The same models on the old columns, which are returned too."""
        mixing, needed = self._sources(features)
        by_output = [coefs[:, :, output] @ mixing for output in range(coefs.shape[2])]
        return needed, np.stack(by_output, axis=2)

    def _sources(self, features: Integers) -> tuple[Any, Integers]:
        """The old columns that these are made of, after the matrix that makes them."""
        mixing = self._mixing[features]
        needed = np.unique(mixing.indices).astype(np.int64)
        return mixing[:, needed], needed
