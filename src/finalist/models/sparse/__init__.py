"""Sparse linear models: the path of penalties is the ordered list."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from finalist.models.sparse.kernels.kernel import Kernel
from finalist.models.sparse.path import Path, fit_path
from finalist.models.sparse.penalties.blocks import L1, GroupL2, GroupMCP, GroupSCAD, LatentGroupL2
from finalist.models.sparse.penalties.subset import L0
from finalist.models.sparse.subsets import Subsets, fit_subsets

if TYPE_CHECKING:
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
    "Path",
    "SparseClassifier",
    "SparseRegressor",
    "Subsets",
    "fit_path",
    "fit_subsets",
]


def __getattr__(name: str) -> Any:
    """The estimators load scikit-learn, which takes longer than most fits."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "kernels.estimators" if name.startswith("Kernel") else "estimators"
    return getattr(import_module(f"{__name__}.{home}"), name)
