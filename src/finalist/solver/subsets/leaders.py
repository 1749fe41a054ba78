"""Which groups a residual pulls on hardest: a quick guess at those that would gain most."""

from itertools import pairwise

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.blocks.penalty import Blocks
from finalist.solver.compiled import kernel
from finalist.solver.design import Design
from finalist.solver.subsets.elimination import COLLINEAR, eliminate
from finalist.solver.subsets.stock import WIDEST_LOOPED, add_bands

_FEWEST_GROUPS = 3
_CHUNK_CELLS = 2**16
_CELLS_TO_SPARE = 2**17
_COPIES = 3  # of each residual and its pulls, while they are scored
_MODERATE = 1e12  # single precision holds columns of this length, and of its inverse


class Leaders:
    """A group's score is what it would gain from a residual, if no other group could adjust."""

    def __init__(self, design: Design, blocks: Blocks, ridge: float) -> None:
        self._blocks = blocks
        self._bands = _bands(design, blocks)
        self._bands[0] += ridge
        lengths = design.lengths[design.lengths > 0]
        moderate = ((lengths > 1 / _MODERATE) & (lengths < _MODERATE)).all()
        room = max(design.stored // 2, _CELLS_TO_SPARE)
        self.most_vectors = room // (_COPIES * (len(design.weights) + len(design.lengths)))
        """How many residual vectors there is room to score at once."""
        quick = moderate and self.most_vectors > 1
        self._correlate = design.quick_correlate() if quick else design.correlate

    def of(self, residuals: Floats, columns: int) -> Integers:
        """For each of fits × outputs × rows, the best groups: enough to hold about `columns`."""
        features, starts = self._blocks
        groups = len(starts) - 1
        units = residuals.reshape(-1, residuals.shape[2]) / (np.abs(residuals).max() or 1.0)
        pulls = np.ascontiguousarray(self._correlate(units).T, np.float64)
        scores = np.zeros((len(residuals), groups))
        _score(pulls, features, starts, self._bands, scores)
        count = min(max(columns * groups // len(features), _FEWEST_GROUPS), groups)
        return np.argpartition(scores, -count, axis=1)[:, -count:].copy()


def _bands(design: Design, blocks: Blocks) -> Floats:
    """As `Stock.bands`, for all the features; only the diagonal where more would be dear."""
    features, starts = blocks
    widest = int(np.diff(starts).max())
    if design.sparse or not 1 < widest <= WIDEST_LOOPED:
        return design.lengths[None, features] ** 2
    step = max(_CHUNK_CELLS // (widest * len(design.weights)), 1)
    bands = []
    for first, last in pairwise([*range(0, len(starts) - 1, step), len(starts) - 1]):
        columns = design.columns(features[starts[first] : starts[last]])
        bands.append(np.zeros((widest, len(columns))))
        add_bands(columns, design.weights, starts[first : last + 1] - starts[first], bands[-1])
    return np.hstack(bands)


@kernel
def _score(
    pulls: Floats, features: Integers, starts: Integers, bands: Floats, scores: Floats
) -> None:
    """Add pullsᵀH⁻¹pulls on each group's own features. `pulls` is features × (fits · outputs)."""
    targets = pulls.shape[1]
    outputs = targets // len(scores)
    system = np.empty((len(bands), len(bands) + targets))
    floors = np.empty(len(bands))
    for group in range(len(starts) - 1):
        for first in range(starts[group], starts[group + 1], len(bands)):
            size = min(starts[group + 1] - first, len(bands))
            for row in range(size):
                floors[row] = COLLINEAR * bands[0, first + row]
                for column in range(row, size):
                    system[row, column] = bands[column - row, first + row]
                for target in range(targets):
                    system[row, size + target] = pulls[features[first + row], target]
            eliminate(system, size, size + targets, size, floors)
            for row in range(size):
                for fit in range(len(scores)):
                    for target in range(fit * outputs, (fit + 1) * outputs):
                        scores[fit, group] += system[row, size + target] ** 2
