"""What the solver needs of a penalty that is a sum over blocks of features.

A block's penalty is α Ω(β) + q(β): a norm, and a smooth term that is flat at zero. The ridge is
such a term, and so is the concave part of MCP and SCAD.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import bare_kernel, interface
from finalist.solver.vectors import clear


class Blocks(NamedTuple):
    """Block g holds `features[starts[g] : starts[g + 1]]`.

    A feature that is in several has a coefficient in each, and these add up.
    """

    features: Integers
    starts: Integers


@interface
class BlockPenalty(Protocol):
    """A NamedTuple with these methods, which Numba compiles. Each sees one block's values."""

    @property
    def spherical(self) -> bool:
        """Whether a block's penalty depends only on its length."""

    @property
    def convex(self) -> bool: ...

    def value(self, block: int, alpha: float, coefs: Floats) -> float:
        """α Ω(β) + q(β)."""

    def norm(self, block: int, coefs: Floats) -> float:
        """Ω(β)."""

    def dual_norm(self, block: int, pull: Floats) -> float:
        """The least α that holds the block at zero against a gradient of −`pull`."""

    def smooth_rate(self, block: int, alpha: float, coefs: Floats) -> float:
        """The c for which ∇q(β) = c β."""

    def prox(self, block: int, alpha: float, coefs: Floats, diagonal: Floats, pull: Floats) -> None:
        """Replace `pull` by the β that minimises ½ βᵀDβ − pull·β + the penalty, for diagonal D.

        A concave part is replaced by its tangent at `coefs`.
        """

    def subtract_gradient(self, block: int, alpha: float, coefs: Floats, out: Floats) -> None:
        """For β ≠ 0."""

    def add_hessian_product(
        self, block: int, alpha: float, coefs: Floats, vector: Floats, out: Floats
    ) -> None:
        """For β ≠ 0, and without the concave part."""

    def precondition(
        self, block: int, alpha: float, coefs: Floats, diagonal: Floats, vector: Floats
    ) -> None:
        """Replace v by about (D + the Hessian)⁻¹ v, with zeros wherever β must stay at a kink."""

    def crossing_rate(self, coefs: Floats, step: Floats) -> float:
        """One over the length at which `step` first takes β ≠ 0 to a kink."""

    def clip(self, before: Floats, after: Floats) -> None:
        """Stop at zero whatever has passed a kink."""


def dual_norms(penalty: BlockPenalty, blocks: Blocks, pulls: Floats) -> Floats:
    """Points × blocks, from the negative gradients, points × outputs × features."""
    norms = np.empty((len(blocks.starts) - 1, len(pulls)))
    # With one layout there is one kernel to compile, and each block's pulls lie together.
    by_feature = np.ascontiguousarray(pulls.transpose(2, 1, 0))
    if penalty.spherical and pulls.dtype == np.float32:  # whose squares cannot overflow a double
        _dual_lengths(penalty, blocks, by_feature, np.ones(1), norms)
    else:
        ordered = np.empty(pulls.shape[1] * int(np.diff(blocks.starts).max(initial=0)))
        _dual_norms(penalty, blocks, by_feature, ordered, norms)
    return norms.T


@bare_kernel
def _dual_lengths(
    penalty: BlockPenalty, blocks: Blocks, pulls: Floats, unit: Floats, norms: Floats
) -> None:
    """A spherical norm is a multiple of the length, which is found for all points at once."""
    features, starts = blocks
    for block in range(len(norms)):
        squares, multiple = norms[block], penalty.dual_norm(block, unit)
        clear(squares)
        for member in range(starts[block], starts[block + 1]):
            for output in range(pulls.shape[1]):
                values = pulls[features[member], output]
                for point in range(len(squares)):
                    squares[point] += np.float64(values[point]) * values[point]
        for point in range(len(squares)):
            squares[point] = multiple * math.sqrt(squares[point])


@bare_kernel
def _dual_norms(
    penalty: BlockPenalty, blocks: Blocks, pulls: Floats, ordered: Floats, norms: Floats
) -> None:
    features, starts = blocks
    _, outputs, points = pulls.shape
    for block in range(len(starts) - 1):
        start, size = starts[block], starts[block + 1] - starts[block]
        for point in range(points):
            for index in range(size):
                for output in range(outputs):
                    ordered[output * size + index] = pulls[features[start + index], output, point]
            norms[block, point] = penalty.dual_norm(block, ordered[: outputs * size])
