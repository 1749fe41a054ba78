"""Cholesky elimination that passes over any column which the earlier ones already span.

A system is [H | C], for the quadratic ½ βᵀHβ − Cᵀβ with one column of C for each target.
Only the upper triangle of H is read.
"""

import math

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel, leaf

COLLINEAR = 1e-10
"""A column adds nothing once no more than this share of its square is left unexplained."""


@leaf
def eliminate(system: Floats, size: int, width: int, pivots: int, floors: Floats) -> None:
    """Turn the first `pivots` rows into [U | U⁻ᵀC], and the rest into their Schur complement.

    The system fills the top left `size` × `width`. A pivot at or below its floor gives zeros.
    """
    for pivot in range(pivots):
        square = system[pivot, pivot]
        factor = 1 / math.sqrt(square) if square > floors[pivot] else 0.0
        for column in range(np.uintp(pivot), np.uintp(width)):
            system[pivot, column] *= factor
        for row in range(pivot + 1, size):
            multiple = system[pivot, row]
            for column in range(np.uintp(row), np.uintp(width)):
                system[row, column] -= multiple * system[pivot, column]


@leaf
def gain_of(eliminated: Floats) -> float:
    """How far some rows of U⁻ᵀC lower the quadratic: by half their sum of squares."""
    total = 0.0
    for row in range(len(eliminated)):
        for target in range(eliminated.shape[1]):
            total += eliminated[row, target] ** 2
    return total / 2


@kernel
def minimise(rows: Floats, pulls: Floats, columns: Integers, coefs: Floats) -> float:
    """Write the best β on these columns to `coefs`, and give how far it lowers the quadratic.

    `rows` are those columns' rows of H. `pulls`, which is Cᵀ, and `coefs` have one for each target.
    """
    targets, size = coefs.shape
    system = np.empty((size, size + targets))
    floors = np.empty(size)
    for row in range(size):
        for column in range(row, size):
            system[row, column] = rows[row, columns[column]]
        for target in range(targets):
            system[row, size + target] = pulls[target, columns[row]]
        floors[row] = COLLINEAR * system[row, row]
    eliminate(system, size, size + targets, size, floors)
    for target in range(targets):
        for row in range(size - 1, -1, -1):
            rest = system[row, size + target]
            for column in range(row + 1, size):
                rest -= system[row, column] * coefs[target, column]
            coefs[target, row] = rest / system[row, row] if system[row, row] > 0 else 0.0
    return gain_of(system[:, size:])
