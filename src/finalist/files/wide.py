"""From a file with a column for each candidate to a loss table."""

import numpy as np

from finalist.errors import listing, point_out
from finalist.files.layout import RowColumns, Values
from finalist.files.roles import ColumnChoice
from finalist.files.sheet import Sheet
from finalist.risk.table import LossTable

_NOT_A_CANDIDATE = "If the column is no candidate, use `ignore=`."


def wide_table(sheet: Sheet, values: Values, rows: RowColumns, choice: ColumnChoice) -> LossTable:
    roles = rows.roles(sheet, values.target)
    with sheet.locating(roles):
        y = values.outcomes(sheet, choice)
        labels = (
            {label.casefold() for label in y.tolist()}
            if y is not None and y.dtype == object
            else set()
        )

        def has_labels(name: str) -> bool:
            return bool(labels) and not labels.isdisjoint(map(str.casefold, sheet.cells(name)))

        names = choice.apply(
            sheet, roles.values(), is_foreign_text=lambda n: sheet.is_words(n) and not has_labels(n)
        )
        columns = {
            name: sheet.text(name) if has_labels(name) else sheet.values(name, _NOT_A_CANDIDATE)
            for name in names
        }
        table = values.table(y, columns, **rows.sampling(sheet))
    if y is not None and (copies := [n for n in names if np.array_equal(columns[n], y)]):
        point_out(
            f"Identical to the target on every row: {listing(copies)}. "
            "If that is a copy and no prediction, use `ignore=`."
        )
    repeating = choice.repeating_ids(sheet, [*names, *roles.values()])
    if repeating and rows.cluster is None:
        point_out(
            f"Values repeat in {listing(repeating)}, yet each row is taken as independent. "
            "If rows that share one are related, the bounds are too tight: use `clusters=`. "
            "For a row for each candidate and example, use `model=` and `value=`."
        )
    return table
