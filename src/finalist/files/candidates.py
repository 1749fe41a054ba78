"""From a file with a column for each candidate to a loss table."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from finalist.arrays import Array, refuse_first
from finalist.errors import listing, point_out
from finalist.files.reading import read_sheet
from finalist.files.roles import ColumnChoice, find_all
from finalist.files.sheet import Sheet
from finalist.risk.sampling import Average
from finalist.risk.table import LossTable

_NOT_A_CANDIDATE = "If the column is no candidate, use `ignore=`."
_AS_TEXT = "If these are labels, use `categorical=`."


@dataclass(frozen=True)
class Values:
    """What the candidates' columns hold: predictions of `target`, or else scores or losses."""

    target: str | None
    scores: bool
    loss: str | None
    threshold: float | None
    range: tuple[float, float] | None


@dataclass(frozen=True)
class RowColumns:
    """The columns that say how the rows were sampled."""

    weights: str | None
    max_weight: float | None
    cluster: str | None
    average: Average
    time: str | None


def read_table(
    path: str | os.PathLike[str], values: Values, rows: RowColumns, choice: ColumnChoice
) -> LossTable:
    sheet = read_sheet(path)
    given = {
        "y": values.target,
        "weights": rows.weights,
        "clusters": rows.cluster,
        "time": rows.time,
    }
    roles = {role: sheet.find(name) for role, name in given.items() if name is not None}
    with sheet.locating(roles):
        options = {"range": values.range, **_sampling(sheet, roles, rows)}
        if "y" in roles:
            y, columns = _predictions(sheet, roles, choice)
            table = LossTable.from_predictions(
                y, columns, loss=values.loss, threshold=values.threshold, **options
            )
        else:
            names = choice.apply(sheet, roles.values(), is_foreign_text=sheet.is_words)
            columns = {name: sheet.values(name, _NOT_A_CANDIDATE) for name in names}
            table = (LossTable.from_scores if values.scores else LossTable)(columns, **options)
    if rows.cluster is None and (
        repeating := choice.repeating_ids(sheet, [*columns, *roles.values()])
    ):
        point_out(
            f"{listing(repeating)} has repeated values, yet each row is taken as independent. "
            "If rows that share it are related, the bounds are too tight: use `clusters=`."
        )
    return table


def _sampling(sheet: Sheet, roles: dict[str, str], rows: RowColumns) -> dict[str, Any]:
    readers = {"weights": lambda name: sheet.values(name, ""), "clusters": sheet.text}
    read = {role: reader(roles[role]) for role, reader in readers.items() if role in roles}
    time = _times(sheet, roles["time"]) if "time" in roles else None
    return {**read, "time": time, "max_weight": rows.max_weight, "average": rows.average}


def _times(sheet: Sheet, name: str) -> Array:
    """Only ISO dates: 01/02/2024 could be in January or February."""
    cells, numbers, is_number = sheet.columns[name]
    if is_number.all():
        return numbers
    text = sheet.text(name)
    if cells.dtype.is_temporal():
        return cells.to_physical().to_numpy()
    iso = pl.Series(text).str.contains(r"^\d{4}-(\d\d(-\d\d([T ]\d\d:.*)?)?|Q\d|W\d\d)$")
    problem = "is neither a number nor an ISO date such as 2024-01-31."
    refuse_first(~iso.to_numpy() & ~is_number, text, name, problem)
    return text


def _predictions(
    sheet: Sheet, roles: dict[str, str], choice: ColumnChoice
) -> tuple[Array, dict[str, Array]]:
    target = roles["y"]
    as_text = target in find_all(sheet, choice.categorical)
    y = sheet.text(target) if as_text else sheet.values(target, _AS_TEXT)
    labels = set(y.tolist()) if y.dtype == object else set()

    def has_labels(name: str) -> bool:
        return bool(labels) and not labels.isdisjoint(sheet.cells(name))

    names = choice.apply(
        sheet, roles.values(), is_foreign_text=lambda n: sheet.is_words(n) and not has_labels(n)
    )
    columns = {
        name: sheet.text(name) if has_labels(name) else sheet.values(name, _NOT_A_CANDIDATE)
        for name in names
    }
    if copies := [name for name, column in columns.items() if np.array_equal(column, y)]:
        point_out(
            f"Identical to the target on every row: {listing(copies)}. "
            "If that is a copy and no prediction, use `ignore=`."
        )
    return y, columns
