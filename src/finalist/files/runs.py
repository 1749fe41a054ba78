"""From runs, each of one candidate on one example, to a table with a row for each example."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from finalist.arrays import Flags, Floats, Integers
from finalist.errors import CellError, listing, point_out
from finalist.files import limits
from finalist.files.layout import RowColumns, Scored
from finalist.files.missing import Gaps, Missing, worst_value
from finalist.files.sheet import Sheet
from finalist.risk.table import LossTable


class Examples(NamedTuple):
    """The lines of a sheet, grouped by the example that they are about."""

    lines: Sheet
    id: str | None
    of_line: Integers
    first_lines: Integers

    @classmethod
    def one_a_line(cls, sheet: Sheet) -> Self:
        return cls(sheet, None, np.arange(sheet.rows), np.arange(sheet.rows))

    @classmethod
    def by_id(cls, sheet: Sheet, id_name: str) -> Self:
        """In the order of their ids, so that the order of the lines changes nothing."""
        ids = sheet.keys(id_name)
        of_line = ids.cast(pl.Enum(ids.unique().sort())).to_physical().cast(pl.Int64).to_numpy()
        return cls(sheet, id_name, of_line, np.unique(of_line, return_index=True)[1])

    def check_agreement(self, names: Iterable[str], remedy: str) -> None:
        """These columns describe the example, so its lines must not differ in them."""
        first = self.first_lines[self.of_line]
        for name in names:
            keys, numbers = self.lines.keys(name), self.lines.columns[name].numbers
            differs = (keys != keys.gather(first)).to_numpy()
            # One file may hold in single precision what another holds in double.
            differs = differs & ~np.isclose(numbers, numbers[first], rtol=1e-7, atol=0)
            for line in np.flatnonzero(differs)[:1].tolist():
                other = int(first[line])
                problem = (
                    f"{keys[line][:80]!r} differs from {keys[other][:80]!r} "
                    f"({self.lines.where(other)}), though the {self.id!r} is the same."
                )
                raise CellError(line, name, problem, remedy)


@dataclass(frozen=True, eq=False)
class Runs:
    examples: Examples
    names: Sequence[str]
    scored: Scored
    """Lines × the candidates on each line: one in a long table, and all in a wide one."""
    candidate_of: Integers
    """Of the same shape, or one that broadcasts to it."""

    def table(
        self, rows: RowColumns, missing: Missing | None, costs: Floats | None = None
    ) -> LossTable:
        """Repeated runs of an example count once, by their mean. `costs` are of the runs."""
        sheet, shape = self.examples.lines, (len(self.examples.first_lines), len(self.names))
        limits.check_candidates(sheet.path, shape[1], shape[0])
        values, measure = self.scored.values, self.scored.measure
        cell_of = self.examples.of_line[:, None] * shape[1] + self.candidate_of
        lacks = np.ones(shape, bool)
        lacks.flat[cell_of] = False
        lacks.flat[cell_of[np.isnan(values)]] = True
        gaps = Gaps(
            np.max(lacks, axis=1), lacks.sum(axis=0), self.names, partial(self._describe, lacks)
        )
        kept = gaps.settle(missing, measure)

        worst, block = worst_value(measure), np.ix_(kept.examples, kept.candidates)
        means, counts = _means(np.where(np.isnan(values), worst, values), cell_of, shape)
        means[counts == 0] = worst
        caveats = [*self.scored.caveats, *kept.caveats]
        if repeated := int((counts[block] > 1).any(axis=1).sum()):
            point_out(f"{repeated:,} examples have repeated runs; each counts once, by its mean.")
            measure = replace(measure, pass_fail=False)

        names = list(compress(self.names, kept.candidates))
        roles = rows.roles(sheet, None)
        examples = sheet.only(roles.values()).take(self.examples.first_lines[kept.examples])
        with examples.locating(roles):
            sampling = rows.sampling(examples)
            table = LossTable(means[block], names, measure=measure, caveats=caveats, **sampling)
        if costs is None:
            return table
        known = ~np.isnan(costs)
        return table.ordered_by(_known_costs(_means(costs[known], cell_of[known], shape)[0][block]))

    def _describe(self, lacks: Flags, candidate: int) -> str:
        sheet, id_name, _, first_lines = self.examples
        own = np.broadcast_to(self.candidate_of == candidate, self.scored.values.shape)
        blank = np.flatnonzero((own & np.isnan(self.scored.values)).any(axis=1))
        if len(blank):
            place = f"the first empty or NA value is in {sheet.where(int(blank[0]))}"
            if own.shape[1] > 1 and np.isnan(self.scored.values[blank[0]]).all():
                place += ", which has no results at all and may be a footer to remove"
        else:
            line = int(own.any(axis=1).argmax())
            place = f"no such line in {sheet.path_of(line) if sheet.path_of else sheet.path}"
        if id_name is None:
            return place
        return (
            f"{listing(sheet.keys(id_name).gather(first_lines[lacks[:, candidate]]), 3)} ({place})"
        )


def _means(values: Floats, cell_of: Integers, shape: tuple[int, int]) -> tuple[Floats, Integers]:
    """And the counts. Summed in ascending order, so that the order of lines cannot break a tie."""
    values, cell_of = values.ravel(), cell_of.ravel()
    counts = np.bincount(cell_of, minlength=shape[0] * shape[1])
    order = np.argsort(values) if counts.max() > 2 else slice(None)
    with np.errstate(invalid="ignore"):
        means = np.bincount(cell_of[order], values[order], counts.size) / counts
    return np.clip(means, values.min(), values.max()).reshape(shape), counts.reshape(shape)


def _known_costs(costs: Floats) -> Floats:
    """A run that is missing is taken to cost the mean of its candidate's others."""
    known = ~np.isnan(costs)
    with np.errstate(invalid="ignore"):
        return np.where(known, costs, np.nansum(costs, axis=0) / known.sum(axis=0))
