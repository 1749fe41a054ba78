"""The groups that a search may use, with their columns at hand."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.penalty import Blocks
from finalist.solver.problem import Problem
from finalist.solver.subsets.stock import Stock

_COLUMNS_PER_FIT = 8
_FEWEST_GROUPS_PER_FIT = 2


class Shortlist:
    """Groups are only ever added, so a position on the list keeps its meaning.

    Group 0 is in every model: it spans the intercept and the free features.
    Group g has the columns from `starts[g]` up to `starts[g + 1]` of the `stock`.
    """

    def __init__(self, problem: Problem, blocks: Blocks, ridge: float) -> None:
        design, basis = problem.design, problem.free_space.basis
        self._blocks, self.ridge = blocks, ridge
        self.stock = Stock(design, basis)
        self.features: Integers = np.empty(0, np.int64)
        """One for each column after group 0's."""
        self.starts = np.array([0, len(basis)])
        self.widest = 1
        self._ranges = [range(len(basis))]
        self._listed = np.zeros(len(blocks.starts) - 1, bool)
        squares = design.lengths[blocks.features] ** 2 + ridge
        self._precisions = 1 / np.where(squares > 0, squares, np.inf)

    @property
    def is_complete(self) -> bool:
        return len(self._ranges) > len(self._listed)

    def columns_of(self, support: Sequence[int]) -> Integers:
        return np.fromiter(chain.from_iterable(map(self._ranges.__getitem__, support)), np.int64)

    def ridges(self, columns: Integers) -> Floats:
        return self.ridge * (columns >= self.starts[1])

    def admit_leaders(self, pulls: Floats, columns: int = _COLUMNS_PER_FIT) -> Flags:
        """Admit about `columns` of those that pull hardest on each fit; say which had any new.

        `pulls` is fits × outputs × features.
        """
        features, starts = self._blocks
        scores = np.einsum("fop,fop->fp", pulls, pulls).take(features, axis=1) * self._precisions
        groups = len(self._listed)
        if groups < len(features):
            scores = np.add.reduceat(scores, starts[:-1], axis=1)
        count = min(max(columns * groups // len(features), _FEWEST_GROUPS_PER_FIT), groups)
        leaders = np.argpartition(scores, -count, axis=1)[:, -count:]
        new = ~self._listed[leaders]
        if new.any():
            self.admit(np.unique(leaders[new]))
        return np.asarray(new.any(axis=1))

    def admit(self, groups: Integers) -> None:
        features, starts = self._blocks
        widths = starts[groups + 1] - starts[groups]
        stops = np.cumsum(widths)
        newcomers = features[np.repeat(starts[groups + 1] - stops, widths) + np.arange(stops[-1])]
        self._listed[groups] = True
        self.stock.append(newcomers)
        self.features = np.append(self.features, newcomers)
        self.starts = np.append(self.starts, self.starts[-1] + stops)
        self.widest = max(self.widest, int(widths.max()))
        self._ranges += [range(*ends) for ends in pairwise(self.starts[-1 - len(groups) :].tolist())]
