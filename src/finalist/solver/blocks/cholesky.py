"""An upper triangle R with RᵀR = G, kept up as G gains and loses a row and column.

Only the leading part of `root` is in use. Every loop runs along its rows.
"""

import math

from finalist.arrays import Floats
from finalist.solver.compiled import leaf
from finalist.solver.vectors import add_multiple, dot


@leaf
def append_column(root: Floats, vector: Floats) -> None:
    """Replace v by R⁻ᵀv, and write that to the right of R, which has a row for each value."""
    size = len(vector)
    for row in range(size):
        vector[row] /= root[row, row]
        root[row, size] = vector[row]
        add_multiple(-vector[row], root[row, row + 1 : size], vector[row + 1 :])


@leaf
def solve_last_column(root: Floats, out: Floats) -> None:
    """Write R⁻¹ times the column to the right of R. After `append_column` of v, that is G⁻¹v."""
    size = len(out)
    for row in range(size - 1, -1, -1):
        known = dot(root[row, row + 1 : size], out[row + 1 :])
        out[row] = (root[row, size] - known) / root[row, row]


@leaf
def delete_column(root: Floats, size: int, column: int) -> None:
    """Close the gap, and rotate rows until R is a triangle again. The last column follows along."""
    for row in range(size):
        first = max(column, row - 1)
        values = root[row, first : size + 1]
        for index in range(len(values) - 1):
            values[index] = values[index + 1]
    for row in range(column, size - 1):
        upper, lower = root[row, row:size], root[row + 1, row:size]
        length = math.sqrt(upper[0] * upper[0] + lower[0] * lower[0])
        cosine, sine = upper[0] / length, lower[0] / length
        for index in range(len(upper)):
            above, below = upper[index], lower[index]
            upper[index] = cosine * above + sine * below
            lower[index] = cosine * below - sine * above
