"""Risks as exact fractions, so that the order of the rows cannot break a tie."""

import math
from fractions import Fraction

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.risk.table import LossTable

_HALF = 2.0**27  # splits a float's 53 bits into two parts whose sums and products stay exact


def exact_risks(table: LossTable, columns: Integers) -> list[Fraction | float]:
    """The mean loss in each of `columns`: a fraction, or infinity."""
    sampling = table.sampling
    sums: list[Fraction | float] = [Fraction(0)] * len(columns)
    for position in range(len(columns)):
        for rows, block in table.blocks(columns[position : position + 1]):
            losses = block[:, 0]
            if losses.max() == math.inf:
                sums[position] = math.inf
                break
            if sampling.row_divisors is not None:
                sums[position] += _sum_of_quotients(losses, sampling.row_divisors[rows])
            elif sampling.weights is not None:
                sums[position] += _sum_of_products(losses, sampling.weights[rows])
            else:
                sums[position] += _sum(losses)
    if sampling.weights is not None:
        total = _sum(sampling.weights)
    else:
        total = Fraction(table.rows if sampling.row_divisors is None else sampling.units)
    return [value if value == math.inf else value / total for value in sums]


def _sum(values: Floats, shift: Integers | int = 0) -> Fraction:
    """Σ value · 2^shift, by adding the halves of the mantissas that share an exponent."""
    mantissas, exponents = np.frexp(values)
    exponents = exponents + shift
    least = int(exponents.min())
    high, low = (np.bincount(exponents - least, half) for half in _halves(mantissas))
    total = sum(
        (int(high[step] * 2.0**53) + int(low[step] * 2.0**53)) << step
        for step in np.flatnonzero((high != 0) | (low != 0)).tolist()
    )
    return total * Fraction(2) ** (least - 53)


def _halves(mantissas: Floats) -> tuple[Floats, Floats]:
    high = np.rint(mantissas * (_HALF / 2)) / (_HALF / 2)
    return high, mantissas - high


def _sum_of_products(losses: Floats, weights: Floats) -> Fraction:
    (loss_mantissas, loss_shift), (weight_mantissas, weight_shift) = map(
        np.frexp, (losses, weights)
    )
    parts = (a * b for a in _halves(loss_mantissas) for b in _halves(weight_mantissas))
    return sum((_sum(part, loss_shift + weight_shift) for part in parts), Fraction(0))


def _sum_of_quotients(losses: Floats, divisors: Integers) -> Fraction:
    parts = (_sum(losses[divisors == size]) / size for size in np.unique(divisors).tolist())
    return sum(parts, Fraction(0))
