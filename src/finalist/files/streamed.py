"""From a large Parquet file with a column for each candidate to a table that streams it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from finalist.arrays import Array, Flags, Integers
from finalist.errors import CellError, InputError, among
from finalist.files import limits
from finalist.files.averages import refuse_averages
from finalist.files.decoding import Decoding
from finalist.files.frames import row_number
from finalist.files.layout import RowColumns, Values
from finalist.files.missing import Gaps, Missing, worst_value
from finalist.files.parquet import StreamedFile
from finalist.files.roles import ColumnChoice
from finalist.files.sheet import Sheet
from finalist.files.wide import (
    NOT_A_CANDIDATE,
    candidate_names,
    id_of_runs,
    point_out_copies,
    point_out_ids,
)
from finalist.risk.measure import Measure
from finalist.risk.predictions import Scoring
from finalist.risk.source import Reader, Source, with_spans
from finalist.risk.table import LossTable
from finalist.risk.target import Target

_MOST_CLASSES = 100_000


@dataclass(frozen=True, eq=False)
class StreamedResults:
    """What the first rows show is settled from them, and is then checked on all."""

    file: StreamedFile
    values: Values
    rows: RowColumns
    choice: ColumnChoice

    def has_repeated_runs(self) -> bool:
        """Those are averaged in memory, so such a file must fit there."""
        name = id_of_runs(self.file.sample, self._roles, self.choice)
        if not name or not self.file.repeats(name, surely=True):
            return False
        if self.file.rows * len(self.file.columns) > limits.MOST_CELLS:
            raise InputError(
                f"{self.file.name}: {name!r} repeats, and the file is too large to join its runs.",
                f"To count each example once, give `clusters=` {name} and `average=` clusters.",
            )
        return True

    def table(self, missing: Missing | None) -> LossTable:
        sample = self.file.sample
        with sample.locating(self._roles):
            refuse_averages(sample, self._roles, self.choice)
            table = self._without_gaps(missing)
        if self.rows.cluster is None:
            declared = id_of_runs(sample, self._roles, self.choice)  # known not to repeat
            used = {*self._names, *self._roles.values(), declared}
            point_out_ids(self.choice.repeating_ids(sample, used, self.file.repeats))
        return table

    @cached_property
    def _roles(self) -> dict[str, str]:
        return self.rows.roles(self.file.sample, self.values.target)

    @cached_property
    def _target(self) -> Target | None:
        """The sample's outcomes, with the classes of all rows: a sorted file starts with one."""
        if (y := self.values.outcomes(self.file.sample, self.choice)) is None:
            return None
        name = self._roles["y"]
        decoding = Decoding([name], [name] * (y.dtype == object))
        found = self.file.source(decoding.blocks, [name]).total(lambda _: _classes)
        whole = Target.checked(np.unique(np.concatenate(found)), self.values.positive)
        return whole.like(Target.checked(y).values)

    @cached_property
    def _labels(self) -> set[str]:
        target = self._target
        return {label.lower() for label in target.classes} if target and target.is_text else set()

    @cached_property
    def _names(self) -> list[str]:
        return candidate_names(self.file.sample, self._roles, self.choice, self._labels)

    @cached_property
    def _columns(self) -> dict[str, Array]:
        """The sample's. One that is blank throughout it is taken to be like the others."""
        sample, labels = self.file.sample, self._labels
        cells = self.values.cells(sample, self._names, self.choice, NOT_A_CANDIDATE, labels)
        point_out_copies(cells.columns, cells.y, f"each of the first {sample.rows:,} rows")
        other = next(iter(cells.columns.values()))
        return {name: cells.columns.get(name, other) for name in self._names}

    @cached_property
    def _scoring(self) -> Scoring | None:
        values, target = self.values, self._target
        return (
            Scoring.learn(target, self._columns, values.loss, values.threshold) if target else None
        )

    @cached_property
    def _decoding(self) -> Decoding:
        text = {name for name, column in self._columns.items() if column.dtype == object}
        y = [self._roles["y"]] if self._target else []
        types = {self.file.sample.columns[name].cells.dtype for name in self._names}
        stay_narrow = not self._scoring or self._scoring.loss.reads == "labels"
        narrow = types <= {pl.Boolean, pl.Int8, pl.UInt8} and stay_narrow and not self._labels
        text.update(y if self._labels else ())
        return Decoding(
            [*self._names, *y],
            text,
            self._labels,
            stretch=8 if narrow else 1 if pl.Float64 in types else 2,
        )

    def _without_gaps(self, missing: Missing | None) -> LossTable:
        """Looking for gaps takes a pass, which a file that has none is spared."""
        scoring = self._scoring
        source = self.file.source(self._decoding.blocks, self._decoding.names)
        try:
            return self._table(source)
        except CellError:
            owned = scoring.columns_of() if scoring else {name: [name] for name in self._names}
            gaps = self._gaps(owned)
            if not gaps.counts.any():
                raise
        gappy = {name for short in compress(owned.values(), gaps.counts) for name in short}
        source = self.file.source(replace(self._decoding, gappy=gappy).blocks, source.names)
        measure = self._measure.within(self.values.range)
        if missing == "worst" and measure.range is None:  # a fail, if all else is pass or fail
            measure = self._table(source, worst=float(not measure.higher_is_better)).measure
        examples, candidates, caveats = gaps.settle(missing, measure)
        names = list(compress(owned, candidates))
        return self._table(source, worst_value(measure), examples, names=names, caveats=caveats)

    @property
    def _measure(self) -> Measure:
        return self._scoring.loss.measure if self._scoring else self.values.measure

    def _table(
        self, source: Source, worst: float | None = None, kept: Flags | None = None, **options: Any
    ) -> LossTable:
        if self._scoring and self._target:
            source = self._scoring.of_source(source, self._target, self._roles["y"])
        if worst is not None:
            kept = np.ones(self.file.rows, bool) if kept is None else kept
            settled = partial(
                _settled, worst, Sheet(self.file.name, {}, 0, row_number), self._roles
            )
            source = source.converted(
                lambda span: partial(partial, settled, kept[span]), source.names, kept
            )
        sheet = self.file.whole(self.rows.roles(self.file.sample, None).values())
        rows: Any = range(self.file.rows)
        if kept is not None and not kept.all():
            sheet = sheet.take(rows := np.flatnonzero(kept))
        with among(rows):
            options |= self.rows.sampling(sheet)
            return LossTable(source, measure=self._measure, range=self.values.range, **options)

    def _gaps(self, owned: dict[str, list[str]]) -> Gaps:
        place = {name: position for position, name in enumerate(self._names)}
        columns = [[place[name] for name in names] for names in owned.values()]
        source = self.file.source(self._decoding.blanks, self._names)
        incomplete, counts, firsts = source.total(
            lambda span: partial(_gaps_in, columns, span.start)
        )

        def describe(candidate: int) -> str:
            row = min(first[candidate] for first in firsts if candidate in first)
            return f"the first empty or NA value is in {self.file.sample.where(row)}"

        return Gaps(np.concatenate(incomplete), counts, list(owned), describe)


def _classes(read: Reader) -> list[Array]:
    """Or enough different values to show that the target is a quantity."""
    found = None
    for (y,) in read(np.zeros(1, int)):
        found = np.unique(y if found is None else np.append(found, np.unique(y)))
        if len(found) > _MOST_CLASSES and y.dtype.kind in "iuf":
            break
    return [] if found is None else [found]


def _gaps_in(
    owned: Sequence[list[int]], start: int, read: Reader
) -> tuple[list[Flags], Integers, list[dict[int, int]]]:
    """Whether each row has a gap; and each candidate's number of gaps, and its first."""
    incomplete, counts = [], np.zeros(len(owned), int)
    firsts: dict[int, int] = {}
    for block in read(np.arange(sum(map(len, owned)))):
        lacks = np.array([np.any([block[column] for column in own], axis=0) for own in owned])
        for candidate in np.flatnonzero(lacks.any(axis=1)).tolist():
            firsts.setdefault(candidate, start + int(lacks[candidate].argmax()))
        incomplete.append(lacks.max(axis=0))
        counts += lacks.sum(axis=1)
        start += lacks.shape[1]
    return incomplete, counts, [firsts]


def _settled(
    worst: float, sheet: Sheet, roles: dict[str, str], kept: Flags, read: Reader, columns: Integers
) -> Iterator[list[Array]]:
    with sheet.locating(roles):  # while rows still have their positions in the file
        for span, block in with_spans(read(columns)):
            yield [np.ma.filled(column.astype(float), worst)[kept[span]] for column in block]
