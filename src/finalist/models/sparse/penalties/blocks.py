"""Penalties that are a sum of one term for each group."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from finalist.errors import InputError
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
    from finalist.solver.blocks.method import BlockDescent
    from finalist.solver.problem import Method


@dataclass(frozen=True, kw_only=True)
class SumOverGroups(Penalty):
    ridge: float = 0.0
    positive: bool = False

    _latent: ClassVar[bool] = False

    def method(self, groups: FeatureGroups) -> "Method":
        return self._descent(groups)

    def _descent(
        self,
        groups: FeatureGroups,
        *,
        l1_ratio: float = 0.0,
        orthonormalize: bool = False,
        concavity: tuple[float, float] = (math.inf, 1.0),
    ) -> "BlockDescent":
        from finalist.solver.blocks.entrywise import Entrywise
        from finalist.solver.blocks.group_norm import GroupNorm
        from finalist.solver.blocks.method import BlockDescent
        from finalist.solver.blocks.penalty import Blocks

        weights = groups.given_weights if orthonormalize else groups.weights
        sizes = np.diff(groups.starts)
        free = np.unique(groups.features[np.repeat(weights == 0, sizes)])
        refuse_signed_free(self.positive, free)
        if orthonormalize and (self.positive or l1_ratio):
            raise InputError(
                "Orthonormalising mixes a group's features, so they have no signs or zeros.",
                "Drop `orthonormalize=`, or drop `l1_ratio=` and allow negative coefficients.",
            )
        bound = ~np.isin(groups.features, free)
        sizes = np.add.reduceat(bound, groups.starts[:-1], dtype=np.int64)
        penalised = sizes > 0
        blocks = Blocks(groups.features[bound], np.append(0, np.cumsum(sizes[penalised])))
        ridge = checked_number(self.ridge, "ridge", 0)
        norm: Any = GroupNorm((1 - l1_ratio) * weights[penalised], ridge, *concavity)
        if self.positive or l1_ratio:
            norm = Entrywise(norm, l1_ratio, bool(self.positive))
        places = np.where(penalised, np.cumsum(penalised) - 1, np.where(weights == 0, -1, -2))
        return BlockDescent(norm, blocks, free, orthonormalize, places if self._latent else None)


@dataclass(frozen=True)
class L1(SumOverGroups):
    """The lasso: Σ ω |β|, with ω = 1 unless `weights` gives one for each column, or some by name.

    A text column is kept or dropped as a whole, as a group of its levels; so is a feature's row of
    coefficients where there are several outputs. `ridge` and `positive` are as in `GroupL2`.
    """

    weights: Weights = None

    def grouping(self, columns: Sequence[str]) -> Grouping:
        return grouping_of(None, self.weights, None, columns)


@dataclass(frozen=True)
class _Grouped(SumOverGroups):
    groups: Groups | None = None
    weights: Weights = None
    ungrouped: Ungrouped = None

    def grouping(self, columns: Sequence[str]) -> Grouping:
        return grouping_of(
            self.groups, self.weights, self.ungrouped, columns, may_overlap=self._latent
        )


@dataclass(frozen=True)
class GroupL2(_Grouped):
    """The group lasso: Σ ω ‖β‖₂ over groups that do not overlap.

    Parameters
    ----------
    groups
        A list of lists of columns (positions or names), or a mapping from names to such lists.
        Without it, each column is a group.
    weights
        ω for each group as a list, or for some by name. By default, the square root of its size.
        A group of weight zero bears no penalty of any kind, and is in every model.
    ungrouped
        Columns in no group are an error, since one of them may give the target away.
        "keep" makes each a group of its own; "drop" leaves them out.
    ridge
        Adds ridge · ‖β‖²/2, which α multiplies too. It makes the solution unique.
    positive
        Allow no negative coefficient.
    l1_ratio
        The sparse-group lasso: (1 − l1_ratio) Σ ω ‖β‖₂ + l1_ratio ‖β‖₁.
    orthonormalize
        Penalise the spread of each group's contribution Xβ in place of ‖β‖₂, so that it does not
        matter how the group is coded; its size is then its rank. For dense X.
    """

    _: KW_ONLY
    l1_ratio: float = 0.0
    orthonormalize: bool = False

    def method(self, groups: FeatureGroups) -> "Method":
        l1_ratio = checked_number(self.l1_ratio, "l1_ratio", 0, 1)
        return self._descent(groups, l1_ratio=l1_ratio, orthonormalize=self.orthonormalize)


@dataclass(frozen=True)
class LatentGroupL2(_Grouped):
    """For groups that overlap: the features kept are a union of groups.

    β is a sum of one part for each group, and the parts bear the penalty of `GroupL2`, whose
    parameters these are.
    """

    _latent = True


@dataclass(frozen=True)
class _Concave(_Grouped):
    _: KW_ONLY
    orthonormalize: bool = False

    convex = False


@dataclass(frozen=True)
class GroupMCP(_Concave):
    """The minimax concave penalty of each group's ‖β‖₂: it does not shrink large effects.

    Its slope falls evenly from λ = α ω at zero to nothing at `gamma` · λ, for a gamma of 1 or more.
    The other parameters are those of `GroupL2`.
    """

    _: KW_ONLY
    gamma: float = 3.0

    def method(self, groups: FeatureGroups) -> "Method":
        concavity = 0.0, checked_number(self.gamma, "gamma", 1)
        return self._descent(groups, orthonormalize=self.orthonormalize, concavity=concavity)


@dataclass(frozen=True)
class GroupSCAD(_Concave):
    """As `GroupMCP`, but the slope starts to fall only at λ, and gamma is at least 2."""

    _: KW_ONLY
    gamma: float = 3.7

    def method(self, groups: FeatureGroups) -> "Method":
        concavity = 1.0, checked_number(self.gamma, "gamma", 2) - 1
        return self._descent(groups, orthonormalize=self.orthonormalize, concavity=concavity)
