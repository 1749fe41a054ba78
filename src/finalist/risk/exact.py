"""Risks as exact fractions, so that the order of the rows cannot break a tie."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from finalist.arrays import Array, Floats, Integers
from finalist.risk.blocks import Blocks
from finalist.risk.table import LossTable

_COLUMNS_AT_ONCE = 32
_HALF = 2.0**27  # splits a float's 53 bits into two parts whose sums and products stay exact


def exact_risks(table: LossTable, columns: Integers) -> list[Fraction | float]:
    """The mean loss in each of `columns`: a fraction, or infinity."""
    sampling = table.sampling
    if table.measure.pass_fail and sampling.row_weights is None:  # counts suffer no rounding
        return [Fraction(int(count), table.rows) for count in table.sums[columns]]
    add: Callable[[Floats, Any], Fraction] = _sum_of_losses
    tags: Array | None = None
    if sampling.row_divisors is not None:
        add, tags = _sum_of_quotients, sampling.row_divisors
    elif sampling.weights is not None:
        add, tags = _sum_of_products, sampling.weights
    finite = np.isfinite(table.magnitudes[columns])
    sums = np.full(len(columns), math.inf, object)
    places = np.flatnonzero(finite)
    for start in range(0, len(places), _COLUMNS_AT_ONCE):
        some = places[start : start + _COLUMNS_AT_ONCE]
        sums[some] = table.summed(columns[some], partial(_sums, add), tags)
    if sampling.weights is not None:
        total = _sum(sampling.weights)
    else:
        total = Fraction(table.rows if sampling.row_divisors is None else sampling.units)
    return [value if value == math.inf else value / total for value in sums]


def _sums(add: Callable[[Floats, Any], Fraction], blocks: Blocks) -> Array:
    sums = np.full(len(blocks.columns), Fraction(0), object)
    for block in blocks:
        sums += [add(losses, block.tags) for losses in block.losses.T]
    return sums


def _sum_of_losses(losses: Floats, _: None) -> Fraction:
    return _sum(losses)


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
