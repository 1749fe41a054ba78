"""A sketch of the path on the training rows, small enough for every fit to keep."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from finalist.arrays import Floats, Integers, joined_spans
from finalist.models.sparse.fitter import Fitter
from finalist.models.sparse.posed import Posed

if TYPE_CHECKING:
    from finalist.solver.problem import Solution

_STRIDE = 4
_BEYOND = 16  # steps past the pick; the crowded end of a path costs most
_TIGHTEST_GAP = 1e-4  # no plot shows more
_MOST_GROUPS = 200


class Trace(NamedTuple):
    steps: Floats
    """The α or size of each candidate."""
    points: Integers
    """The candidates that were fitted, in order. The pick is one of them."""
    groups: Integers
    """Those in use at any point, or the largest of them. The pick's come first, by size."""
    sizes: Floats
    """Points × `groups`: the norm of a group's coefficients, each times its feature's spread.
    A lone coefficient keeps its sign."""

    @classmethod
    def of(cls, fitter: Fitter, posed: Posed, route: "Solution", pick: int) -> Self:
        """`route` is the final fit, in the user's units, which ends at the candidate `pick`."""
        steps, (_, spreads, factors) = posed.default_steps, posed.scaling
        if posed.objective.penalty.convex:
            last = min(pick + _BEYOND, len(steps) - 1)
            points = np.unique([*range(0, last, _STRIDE), last, pick])
            gap = max(posed.objective.max_gap, _TIGHTEST_GAP)
            # Not `posed.solve`, which warns: a stall here is no news about the model.
            sketch = posed.method.solve(posed.problem, steps[points], gap)
            final = route.at(np.array([-1]))
            groups = _in_use(fitter, sketch, final)
            sizes = _sizes(fitter, sketch, spreads * factors, groups)
            sizes[points == pick] = _sizes(fitter, final, spreads, groups)
        else:  # the route passed through every earlier candidate, so those come free
            points, groups = np.arange(pick + 1), _in_use(fitter, route)
            sizes = _sizes(fitter, route, spreads, groups)[points]
        at_pick, at_most = np.abs(sizes[points == pick][0]), np.abs(sizes).max(axis=0)
        largest = np.lexsort((-at_most, -at_pick))[:_MOST_GROUPS]
        return cls(steps, points, groups[largest], sizes[:, largest])


def _in_use(fitter: Fitter, *solutions: "Solution") -> Integers:
    return np.flatnonzero(np.any([fitter.kept(each).any(axis=0) for each in solutions], axis=0))


def _sizes(fitter: Fitter, solution: "Solution", scales: Floats, groups: Integers) -> Floats:
    entries, edges = joined_spans(fitter.starts, groups)
    column_of = np.full(len(scales), -1)  # the last column is zero
    column_of[solution.features] = np.arange(len(solution.features))
    scaled = np.pad(solution.coefs * scales[solution.features, None], [(0, 0), (0, 1), (0, 0)])
    by_feature = scaled[..., 0] if scaled.shape[2] == 1 else np.hypot.reduce(scaled, axis=2)
    by_entry = by_feature[:, column_of[fitter.features[entries]]]
    sizes = np.hypot.reduceat(by_entry, edges[:-1], axis=1)  # a lone entry comes through as it is
    return np.where(fitter.kept(solution)[:, groups], sizes, 0.0)
