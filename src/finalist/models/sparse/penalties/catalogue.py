"""Our own penalties, by the names that commands use. Any of these can be saved."""

from typing import Any

from finalist.models.sparse.penalties.blocks import L1, GroupL2, GroupMCP, GroupSCAD, LatentGroupL2
from finalist.models.sparse.penalties.overlap import OverlapGroupL2
from finalist.models.sparse.penalties.runs import Runs
from finalist.models.sparse.penalties.subset import L0
from finalist.models.sparse.penalties.tree import TreeL2

PENALTIES: dict[str, Any] = {
    "lasso": L1,
    "group-lasso": GroupL2,
    "latent": LatentGroupL2,
    "runs": Runs,
    "overlap": OverlapGroupL2,
    "tree": TreeL2,
    "mcp": GroupMCP,
    "scad": GroupSCAD,
    "subset": L0,
}
