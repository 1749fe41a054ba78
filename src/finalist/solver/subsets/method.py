"""The list of best subsets, ordered by size."""

import math
from dataclasses import dataclass

import numpy as np

from finalist.arrays import Flags, Floats, Integers
from finalist.solver.blocks.penalty import Blocks
from finalist.solver.datafits import Gaussian
from finalist.solver.problem import Problem, Solution
from finalist.solver.subsets.fits import Fit, Fitting, side_by_side
from finalist.solver.subsets.least_squares import LeastSquares
from finalist.solver.subsets.likelihood import Likelihood
from finalist.solver.subsets.proof import has_faint_direction, prover_for
from finalist.solver.subsets.search import Search
from finalist.solver.subsets.shortlist import Shortlist

_FEW_CELLS = 2**17  # with no more, a shortlist saves nothing
_FIRST_COLUMNS = 64
_LARGEST_DEFAULT = 50


@dataclass(frozen=True, eq=False)
class BestSubsets:
    """Minimise the loss + (ridge / 2) ‖β‖², with at most so many blocks nonzero."""

    blocks: Blocks
    free: Integers
    ridge: float = 0.0
    max_size: int | None = None
    exact_up_to: int | None = None

    @property
    def _groups(self) -> int:
        return len(self.blocks.starts) - 1

    def steps(self, problem: Problem) -> Floats:
        largest = self._default_largest(problem) if self.max_size is None else self.max_size
        return np.arange(min(largest, self._groups) + 1.0)

    def solve(self, problem: Problem, steps: Floats, max_gap: float) -> Solution:
        sizes = np.minimum(steps, self._groups * (problem.null.objective > 0)).astype(np.int64)
        shortlist = Shortlist(problem, self.blocks, self.ridge)
        family = LeastSquares if isinstance(problem.datafit, Gaussian) else Likelihood
        search = Search(family(problem, shortlist), sizes.max())
        exact = self._search(search, sizes) if sizes.any() else np.ones(1, bool)
        fits = [search.best[size] for size in sizes]
        unbounded = np.array([fit.unbounded for fit in fits])
        solution = _solution(search.fitting, fits)
        return solution._replace(certified=False, exact=exact[sizes], unbounded=unbounded)

    def _default_largest(self, problem: Problem) -> int:
        """On wide data, about as many as the rows can tell from noise: rows / log(groups)."""
        rows, features = len(problem.design.weights), len(self.blocks.features)
        if problem.design.height > 1 or not features:
            return _LARGEST_DEFAULT
        cost = features / self._groups + math.log(self._groups)
        return min(math.ceil(rows / cost), _LARGEST_DEFAULT)

    def _search(self, search: Search, sizes: Integers) -> Flags:
        """Whether each size is proved. Proofs go up the sizes, until one runs out of work."""
        problem, shortlist = search.fitting.problem, search.fitting.shortlist
        features = len(self.blocks.features)
        prover = prover_for(search, features)
        proving = self._groups <= (prover.limit if self.exact_up_to is None else self.exact_up_to)
        if proving or features * len(problem.design.weights) <= _FEW_CELLS:
            shortlist.admit_all()
        else:
            shortlist.admit_leaders([problem.null.slopes.residual[None]], _FIRST_COLUMNS)
        search.run()
        proving = proving and not has_faint_direction(shortlist.stock, problem.design)
        exact: Flags = np.arange(len(search.best)) == 0
        for size in np.unique(sizes[sizes > 0]).tolist() if proving else []:
            exact[size] = prover.prove(size)
            if not exact[size]:
                search.run()  # the other sizes may gain from what the proofs found
                break
        return exact


def _solution(fitting: Fitting, fits: list[Fit]) -> Solution:
    problem, shortlist = fitting.problem, fitting.shortlist
    free = shortlist.starts[1]
    columns, coefs = side_by_side(fits)
    weighted_basis = problem.free_space.basis * problem.design.weights
    overlaps = shortlist.stock.pick(columns).correlate(weighted_basis)
    levels = problem.levels(problem.null.predictor) + coefs @ overlaps.T
    shortfalls = np.array([fit.shortfall for fit in fits]) / (problem.null.objective or 1.0)
    features = shortlist.stock.features[columns[free:] - free]
    return problem.solution(features, coefs[:, :, free:].swapaxes(1, 2), levels, shortfalls)
