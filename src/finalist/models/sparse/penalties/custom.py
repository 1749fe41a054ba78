"""Penalties of the user's own, given by their proximal operators."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from finalist.arrays import Floats
from finalist.models.sparse.penalties.grouping import Grouping, grouping_of
from finalist.models.sparse.penalties.penalty import FeatureGroups, Penalty

if TYPE_CHECKING:
    from finalist.solver.problem import Method


class ProximalPenalty(Penalty):
    """Subclass this and write `prox`, in plain NumPy, to fit any penalty Ω.

    The methods see the coefficients of the standardised features: a vector, or features × outputs
    where there are several. There is no duality gap and no default path: give `alphas`, and
    `max_gap` bounds the proximal gradient's length, as a share of the null model's gradient. If Ω
    is not convex, the fit is a stationary point. For a norm, subclass `ProximalNorm`.
    """

    @abstractmethod
    def prox(self, coefs: Floats, level: float) -> Floats:
        """The β that minimises ½ ‖β − coefs‖² + level · Ω(β)."""

    def value(self, coefs: Floats) -> float:
        """Ω(coefs). Only a norm needs it."""
        raise NotImplementedError

    def grouping(self, columns: Sequence[str]) -> Grouping:
        return grouping_of(None, None, None, columns)

    def method(self, groups: FeatureGroups) -> "Method":
        from finalist.solver.proximal.method import ProximalGradient
        from finalist.solver.proximal.supplied import Supplied

        count, name = len(groups.features), type(self).__name__
        supplied = Supplied(name, self.value, self.prox, count, np.arange(count))
        free, is_norm = groups.features[:0], isinstance(self, ProximalNorm)
        return ProximalGradient(lambda outputs: supplied, groups.features, free, is_norm)


class ProximalNorm(ProximalPenalty):
    """As `ProximalPenalty`, for a norm: write `value` too, and get a path and duality gaps.

    Ω must be convex, with Ω(tβ) = t Ω(β) for t > 0, and zero only at zero.
    """

    @abstractmethod
    def value(self, coefs: Floats) -> float:
        """Ω(coefs)."""
