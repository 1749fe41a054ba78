"""What a quadratic objective becomes when one group leaves a support, enters it, or both.

Let R whiten the support's columns, so that R H Rᵀ = I there. Taking the directions R H out of H
and out of the pulls leaves each outside group a small problem of its own, which gives its gain.
A group that leaves hands back the directions that it alone spans: those of its columns of R.
"""

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import inner, kernel, leaf
from finalist.solver.subsets.elimination import COLLINEAR, eliminate, gain_of_rows


@kernel
def price_moves(
    rows: Floats, bands: Floats, pulls: Floats, starts: Integers, support: Integers, swaps: bool
) -> Floats:
    """The change in the least of ½ βᵀHβ − pullsᵀβ, as groups of the support × all groups.

    Group 0 comes first in every support and never moves, so row 0 stands for "none leaves" and
    column 0 for "none enters". Group g holds the columns from `starts[g]` up to `starts[g + 1]`.
    `rows` are the support's rows of H, and `bands[d, j]` is H[j, j + d] within a group.
    """
    size, width = rows.shape
    targets = len(pulls)
    hessian = np.empty((size, size))
    own_pulls = np.empty((size, targets))
    position = 0
    for group in support:
        for column in range(starts[group], starts[group + 1]):
            for row in range(size):
                hessian[row, position] = rows[row, column]
            for target in range(targets):
                own_pulls[position, target] = pulls[target, column]
            position += 1
    whitener = _whitener(hessian)
    directions = np.dot(whitener, rows)
    along = np.dot(whitener, own_pulls)

    floors = np.empty(width)
    for column in range(width):
        floors[column] = COLLINEAR * bands[0, column]
    scratch = np.empty((len(bands), len(bands) + targets))
    changes = np.full((len(support), len(starts) - 1), np.inf)
    bands = bands.copy()
    pulls = pulls.copy()
    _shift(-1.0, directions, along, bands, pulls)
    _price_entries(0.0, bands, pulls, starts, floors, scratch, changes[0])

    lone = _lone_directions(whitener, starts, support)
    directions = np.dot(lone, directions)
    along = np.dot(lone, along)
    stop = starts[1]
    for place in range(1, len(support)):
        first = stop
        stop += starts[support[place] + 1] - starts[support[place]]
        cost = gain_of_rows(along, first, stop, 0, targets)
        changes[place, 0] = cost
        if swaps:
            freed_bands = bands.copy()
            freed_pulls = pulls.copy()
            _shift(1.0, directions[first:stop], along[first:stop], freed_bands, freed_pulls)
            _price_entries(cost, freed_bands, freed_pulls, starts, floors, scratch, changes[place])
    for place in range(len(support)):
        for other in range(1, len(support)):
            changes[place, support[other]] = np.inf
    changes[0, 0] = np.inf
    return changes


@inner
def _whitener(gram: Floats) -> Floats:
    """R = U⁻ᵀ, with zeros for a column that the earlier ones span."""
    size = len(gram)
    system = np.empty((size, 2 * size))
    floors = np.empty(size)
    for row in range(size):
        floors[row] = COLLINEAR * gram[row, row]
        for column in range(size):
            system[row, column] = gram[row, column]
            system[row, size + column] = row == column
    eliminate(system, size, 2 * size, size, floors)
    return system[:, size:].copy()


@inner
def _lone_directions(whitener: Floats, starts: Integers, support: Integers) -> Floats:
    """For each group of the support, an orthonormal basis of its columns of R, as rows."""
    lone = whitener.T.copy()
    stop = starts[1]
    for place in range(1, len(support)):
        first = stop
        stop += starts[support[place] + 1] - starts[support[place]]
        block = lone[first:stop].copy()
        np.dot(_whitener(np.dot(block, block.T.copy())), block, lone[first:stop])
    return lone


@leaf
def _shift(sign: float, directions: Floats, along: Floats, bands: Floats, pulls: Floats) -> None:
    """H += sign · DᵀD and pulls += sign · alongᵀD, for the directions D."""
    width = directions.shape[1]
    for row in range(len(directions)):
        for distance in range(len(bands)):
            ahead = directions[row, distance:]
            for column in range(width - distance):
                bands[distance, column] += sign * directions[row, column] * ahead[column]
        for target in range(len(pulls)):
            multiple = sign * along[row, target]
            for column in range(width):
                pulls[target, column] += multiple * directions[row, column]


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
