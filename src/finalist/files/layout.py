"""What a user says about a file of results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from finalist.arrays import Array
from finalist.errors import InputError
from finalist.files.roles import ColumnChoice, find_all
from finalist.files.sheet import Sheet
from finalist.risk.sampling import Average
from finalist.risk.table import LossTable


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

    def outcomes(self, sheet: Sheet, choice: ColumnChoice) -> Array | None:
        if self.target is None:
            return None
        target = sheet.find(self.target)
        if target in find_all(sheet, choice.categorical):
            return sheet.text(target)
        return sheet.values(target, "If these are labels, use `categorical=`.")

    def table(self, y: Array | None, columns: Mapping[str, Array], **sampling: Any) -> LossTable:
        options = {"range": self.range, **sampling}
        if y is None:
            return (LossTable.from_scores if self.scores else LossTable)(columns, **options)
        return LossTable.from_predictions(
            y, columns, loss=self.loss, threshold=self.threshold, positive=self.positive, **options
        )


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
            "clusters": sheet.text,
            "time": lambda name: _times(sheet, name),
        }
        read = {role: readers[role](name) for role, name in self.roles(sheet, None).items()}
        return {**read, "max_weight": self.max_weight, "average": self.average}


def _times(sheet: Sheet, name: str) -> Array:
    cells, numbers, is_number = sheet.columns[name]
    if is_number.all():
        return numbers
    text = sheet.text(name) if sheet.is_words(name) else sheet.values(name, "")
    return cells.to_physical().to_numpy() if cells.dtype.is_temporal() else text
