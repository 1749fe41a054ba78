"""Fit a group lasso to the kernels' features.

Σ ‖β_m‖ is the sum of the norms of one function for each kernel. Its solution is also the kernel
ridge fit with the single kernel Σ d_m k_m, at the best weights d, which are in proportion to ‖β_m‖.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from finalist.arrays import Floats
from finalist.bounds.arguments import checked_count
from finalist.models.sparse.columns import Columns
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.kernels.basis import Basis, columns_read
from finalist.models.sparse.kernels.kernel import Kernels, named_kernels
from finalist.models.sparse.linear import LinearModel
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.partition import Partition
from finalist.models.sparse.penalties.blocks import GroupL2
from finalist.models.sparse.penalties.penalty import FeatureGroups
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import SparseFit, Tuning, fit_sparse

if TYPE_CHECKING:
    from finalist.solver.problem import Method


LANDMARKS = 200


class KernelSettings(NamedTuple):
    """The estimators document each field."""

    kernels: Kernels
    landmarks: int = LANDMARKS
    max_gap: float = 1e-4


@dataclass(frozen=True, eq=False)
class KernelFit:
    settings: KernelSettings
    basis: Basis
    linear: SparseFit
    """On the basis's features."""

    @property
    def encoding(self) -> Encoding:
        return self.basis.encoding

    @property
    def model(self) -> LinearModel:
        return self.linear.model

    def predictor(self, X: Any, offset: Any = None) -> Floats:
        return self.model.completed(self.basis.combine(Columns.of(X), self.model.coefs), offset)

    def kernel_weights(self) -> dict[str, float]:
        """They sum to one, unless no kernel is kept."""
        coefs = self.linear.model.coefs
        norms = {name: float(np.linalg.norm(coefs[s])) for name, s in self.basis.spans.items()}
        total = sum(norms.values()) or 1.0
        return {name: norm / total for name, norm in norms.items()}


def fit_kernels(sample: Sample, family: str, settings: KernelSettings, tuning: Tuning) -> KernelFit:
    """Learn the basis from the rows that are not held out, and leave the rest to `fit_sparse`."""
    kernels = named_kernels(settings.kernels)
    landmarks = checked_count(settings.landmarks, "landmarks", 2)
    partition = Partition.of(sample, columns_read(kernels, sample.X.names).used, tuning)
    weights = partition.training_weights(sample)
    basis = Basis.learn(sample.X, kernels, weights, landmarks, partition.random)
    lifted = replace(sample, X=Columns.of(basis.features(sample.X)))
    penalty = GroupL2(basis.spans, [1.0] * len(kernels))
    objective = Objective(penalty, family, standardize=False, max_gap=settings.max_gap)
    deep = replace(objective, penalty=_Deep(**vars(penalty)))
    linear = fit_sparse(lifted, deep, tuning, partition)
    return KernelFit(settings, basis, replace(linear, objective=objective))


class _Deep(GroupL2):
    """Most of a kernel's features are faint, so the path must go deep however many they are."""

    def method(self, groups: FeatureGroups) -> "Method":
        return replace(self._descent(groups), depth=1e-4)
