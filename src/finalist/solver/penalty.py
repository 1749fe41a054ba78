"""What the solver needs of a penalty: a sum of norms Ω_g, one for each block of features."""

from typing import NamedTuple, Protocol

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import interface, kernel


class Blocks(NamedTuple):
    """Block g holds `features[starts[g] : starts[g + 1]]`."""

    features: Integers
    starts: Integers


@interface
class BlockPenalty(Protocol):
    """A NamedTuple with these methods, which Numba compiles. Each sees one block's values."""

    @property
    def spherical(self) -> bool:
        """Whether rotating a block leaves its norm alone, so that the solver may do so."""

    def norm(self, block: int, coefs: Floats) -> float:
        """Ω(β)."""

    def dual_norm(self, block: int, pull: Floats) -> float:
        """The least α that holds the block at zero against a gradient of −`pull`."""

    def prox(self, block: int, alpha: float, diagonal: Floats, pull: Floats) -> None:
        """Replace `pull` by the β that minimises ½ βᵀDβ − pull·β + α Ω(β), for diagonal D."""

    def add_gradient(self, block: int, factor: float, coefs: Floats, out: Floats) -> None:
        """Add factor · ∇Ω(β) to `out`, for β ≠ 0."""

    def add_hessian_product(
        self, block: int, alpha: float, coefs: Floats, vector: Floats, out: Floats
    ) -> None:
        """Add α ∇²Ω(β) v to `out`, for β ≠ 0."""

    def precondition(
        self, block: int, alpha: float, coefs: Floats, diagonal: Floats, vector: Floats
    ) -> None:
        """Replace v by (D + α ∇²Ω(β))⁻¹ v, or by something near it."""


@kernel
def dual_norms(penalty: BlockPenalty, blocks: Blocks, pulls: Floats) -> Floats:
    """Points × blocks, from the negative gradients, points × features."""
    features, starts = blocks
    norms = np.empty((len(pulls), len(starts) - 1))
    ordered = np.empty(len(features))
    for point in range(len(pulls)):
        for position in range(len(features)):
            ordered[position] = pulls[point, features[position]]
        for block in range(len(starts) - 1):
            norms[point, block] = penalty.dual_norm(
                block, ordered[starts[block] : starts[block + 1]]
            )
    return norms
