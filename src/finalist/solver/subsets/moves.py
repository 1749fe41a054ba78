"""What a quadratic objective becomes when one group leaves a support, enters it, or both.

Let R whiten the support's columns, so that R H Rᵀ = I there. Taking the directions R H out of H
and out of the pulls leaves each outside group a small problem of its own, which gives its gain.
A group that leaves hands back the directions that it alone spans: those of its columns of R.
"""

from typing import TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import inner, kernel, leaf
from finalist.solver.subsets.elimination import COLLINEAR, eliminate, gain_of
from finalist.solver.vectors import add_multiple, assign, dot

Move: TypeAlias = tuple[float, int, int]
"""The change in the objective, the group that leaves and the one that enters. 0 stands for none."""

_MOST_SWAP_WORK = 1e9  # beyond this, the groups are so wide that Ctrl-C would go unseen


@kernel
def best_moves(
    rows: Floats, bands: Floats, pulls: Floats, starts: Integers, support: Integers
) -> tuple[Move, Move, Move]:
    """The best addition, swap and deletion, for the least of ½ βᵀHβ − pullsᵀβ on a support.

    Group g holds the columns from `starts[g]` up to `starts[g + 1]`; group 0 never moves.
    `rows` are the support's rows of H, and `bands[d, j]` is H[j, j + d] within a group.
    Where there is no such move, the change is infinite.
    """
    size, width = rows.shape
    whitener, lone, own_pulls = _whiten(rows, pulls, starts, support)
    directions, along = np.dot(whitener, rows), np.dot(whitener, own_pulls)
    floors = np.empty(width)
    for column in range(width):
        floors[column] = COLLINEAR * bands[0, column]
    for group in support:
        for column in range(starts[group], starts[group + 1]):
            floors[column] = np.inf
    scratch = np.empty((len(bands), len(bands) + len(pulls)))

    left_bands, left_pulls = np.empty(bands.shape), np.empty(pulls.shape)
    _shift(bands, pulls, -1.0, directions, along, left_bands, left_pulls)
    gain, entering = _best_entry(left_bands, left_pulls, starts, floors, scratch)
    addition = (-gain, 0, entering)

    directions, along = np.dot(lone, directions), np.dot(lone, along)
    bands, pulls = np.empty(bands.shape), np.empty(pulls.shape)
    swaps = width * len(bands) * (size + len(support) * len(bands) / 6) < _MOST_SWAP_WORK
    swap = deletion = (np.inf, 0, 0)
    stop = starts[1]
    for leaving in support[1:]:
        first = stop
        stop += starts[leaving + 1] - starts[leaving]
        cost = gain_of(along[first:stop])
        if cost < deletion[0]:
            deletion = (cost, leaving, 0)
        if swaps:
            freed = directions[first:stop]
            _shift(left_bands, left_pulls, 1.0, freed, along[first:stop], bands, pulls)
            gain, entering = _best_entry(bands, pulls, starts, floors, scratch)
            if cost - gain < swap[0]:
                swap = (cost - gain, leaving, entering)
    return addition, swap, deletion


@inner
def _whiten(
    rows: Floats, pulls: Floats, starts: Integers, support: Integers
) -> tuple[Floats, Floats, Floats]:
    """R, an orthonormal basis of each group's columns of R (as rows), and the support's pulls."""
    size = len(rows)
    whitener, lone = np.empty((size, size)), np.empty((size, size))
    system, own_pulls = np.empty((size, 2 * size)), np.empty((size, len(pulls)))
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
    stop = 0
    for group in support:
        count = starts[group + 1] - starts[group]
        stop += count
        _orthonormalise(lone[stop - count : stop], system, floors)
    return whitener, lone, own_pulls


@leaf
def _orthonormalise(vectors: Floats, system: Floats, floors: Floats) -> None:
    count, length = vectors.shape
    for row in range(count):
        for column in range(row, count):
            system[row, column] = dot(vectors[row], vectors[column])
        assign(vectors[row], system[row, count : count + length])
        floors[row] = COLLINEAR * system[row, row]
    eliminate(system, count, count + length, count, floors)
    for row in range(count):
        assign(system[row, count:], vectors[row])


@leaf
def _shift(
    bands: Floats,
    pulls: Floats,
    sign: float,
    directions: Floats,
    along: Floats,
    new_bands: Floats,
    new_pulls: Floats,
) -> None:
    """Write H + sign · DᵀD and pulls + sign · alongᵀD, for the directions D."""
    for distance in range(len(bands)):
        assign(bands[distance], new_bands[distance])
        for row in range(len(directions)):
            ahead = directions[row, distance:]
            for column in range(len(ahead)):
                new_bands[distance, column] += sign * directions[row, column] * ahead[column]
    for target in range(len(pulls)):
        assign(pulls[target], new_pulls[target])
        for row in range(len(directions)):
            add_multiple(sign * along[row, target], directions[row], new_pulls[target])


@leaf
def _best_entry(
    bands: Floats, pulls: Floats, starts: Integers, floors: Floats, scratch: Floats
) -> tuple[float, int]:
    """The most that one group gains, ½ pullsᵀH⁻¹pulls on its own columns, and which it is."""
    targets = len(pulls)
    most, best = -np.inf, 0
    for group in range(1, len(starts) - 1):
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
            gain = gain_of(scratch[:size, size : size + targets])
        elif bands[0, first] > floors[first]:
            for target in range(targets):
                gain += pulls[target, first] ** 2
            gain /= 2 * bands[0, first]
        if gain > most and gain > 0:
            most, best = gain, group
    return most, best
