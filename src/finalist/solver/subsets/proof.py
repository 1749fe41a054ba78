"""Prove that a search's fit of some size is the best there is, or find the one that is."""

from functools import cached_property
from typing import Protocol

import numpy as np

from finalist.arrays import Floats
from finalist.solver.design import Design
from finalist.solver.free import RANK_TOLERANCE
from finalist.solver.subsets.branching import best_of_size
from finalist.solver.subsets.elimination import COLLINEAR
from finalist.solver.subsets.fits import Fit, Support
from finalist.solver.subsets.least_squares import LeastSquares
from finalist.solver.subsets.search import Search
from finalist.solver.subsets.stock import Stock

_MOST_WORK = 3e8  # multiplications for one size: a fraction of a second, so Ctrl-C is soon seen
_MOST_FITS = 2000
_MOST_CELLS, _FEWEST_LEVELS = 2**23, 8
_MOST_CELLS_TO_RANK, _CHUNK_CELLS = 2**22, 2**17


class Prover(Protocol):
    limit: int
    """With more groups than this, a proof is not worth trying unless the user asks."""

    def prove(self, size: int) -> bool:
        """Offer the search anything better; False if the work ran out first.

        The shortlist must hold every group.
        """


def prover_for(search: Search, features: int) -> Prover:
    """Elimination is far quicker, but holds a Gram matrix for each level of its tree."""
    cells = features**2 * max(len(search.best), _FEWEST_LEVELS)
    if isinstance(search.fitting, LeastSquares) and cells <= _MOST_CELLS:
        return _ByElimination(search, search.fitting)
    return _ByRefitting(search)


def has_faint_direction(stock: Stock, design: Design) -> bool:
    """One that is no rounding error, but that elimination passes over. It would void a proof."""
    lengths = np.append(np.ones(len(stock) - len(stock.features)), design.lengths[stock.features])
    columns = np.flatnonzero(lengths)
    stride = 1 + len(columns) * stock.rows // _MOST_CELLS_TO_RANK
    span = stride * max(_CHUNK_CELLS // (len(columns) + 1), len(columns) // 2)
    root: Floats = np.empty((0, len(columns)))
    for start in range(0, stock.rows, span):
        if len(root) > len(columns):  # R has the same singular values, in less room
            root = np.asarray(np.linalg.qr(root, "r"))
        rows = slice(start, start + span, stride)
        block = stock.read(columns, rows)
        block = block.toarray() if design.sparse else block
        block *= np.sqrt(stride * design.weights[rows]) / lengths[columns, None]
        root = np.vstack([root, block.T])
    sizes = np.linalg.svd(root, compute_uv=False)
    return bool(((sizes > RANK_TOLERANCE) & (sizes**2 < COLLINEAR)).any())


class _ByElimination:
    """For least squares, all inside one kernel."""

    limit = 40

    def __init__(self, search: Search, fitting: LeastSquares) -> None:
        self._search, self._fitting = search, fitting

    @cached_property
    def _system(self) -> Floats:
        return self._fitting.system()

    def prove(self, size: int) -> bool:
        fitting = self._fitting
        to_beat = fitting.problem.null.objective - self._search.to_beat(size)
        starts = fitting.shortlist.starts
        support, finished = best_of_size(self._system, starts, size, to_beat, _MOST_WORK)
        if len(support):
            self._search.offer(fitting.fit(tuple(sorted(support.tolist())), None))
        return finished


class _ByRefitting:
    """For any family: no subset fits better than a set that holds it."""

    limit = 15

    def __init__(self, search: Search) -> None:
        self._search = search
        self._fits: dict[Support, Fit] = {}

    @cached_property
    def _order(self) -> Support:
        """The most needed group first. It is the same at every size, so that they share fits."""
        every = tuple(range(len(self._search.fitting.shortlist.starts) - 1))
        whole = self._fit(every, None)
        without = {g: self._fit(every[:g] + every[g + 1 :], whole).objective for g in every[1:]}
        return tuple(sorted(without, key=without.__getitem__, reverse=True))

    def prove(self, size: int) -> bool:
        # Each node has kept some groups, has ruled on the first few, and knows a fit nearby.
        nodes: list[tuple[Support, int, Fit | None]] = [((0,), 0, None)]
        while nodes and len(self._fits) < _MOST_FITS:
            kept, decided, near = nodes.pop()
            still_open = self._order[decided:] if len(kept) <= size else ()
            fit = self._fit(tuple(sorted(kept + still_open)), near)
            if fit.size == size:
                self._search.offer(fit)
            elif fit.shortfall or fit.objective < self._search.to_beat(size):
                nodes += [(kept, decided + 1, fit), ((*kept, still_open[0]), decided + 1, fit)]
        return not nodes

    def _fit(self, support: Support, near: Fit | None) -> Fit:
        if support not in self._fits:
            self._fits[support] = self._search.fitting.fit(support, near)
        return self._fits[support]
