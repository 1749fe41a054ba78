"""Finite-sample guarantees for losses in a known range, by betting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from finalist.arrays import Floats
from finalist.bounds.betting import Histograms, Powers, Tally
from finalist.risk.pooling import Units
from finalist.risk.units import summed_over_units
from finalist.selection.evidence import Evidence, Question

_MOST_COUNTED = 200_000  # units; past that, sums of powers are nearly as tight, and far quicker


@dataclass(frozen=True)
class _Game:
    """How losses become values from 0 to 1, and weights become stakes."""

    low: float
    width: float
    largest_weight: float
    leaders: list[int]
    columns: int

    def stakes(self, block: Units) -> Floats | None:
        return None if block.weights is None else block.weights / self.largest_weight


def betting_evidence(question: Question) -> Evidence:
    """Bet on each candidate's losses, and on their differences from each leader's."""
    low, high = question.table.measure.loss_range
    width, largest = high - low, question.table.sampling.largest_unit_weight
    assert largest is not None
    game = _Game(low, width, largest, question.leaders, len(question.columns))
    own, *paired = _tallies(question, game)
    level = question.pair_level
    return Evidence(
        method="betting",
        bound=low + width * float(own.upper_bounds(question.bound_level)[question.pick]),
        excess=width * (2 * paired[0].upper_bounds(level) - 1),
        beaten=np.any([tally.surely_below(0.5, level) for tally in paired], axis=0),
        lows=low + width * own.lower_bounds(question.interval_level),
        highs=low + width * own.upper_bounds(question.interval_level),
    )


def _tallies(question: Question, game: _Game) -> Sequence[Tally]:
    """Of each candidate's values x; and for each leader's, y, of (1 + y − x)/2."""
    table, columns = question.table, question.columns
    weights = table.sampling.unit_weights
    # Rows of weight zero count: the number that have weight is not fixed beforehand.
    units = table.rows if weights is None else len(weights)
    if units > _MOST_COUNTED:
        products = summed_over_units(table, columns, partial(_products, game))
        return _powers(products, game.leaders, units)
    stakes = None if weights is None else weights[weights > 0] / game.largest_weight
    grid = Histograms.empty(1, units, stakes)
    return summed_over_units(table, columns, partial(_histograms, game, grid))


def _histograms(game: _Game, grid: Histograms, blocks: Iterator[Units]) -> tuple[Histograms, ...]:
    shape = game.columns, *grid.counts.shape[1:]
    own, *paired = (replace(grid, counts=np.zeros(shape)) for _ in range(1 + len(game.leaders)))
    for block in blocks:
        values = np.clip((block.losses - game.low) / game.width, 0, 1, order="F")  # by column
        stakes = game.stakes(block)
        own.add(values, stakes)
        values /= 2
        for leader, histograms in zip(game.leaders, paired, strict=True):
            histograms.add((values[:, [leader]] + 0.5) - values, stakes)
    return own, *paired


def _products(game: _Game, blocks: Iterator[Units]) -> Floats:
    """For each column's x: Σs, Σs², Σs²x², Σsx, Σs²x, and Σs²xy for each leader's y."""
    sums = np.zeros((5 + len(game.leaders), game.columns))
    for block in blocks:
        values, stakes = block.losses, game.stakes(block)
        values = values - game.low if game.low else values
        values = values / game.width if game.width != 1 else values
        if stakes is None:
            stakes = np.ones(len(values))
        else:
            values = values * stakes[:, None]
        sums[:2] += [[stakes.sum()], [stakes @ stakes]]
        sums[2] += np.einsum("ij,ij->j", values, values)
        sums[3:] += np.vstack([np.ones(len(values)), stakes, values[:, game.leaders].T]) @ values
    return sums


def _powers(products: Floats, leaders: list[int], units: int) -> list[Powers]:
    count, zeroth, second, total, first, *crossed = products
    tallies = [Powers(np.array([count, total]), np.array([zeroth, first, second]), units)]
    for leader, cross in zip(leaders, crossed, strict=True):
        apart, squares = first[leader] - first, second[leader] - 2 * cross + second
        staked = [count, (count + total[leader] - total) / 2]
        squared = [zeroth, (zeroth + apart) / 2, (zeroth + 2 * apart + squares) / 4]
        tallies.append(Powers(np.array(staked), np.array(squared), units))
    return tallies
