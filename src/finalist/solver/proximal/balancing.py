"""The dual norm of a sum of norms over groups that overlap.

Split each feature's pull among its groups, in any way: the largest ‖share_g‖ / ω_g bounds the
dual norm from above. The best split is in proportion to ω_g / η_g, for some sizes η, which at a
solution are the groups' lengths. So raise the size of each group that is overloaded, and lower
the rest. Unlike block descent, this settles a group of length 10⁻⁹ as fast as one of length 1.
"""

import numpy as np

from finalist.arrays import Floats
from finalist.solver.proximal.forest import Forest, feature_sums, group_sums

_MOST_ROUNDS = 4000
_NEAR = 4  # slacks above the floor; the last few would take most of the rounds
_LEAST_SIZE = 1e-130  # its square must not underflow


def balanced_level(
    forest: Forest, pull: Floats, coefs: Floats, floor: float, slack: float
) -> float:
    """An upper bound, of `floor` or more. As many rounds again would gain under a share `slack`."""
    scale = float(np.abs(pull).max(initial=0))
    if scale == 0:
        return floor
    squares, weighted = (pull / scale) ** 2, forest.weights > 0
    lengths = np.sqrt(group_sums(forest, coefs**2))
    sizes = lengths / (lengths.max() or 1) + slack
    last = level = np.inf
    for count in range(1, _MOST_ROUNDS):
        claims = feature_sums(forest, forest.weights / sizes, len(pull))
        lengths = np.sqrt(group_sums(forest, squares / claims**2)) * weighted
        last, level = level, scale * float((lengths / sizes).max())
        if level <= floor * (1 + _NEAR * slack) or (last - level) * count <= slack * level:
            break
        sizes = np.maximum(lengths / lengths.max(), _LEAST_SIZE)
    return max(min(level, last), floor)
