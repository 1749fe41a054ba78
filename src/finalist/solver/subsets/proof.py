"""Prove that a search's fit of some size is the best there is, or find the one that is."""

from typing import Protocol

from finalist.solver.subsets.branching import best_of_size
from finalist.solver.subsets.fits import Fit, Support
from finalist.solver.subsets.least_squares import LeastSquares
from finalist.solver.subsets.search import Search

_MOST_WORK = 3e8  # multiplications for one size: a fraction of a second, so Ctrl-C is soon seen
_MOST_FITS = 2000


class Prover(Protocol):
    """The shortlist must hold every group."""

    def prove(self, size: int) -> bool:
        """Offer the search anything better; False if the work ran out first."""


class ByElimination:
    """For least squares, all inside one kernel."""

    def __init__(self, search: Search, fitting: LeastSquares) -> None:
        self._search, self._fitting, self._system = search, fitting, fitting.system()

    def prove(self, size: int) -> bool:
        fitting = self._fitting
        to_beat = fitting.problem.null.objective - self._search.to_beat(size)
        starts = fitting.shortlist.starts
        support, finished = best_of_size(self._system, starts, size, to_beat, _MOST_WORK)
        if len(support):
            self._search.offer(fitting.fit(tuple(sorted(support.tolist())), None))
        return finished


class ByRefitting:
    """For any family: no subset fits better than a set that holds it.

    Groups are kept or shut out in one order, the most needed first, so that the sizes share their fits.
    """

    def __init__(self, search: Search) -> None:
        self._search, fitting = search, search.fitting
        self._whole = fitting.fit(tuple(range(len(fitting.shortlist.starts) - 1)), None)
        self._fits = {self._whole.support: self._whole}
        self._order = tuple(sorted(self._whole.support[1:], key=self._objective_without)[::-1])

    def prove(self, size: int) -> bool:
        # Each node has kept some groups, has ruled on the first few, and knows a fit nearby.
        nodes: list[tuple[Support, int, Fit]] = [((0,), 0, self._whole)]
        while nodes and len(self._fits) < _MOST_FITS:
            kept, decided, near = nodes.pop()
            still_open = self._order[decided:] if len(kept) <= size else ()
            fit = self._fit(tuple(sorted(kept + still_open)), near)
            if fit.size == size:
                self._search.offer(fit)
            elif fit.shortfall or fit.objective < self._search.to_beat(size):
                nodes += [(kept, decided + 1, fit), ((*kept, still_open[0]), decided + 1, fit)]
        return not nodes

    def _objective_without(self, group: int) -> float:
        support = self._whole.support
        return self._fit(support[:group] + support[group + 1 :], self._whole).objective

    def _fit(self, support: Support, near: Fit) -> Fit:
        if support not in self._fits:
            self._fits[support] = self._search.fitting.fit(support, near)
        return self._fits[support]
