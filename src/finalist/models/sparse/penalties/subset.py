"""Best subsets: a limit on the number of groups, in place of a penalty on their size."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from finalist.arrays import Floats, as_finite
from finalist.bounds.arguments import checked_count
from finalist.errors import InputError
from finalist.models.sparse.penalties.grouping import (
    Grouping,
    Groups,
    Ungrouped,
    Weights,
    grouping_of,
)
from finalist.models.sparse.penalties.penalty import FeatureGroups, Penalty, Scale, checked_number

if TYPE_CHECKING:
    from finalist.solver.problem import Method


def checked_sizes(sizes: Any) -> Floats:
    values = as_finite(np.atleast_1d(sizes), "size")
    if values.ndim != 1 or len(values) == 0 or values.min() < 0 or (values % 1).any():
        raise InputError(
            f"The size of a subset must be a whole number, 0 or more; got {sizes!r}.",
            "Give the number of groups to keep.",
        )
    return values


@dataclass(frozen=True)
class L0(Penalty):
    """Best subset: keep at most so many groups, and do not shrink them.

    The list is ordered by that size, from 0. To an estimator, `alpha` is the size.

    Parameters
    ----------
    groups, ungrouped
        As in `GroupL2`. A group counts once, however many features it has.
    weights
        For each group 1, or 0 to have it in every model without counting it.
    ridge
        Adds ridge · ‖β‖²/2 on the features of the groups that count.
    max_size
        Where the list ends. By default at 50, or sooner if the groups or the rows are few.
    exact_up_to
        With no more groups than this, branch and bound tries to prove each subset the best.
        By default 40 for least squares and 15 for other families; 0 turns it off.
    """

    groups: Groups | None = None
    weights: Weights = None
    ungrouped: Ungrouped = None
    _: KW_ONLY
    ridge: float = 0.0
    max_size: int | None = None
    exact_up_to: int | None = None

    scale = Scale("size", 0.0, checked_sizes)
    convex = False

    def grouping(self, columns: Sequence[str]) -> Grouping:
        return grouping_of(self.groups, self.weights, self.ungrouped, columns)

    def method(self, groups: FeatureGroups) -> "Method":
        from finalist.solver.blocks.penalty import Blocks
        from finalist.solver.subsets.method import BestSubsets

        weights, sizes = groups.given_weights, np.diff(groups.starts)
        for group in np.flatnonzero((weights > 0) & (weights != 1))[:1].tolist():
            raise InputError(
                f"{groups.names[group]!r} has a weight of {weights[group]:g}, "
                "but a best subset counts each group once.",
                "Give it 1, or 0 to have it in every model.",
            )
        counted = np.repeat(weights != 0, sizes)
        return BestSubsets(
            Blocks(groups.features[counted], np.append(0, np.cumsum(sizes[weights != 0]))),
            groups.features[~counted],
            checked_number(self.ridge, "ridge", 0),
            _optional_count(self.max_size, "max_size"),
            _optional_count(self.exact_up_to, "exact_up_to"),
        )


def _optional_count(value: Any, name: str) -> int | None:
    return None if value is None else checked_count(value, name, 0)
