"""Fit a group lasso to the kernels' features.

Σ ‖β_m‖ is the sum of the norms of one function for each kernel. Its solution is also the kernel
ridge fit with the single kernel Σ d_m k_m, at the best weights d, which are in proportion to ‖β_m‖.
"""

from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from finalist.arrays import Floats
from finalist.errors import InputError
from finalist.models.sparse.encoding import Columns
from finalist.models.sparse.kernels.basis import Basis, columns_read
from finalist.models.sparse.kernels.kernel import Kernels, named_kernels
from finalist.models.sparse.objective import Objective
from finalist.models.sparse.penalties.blocks import GroupL2
from finalist.models.sparse.penalties.penalty import FeatureGroups
from finalist.models.sparse.sample import Sample
from finalist.models.sparse.tuning import SparseFit, Tuning, _splits, fit_sparse

if TYPE_CHECKING:
    from finalist.solver.problem import Method, Problem, Solution

_DEPTH = 1e-4


class KernelSettings(NamedTuple):
    """The estimators document each field."""

    kernels: Kernels
    landmarks: int
    max_gap: float


@dataclass(frozen=True, eq=False)
class KernelFit:
    settings: KernelSettings
    basis: Basis
    linear: SparseFit
    """On the basis's features."""

    def predictor(self, X: Any) -> Floats:
        model = self.linear.model
        return self.basis.combine(Columns.of(X), model.coefs) + model.intercept

    def kernel_weights(self) -> dict[str, float]:
        """They sum to one, unless no kernel is kept."""
        coefs = self.linear.model.coefs
        norms = {name: float(np.linalg.norm(coefs[s])) for name, s in self.basis.spans.items()}
        total = sum(norms.values()) or 1.0
        return {name: norm / total for name, norm in norms.items()}


def fit_kernels(sample: Sample, family: str, settings: KernelSettings, tuning: Tuning) -> KernelFit:
    """Learn the basis from the rows that are not held out, and leave the rest to `fit_sparse`."""
    kernels, landmarks = named_kernels(settings.kernels), settings.landmarks
    if not isinstance(landmarks, Integral) or landmarks < 2:
        raise InputError(f"landmarks must be a whole number, 2 or more; got {landmarks!r}.")
    # With the same clusters and a copy of the generator, `fit_sparse` holds out the same rows.
    random = np.random.default_rng(tuning.random_state)
    same_splits = replace(tuning, random_state=deepcopy(random), duplicates="independent")
    splits = _splits(sample, columns_read(kernels, sample.X.names).used, tuning)
    if tuning.holdout is not None:
        splits, _ = splits.hold_out(tuning.holdout, tuning.cv, random)
    weights = np.bincount(splits.rows, minlength=len(sample.y)) * sample.row_weights
    basis = Basis.learn(sample.X, kernels, weights, landmarks, random)
    lifted = replace(sample, X=Columns.of(basis.features(sample.X)), clusters=splits.clusters)
    penalty = GroupL2(basis.spans, [1.0] * len(kernels))
    objective = Objective(penalty, family, standardize=False, max_gap=settings.max_gap)
    linear = fit_sparse(lifted, replace(objective, penalty=_Deep(**vars(penalty))), same_splits)
    return KernelFit(settings, basis, replace(linear, objective=objective, tuning=tuning))


class _Deep(GroupL2):
    """Most of a kernel's features are faint, so the path must go deep however many they are."""

    def method(self, groups: FeatureGroups) -> "Method":
        return _DeepPath(super().method(groups))


class _DeepPath:
    def __init__(self, method: "Method") -> None:
        self._method, self.free = method, method.free

    def steps(self, problem: "Problem") -> Floats:
        steps = self._method.steps(problem)
        return np.geomspace(steps[0], _DEPTH * steps[0], len(steps))

    def solve(self, problem: "Problem", steps: Floats, max_gap: float) -> "Solution":
        return self._method.solve(problem, steps, max_gap)
