"""Closing rows of totals or means, which must not be counted as examples."""

import re
from collections.abc import Callable

import numpy as np

from finalist.arrays import Floats
from finalist.files.sheet import Sheet

_SURE = re.compile(r"((grand|overall) )?(totals?|mean|average|avg|overall)( \(.*\))?:?", re.I)
_POSSIBLE = re.compile(r"sum|all|median|std|sd", re.I)  # SD may be South Dakota
_MOST_SUMMARIES = 4
_STATISTICS: list[Callable[[Floats], Floats]] = [
    lambda rows: rows.sum(axis=0),
    lambda rows: rows.mean(axis=0),
    lambda rows: 100 * rows.mean(axis=0),
    lambda rows: np.median(rows, axis=0),
    lambda rows: rows.std(axis=0, ddof=min(len(rows) - 1, 1)),
]


def closing_summaries(sheet: Sheet) -> int:
    """How many of the last rows sum up those above."""
    labels: list[str] = []
    while len(labels) < min(_MOST_SUMMARIES, sheet.rows - 1) and (
        label := _label(sheet, -1 - len(labels))
    ):
        labels.append(label)
    numbers = np.array([column.numbers for column in sheet.columns.values()]).T
    with np.errstate(invalid="ignore", over="ignore"):
        for count in range(len(labels), 0, -1):
            closing = zip(labels[:count], numbers[::-1], strict=False)
            if all(_is_summary(label, row, numbers[:-count]) for label, row in closing):
                return count
        return int(sheet.rows > 5 and _is_bare_summary(numbers[-1], numbers[:-1], sheet))


def _label(sheet: Sheet, row: int) -> str | None:
    """A word such as "Total" that opens the row, unless it is a level of that column."""
    cells = next(column.cells for column in sheet.columns.values() if column.cells[row] != "")
    wordy = _SURE.fullmatch(cells[row]) or _POSSIBLE.fullmatch(cells[row])
    return cells[row] if wordy and (cells == cells[row]).sum() == 1 else None


def _numeric(row: Floats, above: Floats) -> tuple[Floats, Floats]:
    """The columns that hold numbers throughout."""
    given = ~np.isnan(row) & ~np.isnan(above).any(axis=0)
    return row[given], above[:, given]


def _is_summary(label: str, row: Floats, above: Floats) -> bool:
    """A task that is merely called "mean" has values like the others', and none of their means."""
    row, above = _numeric(row, above)
    seen_before = len(row) > 0 and (above == row).any(axis=0).all()
    if _SURE.fullmatch(label) and not seen_before:
        return True
    return len(row) > 0 and any(np.allclose(row, each(above), 0.01, 0.005) for each in _STATISTICS)


def _is_bare_summary(row: Floats, above: Floats, sheet: Sheet) -> bool:
    """A design's centre point is a row of means too, so means need a further sign."""
    row, above = _numeric(row, above)
    if np.count_nonzero(np.abs(row) > 1e-6) < 2 or (above == row).any(axis=0).all():
        return False
    if np.allclose(row, above.sum(axis=0), 1e-4):
        return True
    gap = any(column.cells[-1] == "" for column in sheet.columns.values())
    return np.allclose(row, above.mean(axis=0), 1e-3, 0.005) and (
        gap or bool(np.isin(above, (0, 1)).all())
    )
