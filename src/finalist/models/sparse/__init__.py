"""Sparse linear models: the path of penalties is the ordered list."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from finalist.models.sparse.kernels.kernel import Kernel
from finalist.models.sparse.path import Path, fit_path
from finalist.models.sparse.penalties.blocks import L1, GroupL2, GroupMCP, GroupSCAD, LatentGroupL2
from finalist.models.sparse.penalties.custom import ProximalNorm, ProximalPenalty
from finalist.models.sparse.penalties.overlap import OverlapGroupL2
from finalist.models.sparse.penalties.subset import L0
from finalist.models.sparse.penalties.tree import TreeL2
from finalist.models.sparse.structures import interactions, runs, splines
from finalist.models.sparse.subsets import Subsets, fit_subsets

if TYPE_CHECKING:
    from finalist.models.sparse.dictionary import TreeDictionary
    from finalist.models.sparse.estimators import SparseClassifier, SparseRegressor
    from finalist.models.sparse.kernels.estimators import KernelClassifier, KernelRegressor

__all__ = [
    "L0",
    "L1",
    "GroupL2",
    "GroupMCP",
    "GroupSCAD",
    "Kernel",
    "KernelClassifier",
    "KernelRegressor",
    "LatentGroupL2",
    "OverlapGroupL2",
    "Path",
    "ProximalNorm",
    "ProximalPenalty",
    "SparseClassifier",
    "SparseRegressor",
    "Subsets",
    "TreeDictionary",
    "TreeL2",
    "fit_path",
    "fit_subsets",
    "interactions",
    "runs",
    "splines",
]
_LAZY = {
    "KernelClassifier": "kernels.estimators",
    "KernelRegressor": "kernels.estimators",
    "SparseClassifier": "estimators",
    "SparseRegressor": "estimators",
    "TreeDictionary": "dictionary",
}


def __getattr__(name: str) -> Any:
    """The estimators load scikit-learn, which takes longer than most fits."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
