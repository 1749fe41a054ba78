"""Sparse linear models: the path of penalties is the ordered list."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from finalist.models.sparse.path import Path, fit_path
from finalist.models.sparse.penalties.blocks import L1, GroupL2, GroupMCP, GroupSCAD, LatentGroupL2

if TYPE_CHECKING:
    from finalist.models.sparse.estimators import SparseClassifier, SparseRegressor

__all__ = [
    "L1",
    "GroupL2",
    "GroupMCP",
    "GroupSCAD",
    "LatentGroupL2",
    "Path",
    "SparseClassifier",
    "SparseRegressor",
    "fit_path",
]


def __getattr__(name: str) -> Any:
    """The estimators load scikit-learn, which takes longer than most fits."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.estimators"), name)
