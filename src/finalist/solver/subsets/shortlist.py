"""The groups that a search may use, with their columns at hand."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from finalist.arrays import Flags, Floats, Integers, joined_spans
from finalist.solver.blocks.penalty import Blocks
from finalist.solver.datafits import Multinomial
from finalist.solver.problem import Problem
from finalist.solver.subsets.leaders import Leaders
from finalist.solver.subsets.stock import Stock

_COLUMNS_PER_FIT = 8


class Shortlist:
    """Groups are only ever added, so a position on the list keeps its meaning.

    Group 0 is in every model: it spans the intercept and the free features.
    Group g has the columns from `starts[g]` up to `starts[g + 1]` of the `stock`.
    """

    def __init__(self, problem: Problem, blocks: Blocks, ridge: float) -> None:
        design, basis = problem.design, problem.free_space.basis
        self._design, self._blocks, self.ridge = design, blocks, ridge
        # Each pair of classes takes a pass over the columns: too many to make over X itself.
        self.stock = Stock(design, basis, always_copied=isinstance(problem.datafit, Multinomial))
        self.starts = np.array([0, len(basis)])
        self.widest, self._outputs = 1, len(problem.offset)
        self._edges = self.starts.tolist()
        self._listed = np.zeros(len(blocks.starts) - 1, bool)

    @property
    def is_complete(self) -> bool:
        return len(self.stock.features) == len(self._blocks.features)

    @property
    def fits_per_batch(self) -> int:
        return max(self._leaders.most_vectors // self._outputs, 1)

    def columns_of(self, support: Sequence[int]) -> Integers:
        edges = self._edges
        spans = (range(edges[group], edges[group + 1]) for group in support)
        return np.fromiter(chain.from_iterable(spans), np.int64)

    def ridges(self, columns: Integers) -> Floats:
        return np.where(columns < self.starts[1], 0.0, self.ridge)

    def admit_all(self) -> None:
        self._admit(np.flatnonzero(~self._listed))

    def admit_leaders(self, batches: Iterable[Floats], columns: int = _COLUMNS_PER_FIT) -> Flags:
        """Admit the leading groups of each residual, and say which residuals had any new ones."""
        leaders = np.concatenate([self._leaders.of(residuals, columns) for residuals in batches])
        new = ~self._listed[leaders]
        if new.any():
            self._admit(np.unique(leaders[new]))
        return np.asarray(new.any(axis=1))

    @cached_property
    def _leaders(self) -> Leaders:
        return Leaders(self._design, self._blocks, self.ridge)

    def _admit(self, groups: Integers) -> None:
        features, starts = self._blocks
        places, edges = joined_spans(starts, groups)
        self._listed[groups] = True
        self.stock.append(features[places])
        self.starts = np.append(self.starts, self.starts[-1] + edges[1:])
        self.widest = max(self.widest, int(np.diff(edges).max()))
        self._edges = self.starts.tolist()
