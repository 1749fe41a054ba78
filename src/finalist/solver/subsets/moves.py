"""What a quadratic objective becomes when one group leaves a support, enters it, or both.

Let R whiten the support's columns, so that R H Rᵀ = I there. Taking the directions R H out of H
and out of the pulls leaves each outside group a small problem of its own, which gives its gain.
A group that leaves hands back the directions that it alone spans: those of its columns of R.
"""

from collections.abc import Sequence

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel, leaf
from finalist.solver.subsets.elimination import COLLINEAR, eliminate, gain_of_rows
from finalist.solver.vectors import add_multiple, assign, dot

_MOST_SWAP_WORK = 1e9


def price_moves(
    rows: Floats, bands: Floats, pulls: Floats, starts: Integers, support: Sequence[int]
) -> Floats:
    """The change in the least of ½ βᵀHβ − pullsᵀβ, as the group that leaves × the one that enters.

    Group 0 comes first in every support and never moves, so row 0 stands for "none leaves" and
    column 0 for "none enters". Group g holds the columns from `starts[g]` up to `starts[g + 1]`.
    `rows` are the support's rows of H, and `bands[d, j]` is H[j, j + d] within a group.
    A move that is impossible, or a swap among groups too wide to price, costs infinity.
    """
    size, width = rows.shape
    groups = np.array(support)
    whitener, lone = np.zeros((2, size, size))
    own_pulls = np.empty((size, len(pulls)))
    _whiten(rows, pulls, starts, groups, whitener, lone, own_pulls)
    directions, along = whitener @ rows, whitener @ own_pulls
    changes = np.full((len(support), len(starts) - 1), np.inf)
    swaps = width * len(bands) * (size + len(support) * len(bands) / 6) < _MOST_SWAP_WORK
    floors, bands, pulls = COLLINEAR * bands[0], bands.copy(), pulls - along.T @ directions
    _shift_bands(-1.0, directions, bands)
    _price(bands, pulls, floors, starts, groups, lone @ directions, lone @ along, swaps, changes)
    return changes


@kernel
def _whiten(
    rows: Floats,
    pulls: Floats,
    starts: Integers,
    support: Integers,
    whitener: Floats,
    lone: Floats,
    own_pulls: Floats,
) -> None:
    """Write R, the support's pulls, and an orthonormal basis of each group's columns of R."""
    size = len(rows)
    system = np.empty((size, 2 * size))
    floors = np.empty(size)
    row = 0
    for group in support:
        for home in range(starts[group], starts[group + 1]):
            for column in range(size):
                system[row, column] = rows[column, home]
                system[row, size + column] = row == column
            for target in range(len(pulls)):
                own_pulls[row, target] = pulls[target, home]
            floors[row] = COLLINEAR * system[row, row]
            row += 1
    eliminate(system, size, 2 * size, size, floors)
    for row in range(size):
        for column in range(size):
            whitener[row, column] = lone[column, row] = system[row, size + column]
    first = 0
    for group in support:
        count = starts[group + 1] - starts[group]
        for row in range(count):
            for column in range(row, count):
                system[row, column] = dot(lone[first + row], lone[first + column])
            for column in range(size):
                system[row, count + column] = lone[first + row, column]
            floors[row] = COLLINEAR * system[row, row]
        eliminate(system, count, count + size, count, floors)
        for row in range(count):
            for column in range(size):
                lone[first + row, column] = system[row, count + column]
        first += count


@kernel
def _shift_bands(sign: float, directions: Floats, bands: Floats) -> None:
    """H += sign · DᵀD, for the directions D."""
    for row in range(len(directions)):
        for distance in range(len(bands)):
            ahead = directions[row, distance:]
            for column in range(len(ahead)):
                bands[distance, column] += sign * directions[row, column] * ahead[column]


@kernel
def _price(
    bands: Floats,
    pulls: Floats,
    floors: Floats,
    starts: Integers,
    support: Integers,
    directions: Floats,
    along: Floats,
    swaps: bool,
    changes: Floats,
) -> None:
    """Fill `changes`, from what the support leaves of H and the pulls, and each group's share."""
    targets = len(pulls)
    freed_bands = np.empty(bands.shape)
    freed_pulls = np.empty(pulls.shape)
    scratch = np.empty((len(bands), len(bands) + targets))
    stop = 0
    for place in range(len(support)):
        stop += starts[support[place] + 1] - starts[support[place]]
        first = stop - starts[support[place] + 1] + starts[support[place]] if place else stop
        cost = gain_of_rows(along, first, stop, np.intp(0), targets)
        if swaps or place == 0:
            for distance in range(len(bands)):
                assign(bands[distance], freed_bands[distance])
            _shift_bands(1.0, directions[first:stop], freed_bands)
            for target in range(targets):
                assign(pulls[target], freed_pulls[target])
                for row in range(first, stop):
                    add_multiple(along[row, target], directions[row], freed_pulls[target])
            _price_entries(cost, freed_bands, freed_pulls, starts, floors, scratch, changes[place])
        for group in support:
            changes[place, group] = np.inf
        if place:
            changes[place, 0] = cost


@leaf
def _price_entries(
    cost: float,
    bands: Floats,
    pulls: Floats,
    starts: Integers,
    floors: Floats,
    scratch: Floats,
    changes: Floats,
) -> None:
    """changes[g] = cost − ½ pullsᵀH⁻¹pulls on group g's own columns."""
    targets = len(pulls)
    for group in range(1, len(changes)):
        first = starts[group]
        size = starts[group + 1] - first
        gain = 0.0
        if size > 1:
            for row in range(size):
                for column in range(row, size):
                    scratch[row, column] = bands[column - row, first + row]
                for target in range(targets):
                    scratch[row, size + target] = pulls[target, first + row]
            eliminate(scratch, size, size + targets, size, floors[first:])
            gain = gain_of_rows(scratch, 0, size, size, size + targets)
        elif bands[0, first] > floors[first]:
            for target in range(targets):
                gain += pulls[target, first] ** 2
            gain /= 2 * bands[0, first]
        changes[group] = cost - gain
