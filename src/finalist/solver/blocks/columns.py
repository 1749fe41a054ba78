"""Stored columns, dense or sparse, and the three things that kernels do with a few of them."""

from typing import NamedTuple, Protocol

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import interface, leaf
from finalist.solver.datafits import Slopes
from finalist.solver.vectors import add_multiple, clear, dot


class Rows(NamedTuple):
    """The quadratic model −r·v + ½ vᵀHv of a change v in the predictor, in the pool's precision."""

    slopes: Slopes
    """H, and a residual that is kept at r − Hv."""
    change: Floats
    """v."""
    direction: Floats
    """A zero for each row, between moves."""
    mixed: Floats
    """The same."""


@interface
class Columns(Protocol):
    """A NamedTuple with these methods, which Numba compiles. `slots` says which columns."""

    def correlate(self, slots: Integers, vector: Floats, out: Floats) -> None:
        """Write the product of each column with `vector`."""

    def accumulate(self, slots: Integers, factors: Floats, out: Floats) -> None:
        """Add each column, times its factor."""

    def move(self, slots: Integers, step: Floats, rows: Rows) -> float:
        """Change the coefficients by `step`, output by output; return the curvature along it."""


class DenseColumns(NamedTuple):
    """Four columns at a time share their loads and stores of the other vector."""

    values: Floats
    """Slots × rows."""

    def correlate(self, slots: Integers, vector: Floats, out: Floats) -> None:
        values = self.values
        for at in range(0, len(slots) - 3, 4):
            one, two = values[slots[at]], values[slots[at + 1]]
            three, four = values[slots[at + 2]], values[slots[at + 3]]
            first = second = third = fourth = vector.dtype.type(0)
            for row in range(len(vector)):
                first += one[row] * vector[row]
                second += two[row] * vector[row]
                third += three[row] * vector[row]
                fourth += four[row] * vector[row]
            out[at], out[at + 1], out[at + 2], out[at + 3] = first, second, third, fourth
        for at in range(len(slots) & -4, len(slots)):
            out[at] = dot(values[slots[at]], vector)

    def accumulate(self, slots: Integers, factors: Floats, out: Floats) -> None:
        values, rounded = self.values, out.dtype.type
        for at in range(0, len(slots) - 3, 4):
            one, two = values[slots[at]], values[slots[at + 1]]
            three, four = values[slots[at + 2]], values[slots[at + 3]]
            first, second = rounded(factors[at]), rounded(factors[at + 1])
            third, fourth = rounded(factors[at + 2]), rounded(factors[at + 3])
            for row in range(len(out)):
                out[row] += (
                    first * one[row] + second * two[row] + (third * three[row] + fourth * four[row])
                )
        for at in range(len(slots) & -4, len(slots)):
            add_multiple(factors[at], values[slots[at]], out)

    def move(self, slots: Integers, step: Floats, rows: Rows) -> float:
        residual, curvature, coupling = rows.slopes
        change, mixed, size = rows.change, rows.mixed, len(slots)
        bend = mixed.dtype.type(0)
        for output in range(len(change)):
            if size == 1:
                direction, factor = self.values[slots[0]], mixed.dtype.type(step[output])
            else:
                direction, factor = rows.direction, mixed.dtype.type(1)
                self.accumulate(slots, step[output * size :], direction)
            for row in range(len(direction)):
                moved = factor * direction[row]
                change[output, row] += moved
                residual[output, row] -= curvature[output, row] * moved
                bend += curvature[output, row] * moved * moved
            if len(coupling):
                for row in range(len(direction)):
                    mixed[row] += coupling[output, row] * factor * direction[row]
            if size > 1:
                clear(direction)
        if len(coupling):
            for output in range(len(coupling)):
                for row in range(len(mixed)):
                    residual[output, row] += coupling[output, row] * mixed[row]
            bend -= dot(mixed, mixed)
            clear(mixed)
        return float(bend)


class SparseColumns(NamedTuple):
    """Slot s has `values[starts[s] : starts[s + 1]]`, at the same stretch of `rows`."""

    starts: Integers
    rows: Integers
    values: Floats

    def correlate(self, slots: Integers, vector: Floats, out: Floats) -> None:
        for at in range(len(slots)):
            total = vector.dtype.type(0)
            for place in _places(self, slots[at]):
                total += self.values[place] * vector[self.rows[place]]
            out[at] = total

    def accumulate(self, slots: Integers, factors: Floats, out: Floats) -> None:
        for at in range(len(slots)):
            factor = out.dtype.type(factors[at])
            for place in _places(self, slots[at]):
                out[self.rows[place]] += factor * self.values[place]

    def move(self, slots: Integers, step: Floats, rows: Rows) -> float:
        """A row that several columns share is moved on the first visit, and is zero after it."""
        residual, curvature, coupling = rows.slopes
        change, direction, mixed, size = rows.change, rows.direction, rows.mixed, len(slots)
        bend = mixed.dtype.type(0)
        for output in range(len(change)):
            factor = mixed.dtype.type(step[output])
            if size > 1:
                self.accumulate(slots, step[output * size :], direction)
            for at in range(size):
                for place in _places(self, slots[at]):
                    row, moved = self.rows[place], factor * self.values[place]
                    if size > 1:
                        moved, direction[row] = direction[row], 0
                    change[output, row] += moved
                    residual[output, row] -= curvature[output, row] * moved
                    bend += curvature[output, row] * moved * moved
                    if len(coupling):
                        mixed[row] += coupling[output, row] * moved
        for at in range(size if len(coupling) else 0):
            for place in _places(self, slots[at]):
                row = self.rows[place]
                for output in range(len(coupling)):
                    residual[output, row] += coupling[output, row] * mixed[row]
                bend -= mixed[row] * mixed[row]
                mixed[row] = 0
        return float(bend)


@leaf
def _places(columns: SparseColumns, slot: int) -> range:
    """Unsigned, so that indexing with them needs no test for a negative position."""
    return range(np.uintp(columns.starts[slot]), np.uintp(columns.starts[slot + 1]))
