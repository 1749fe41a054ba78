"""What a race found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from finalist.risk.table import LossTable
from finalist.selection.assumptions import assumptions
from finalist.selection.racing.standings import Standings
from finalist.selection.result import Candidate, Selection
from finalist.selection.rule import rank

Ending = Literal["settled", "rows", "budget"]


@dataclass(frozen=True, kw_only=True)
class Race(Selection):
    """A Selection whose `rows` are those that the pick was evaluated on.

    A dropped candidate's estimate and interval come from its own rows. `corrected` is None.
    """

    evaluations: int
    """Candidates × rows used, those from a checkpoint included."""
    rows_evaluated: Mapping[str, int] = field(repr=False)
    ended_by: Ending
    """The pick was "settled", or else the "rows" or the "budget" ran out."""


@dataclass(frozen=True)
class Entries:
    """The list as given: each name's column among the distinct candidates, and those' means."""

    names: list[str]
    columns: list[int]
    means: list[float]
    evaluations: int

    def first_named(self, column: int) -> int:
        return self.columns.index(column)


def outcome(
    entries: Entries,
    table: LossTable,
    standings: Standings,
    tolerance: float,
    confidence: float,
    ending: Ending,
) -> Race:
    """`table` holds those still in, on their common rows."""
    measure, names, alive = table.measure, entries.names, standings.alive.tolist()
    ranking = rank(table, np.arange(len(alive)), tolerance)
    pick, best = alive[ranking.pick], alive[ranking.best]
    low, high = measure.loss_range
    level = (1 - confidence) / len(entries.means)

    def in_user_units(scaled: Any) -> Any:
        return (measure.sign * (low + (high - low) * scaled) + 0.0).tolist()

    lows, highs = standings.own.lower_bounds(level / 2), standings.own.upper_bounds(level / 2)
    intervals = [(min(ends), max(ends)) for ends in in_user_units(np.column_stack([lows, highs]))]
    contenders = set(standings.contenders().tolist())
    listed = list(zip(names, entries.columns, strict=True))
    return Race(
        pick=names[entries.first_named(pick)],
        index=entries.first_named(pick),
        estimate=entries.means[pick],
        corrected=None,
        bound=in_user_units(standings.own.upper_bounds(level)[pick]),
        regret=(high - low) * standings.regret(pick),
        contenders=tuple(name for name, column in listed if column in contenders),
        guarantee="finite-sample",
        assumptions=assumptions(table, "finite-sample", None),
        rows=table.rows,
        units=table.rows,
        candidates=tuple(Candidate(name, entries.means[j], intervals[j]) for name, j in listed),
        best=names[entries.first_named(best)],
        measure=measure.name,
        higher_is_better=measure.higher_is_better,
        pass_fail=measure.pass_fail,
        tolerance=tolerance,
        confidence=confidence,
        method="betting",
        evaluations=entries.evaluations,
        rows_evaluated={name: int(standings.seen[column]) for name, column in listed},
        ended_by=ending,
    )
