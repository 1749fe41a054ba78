"""What a user says about a file of results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from finalist.arrays import Array, Flags, Floats, as_numbers
from finalist.errors import InputError, listing
from finalist.files.roles import ColumnChoice, find_all
from finalist.files.sheet import Sheet
from finalist.risk.measure import Measure
from finalist.risk.predictions import prediction_losses
from finalist.risk.sampling import Average
from finalist.risk.table import LossTable


class Cells(NamedTuple):
    """The target and the candidates' columns, as they were read."""

    y: Array | None
    names: Sequence[str]
    columns: dict[str, Array]
    """A blank cell holds a stand-in from its column, and a column with none is absent."""
    blanks: dict[str, Flags]
    """For the columns that have any."""


@dataclass(frozen=True, eq=False)
class Scored:
    """Checked losses or scores: lines × candidates, with NaN for a missing one."""

    names: Sequence[str]
    values: Floats
    measure: Measure
    caveats: Sequence[str] = ()


@dataclass(frozen=True)
class Values:
    """What the candidates' cells hold: predictions of `target`, or scores, or losses."""

    target: str | None
    losses: bool
    scores: bool
    loss: str | None
    threshold: float | None
    positive: str | None
    range: tuple[float, float] | None

    def __post_init__(self) -> None:
        if (self.target is not None) + self.losses + self.scores != 1:
            raise InputError(
                "Say what the columns hold.", "Give one of `target=`, `losses=` or `scores=`."
            )
        if self.target is None and (self.loss, self.threshold, self.positive) != (None, None, None):
            raise InputError(
                "A loss, threshold or positive class applies to predictions.", "Give `target=`."
            )

    @property
    def measure(self) -> Measure:
        """Of scores or losses. That of predictions follows from their loss."""
        return Measure("score", higher_is_better=True) if self.scores else Measure()

    def outcomes(self, sheet: Sheet, choice: ColumnChoice) -> Array | None:
        if self.target is None:
            return None
        target = sheet.find(self.target)
        if target in find_all(sheet, choice.categorical):
            return sheet.labels(target)
        return sheet.values(target, "If these are labels, use `categorical=`.")

    def text_labels(self, sheet: Sheet, choice: ColumnChoice) -> set[str]:
        """The target's labels in lower case, if they are text."""
        if self.target is None:
            return set()
        target = sheet.find(self.target)
        is_text = target in find_all(sheet, choice.categorical) or sheet.is_words(target)
        return sheet.words(target) - {""} if is_text else set()

    def cells(
        self,
        sheet: Sheet,
        names: Sequence[str],
        choice: ColumnChoice,
        remedy: str,
        labels: set[str] | None = None,
    ) -> Cells:
        """`remedy` is offered for a column that has both numbers and text.

        Where the sheet is only a sample, `labels` are the `text_labels` of all rows.
        """
        y, labels = self.outcomes(sheet, choice), labels or self.text_labels(sheet, choice)
        blanks = {name: blank for name in names if (blank := sheet.missing(name, labels)).any()}
        given = [name for name in names if name not in blanks or not blanks[name].all()]
        if not given:
            raise InputError(f"{sheet.path} has no values in {listing(names)}.")
        sheet = _with_stand_ins(sheet, {name: blanks[name] for name in given if name in blanks})

        def read(name: str) -> Array:
            # Against a target of text, numbers that are none of its labels are probabilities.
            as_text = labels and (sheet.is_words(name) or labels & sheet.words(name))
            return sheet.labels(name) if as_text else sheet.values(name, remedy)

        return Cells(y, names, {name: read(name) for name in given}, blanks)

    def table(self, y: Array | None, columns: Mapping[str, Array], **sampling: Any) -> LossTable:
        columns, measure = self._measured(y, columns)
        return LossTable(columns, measure=measure, range=self.range, **sampling)

    def scored(self, cells: Cells) -> Scored:
        """As `table`, for cells that are not yet one row an example with none missing."""
        columns, measure = self._measured(cells.y, cells.columns)
        # The columns "model:class" have become one candidate.
        owners = {
            name: name if name in columns or name not in cells.columns else name.rpartition(":")[0]
            for name in cells.names
        }
        positions = {owner: n for n, owner in enumerate(dict.fromkeys(owners.values()))}
        values = np.full((len(next(iter(columns.values()))), len(positions)), np.nan)
        for name, column in columns.items():
            values[:, positions[name]] = as_numbers(column, name)
        for name, blank in cells.blanks.items():
            values[blank, positions[owners[name]]] = np.nan
        present = {name: _without_gaps(values[:, positions[name]]) for name in columns}
        checked = LossTable(present, measure=measure, range=self.range)
        return Scored(list(positions), values, checked.measure)

    def _measured(
        self, y: Array | None, columns: Mapping[str, Array]
    ) -> tuple[Mapping[str, Array], Measure]:
        if y is None:
            return columns, self.measure
        return prediction_losses(y, columns, self.loss, self.threshold, self.positive)


def _with_stand_ins(sheet: Sheet, blanks: dict[str, Flags]) -> Sheet:
    """Each blank takes its column's first value, so that whole columns can be read and scored."""
    lines = np.arange(sheet.rows)
    return sheet.with_columns(
        {
            name: sheet.columns[name].take(np.where(blank, blank.argmin(), lines))
            for name, blank in blanks.items()
        }
    )


def _without_gaps(values: Floats) -> Floats:
    gaps = np.isnan(values)
    return np.where(gaps, values[gaps.argmin()], values)


@dataclass(frozen=True)
class RowColumns:
    """The columns that say how the rows were sampled."""

    weights: str | None
    max_weight: float | None
    cluster: str | None
    average: Average
    time: str | None

    def roles(self, sheet: Sheet, target: str | None) -> dict[str, str]:
        """From the library's parameters to the columns that fill them."""
        given = {"y": target, "weights": self.weights, "clusters": self.cluster, "time": self.time}
        return {role: sheet.find(name) for role, name in given.items() if name is not None}

    def sampling(self, sheet: Sheet) -> dict[str, Any]:
        """LossTable's arguments."""
        readers: dict[str, Callable[[str], Array]] = {
            "weights": lambda name: sheet.values(name, ""),
            "clusters": lambda name: _clusters(sheet, name),
            "time": lambda name: _times(sheet, name),
        }
        read = {role: readers[role](name) for role, name in self.roles(sheet, None).items()}
        return {**read, "max_weight": self.max_weight, "average": self.average}


def _clusters(sheet: Sheet, name: str) -> Array:
    sheet.proofread(name)
    return sheet.keys(name).rank("dense").to_numpy()


def _times(sheet: Sheet, name: str) -> Array:
    cells, numbers, is_number = sheet.columns[name]
    if is_number.all():
        return numbers
    text = sheet.text(name) if sheet.is_words(name) else sheet.values(name, "")
    return cells.to_physical().to_numpy() if cells.dtype.is_temporal() else text
