"""The loss table that a command's options describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from finalist.errors import InputError

if TYPE_CHECKING:
    from finalist.risk.table import LossTable


def read_results(file: Path, given: dict[str, Any]) -> "LossTable":
    """`given` has the options by their parameters' names, which `select` and `plan` share."""
    from finalist.files.layout import RowColumns, Values
    from finalist.files.long import LongColumns, long_table
    from finalist.files.reading import read_sheet
    from finalist.files.roles import ColumnChoice
    from finalist.files.wide import wide_table

    def some(names: str) -> list[Any]:
        return [given[name] for name in names.split()]

    values = Values(*some("target losses scores loss threshold positive value_range"))
    rows = RowColumns(*some("weights max_weight cluster average time"))
    choice = ColumnChoice(
        given["id_column"], *(each or () for each in some("ignore only categorical"))
    )
    model, value, order_by = given["model"], given["value"], given.get("order_by")
    if (model is None) != (value is None):
        raise InputError("A long table needs both columns.", "Give `model=` and `value=`.")
    if model is not None:
        return long_table(
            read_sheet(file), LongColumns(model, value, order_by), values, rows, choice
        )
    if order_by is not None:
        raise InputError(
            "Only a long table has a column of costs.", "Give `model=` and `value=`, or `costs=`."
        )
    return wide_table(read_sheet(file), values, rows, choice)
