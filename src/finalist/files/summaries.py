"""Closing rows of totals or means, which must not be counted as examples."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import polars as pl

from finalist.arrays import Floats
from finalist.files.sheet import Sheet

_SURE = re.compile(r"((grand|overall) )?(totals?|mean|average|avg|overall)( \(.*\))?:?", re.I)
_POSSIBLE = re.compile(r"sum|all|median|std|sd", re.I)  # SD may be South Dakota
_MOST_SUMMARIES = 4

_Statistic = Callable[[Floats], float]
_STATISTICS: list[_Statistic] = [
    np.sum,
    np.mean,
    lambda values: 100 * values.mean(),
    np.median,
    lambda values: values.std(ddof=min(len(values) - 1, 1)),
]


def closing_summaries(sheet: Sheet) -> int:
    """How many of the last rows sum up those above."""
    labels: list[str] = []
    while len(labels) < min(_MOST_SUMMARIES, sheet.rows - 1) and (
        label := _label(sheet, -1 - len(labels))
    ):
        labels.append(label)
    with np.errstate(invalid="ignore", over="ignore"):
        for count in range(len(labels), 0, -1):
            if all(_Row(sheet, -1 - n, count).is_summary(labels[n]) for n in range(count)):
                return count
        return int(sheet.rows > 5 and _Row(sheet, -1, 1).is_bare_summary())


def is_summary_word(word: str) -> bool:
    return bool(_SURE.fullmatch(word.strip()) or _POSSIBLE.fullmatch(word.strip()))


def _label(sheet: Sheet, row: int) -> str | None:
    """The row's first word if it is one such as "Total", unless it is a level of that column."""
    for cells, _, is_number in sheet.columns.values():
        if not is_number[row] and cells.dtype == pl.String and (word := cells[row]):
            return str(word) if is_summary_word(word) and (cells == word).sum() == 1 else None
    return None


class _Row:
    """A row beside those above the last `closing`. Most tests end at the first column or two."""

    def __init__(self, sheet: Sheet, row: int, closing: int) -> None:
        self._columns, self._row, self._closing = sheet.columns.values(), row, closing

    def is_summary(self, label: str) -> bool:
        """A task that is merely called "mean" has values like the others', and not their means."""
        has_numbers = any(True for _ in self._numbers())
        if _SURE.fullmatch(label) and not (has_numbers and self._seen_before()):
            return True
        return has_numbers and any(self._equals(each, 0.01, 0.005) for each in _STATISTICS)

    def is_bare_summary(self) -> bool:
        """A design's centre point is a row of means too, so means need a further sign."""
        sums, means = self._equals(np.sum, 1e-4, 1e-8), self._equals(np.mean, 1e-3, 0.005)
        not_zero = (value for value, _ in self._numbers() if abs(value) > 1e-6)
        if not (sums or means) or len(list(islice(not_zero, 2))) < 2 or self._seen_before():
            return False
        return (
            sums
            or any(column.cells[-1] == "" for column in self._columns if column.is_simple)
            or all(np.isin(above, (0, 1)).all() for _, above in self._numbers())
        )

    def _numbers(self) -> Iterator[tuple[float, Floats]]:
        """Each number of the row, and those above it."""
        for column in self._columns:
            if not np.isnan(value := column.numbers[self._row]):
                above = column.numbers[: -self._closing]
                if len(above := above[~np.isnan(above)]):
                    yield value, above

    def _seen_before(self) -> bool:
        return all((above == value).any() for value, above in self._numbers())

    def _equals(self, statistic: _Statistic, relative: float, absolute: float) -> bool:
        return all(
            np.isclose(value, statistic(above), relative, absolute)
            for value, above in self._numbers()
        )
