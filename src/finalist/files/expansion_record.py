"""A fit to splines or products as plain values. A change here needs a new format version."""

from typing import Any

from finalist.arrays import Array
from finalist.files import sparse_record
from finalist.files.sparse_record import as_plain
from finalist.models.sparse.encoding import Encoding
from finalist.models.sparse.expansions.fitting import ExpandedFit
from finalist.models.sparse.expansions.products import Products
from finalist.models.sparse.expansions.splines import Splines
from finalist.models.sparse.expansions.terms import Basis

RECIPES: dict[str, Any] = {recipe.kind: recipe for recipe in (Splines, Products)}


def to_record(fit: ExpandedFit) -> tuple[dict[str, Any], dict[str, Array]]:
    linear, arrays = sparse_record.to_record(fit.linear)
    return {"expansion": fit.basis.recipe.kind, **as_plain(fit.basis), "linear": linear}, arrays


def from_record(record: dict[str, Any], arrays: dict[str, Array]) -> ExpandedFit:
    recipe = RECIPES[record["expansion"]](**record["recipe"])
    basis = Basis(recipe, Encoding(**record["encoding"]), record["learnt"])
    return ExpandedFit(basis, sparse_record.from_record(record["linear"], arrays))
