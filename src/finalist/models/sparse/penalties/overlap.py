"""A sum of norms over groups that overlap, so that a zero group overrules the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from finalist.models.sparse.penalties.grouping import (
    Grouping,
    Groups,
    Ungrouped,
    Weights,
    grouping_of,
)
from finalist.models.sparse.penalties.penalty import (
    FeatureGroups,
    Penalty,
    checked_number,
    refuse_signed_free,
)

if TYPE_CHECKING:
    from finalist.solver.problem import Method
    from finalist.solver.proximal.forest import Forest


@dataclass(frozen=True, kw_only=True)
class OverlappingNorms(Penalty):
    """Σ ω ‖β‖₂ over the groups of a forest."""

    ridge: float = 0.0
    positive: bool = False

    def _method(self, forest: "Forest") -> "Method":
        from finalist.solver.proximal.forest import feature_sums
        from finalist.solver.proximal.method import ProximalGradient
        from finalist.solver.proximal.nested_norm import NestedNorm

        penalised = np.flatnonzero(feature_sums(forest, forest.weights, forest.width))
        free = np.setdiff1d(forest.members, penalised)
        refuse_signed_free(self.positive, free)
        norm = partial(NestedNorm.of, forest.restricted(penalised)[0], positive=bool(self.positive))
        ridge = checked_number(self.ridge, "ridge", 0)
        return ProximalGradient(norm, penalised, free, is_norm=True, ridge=ridge)


@dataclass(frozen=True)
class OverlapGroupL2(OverlappingNorms):
    """Σ ω ‖β‖₂ over groups that may overlap: a feature survives only if all its groups do.

    The features dropped are a union of groups. For the features kept to be one, see
    `LatentGroupL2`. The parameters are those of `GroupL2`, except that a feature is unpenalised
    only if all its groups have weight zero.
    """

    groups: Groups
    weights: Weights = None
    ungrouped: Ungrouped = None

    def grouping(self, columns: Sequence[str]) -> Grouping:
        return grouping_of(self.groups, self.weights, self.ungrouped, columns, may_overlap=True)

    def method(self, groups: FeatureGroups) -> "Method":
        from finalist.solver.proximal.forest import Forest

        roots = np.full(len(groups.names), -1)
        return self._method(Forest(groups.features, groups.starts, roots, groups.weights))
