"""From a file with a column for each candidate to a loss table."""

from itertools import chain

import numpy as np

from finalist.arrays import Array
from finalist.errors import InputError, listing, point_out
from finalist.files import limits
from finalist.files.averages import model_column, refuse_averages
from finalist.files.layout import RowColumns, Values
from finalist.files.missing import Missing
from finalist.files.roles import ColumnChoice
from finalist.files.runs import Examples, Runs
from finalist.files.sheet import Sheet
from finalist.risk.table import LossTable

NOT_A_CANDIDATE = "If the column is no candidate, use `ignore=`."
_LONG = "For a row for each candidate and example, use `model=` and `value=`."


def wide_table(
    sheet: Sheet,
    values: Values,
    rows: RowColumns,
    choice: ColumnChoice,
    missing: Missing | None = None,
) -> LossTable:
    roles = rows.roles(sheet, values.target)
    with sheet.locating(roles):
        refuse_averages(sheet, roles, choice)
        names = candidate_names(sheet, roles, choice, values.text_labels(sheet, choice))
        repeated = _repeated_runs(sheet, roles, choice)
        cells = values.cells(sheet, names, choice, NOT_A_CANDIDATE)
        if repeated or cells.blanks:
            scored = values.scored(cells)
            examples = repeated or Examples.one_a_line(sheet)
            runs = Runs(examples, scored.names, scored, np.arange(len(scored.names)))
            table = runs.table(rows, missing)
        else:
            table = values.table(cells.y, cells.columns, **rows.sampling(sheet))
    point_out_copies(cells.columns, cells.y, "every row")
    used = [*names, *roles.values(), repeated.id if repeated else None]
    if rows.cluster is None:
        point_out_ids(choice.repeating_ids(sheet, used))
    return table


def point_out_ids(repeating: list[str]) -> None:
    if repeating:
        point_out(
            f"Values repeat in {listing(repeating)}, yet each row is taken as independent. "
            "If rows that share one are related, the bounds are too tight: use `clusters=`, or "
            f"`id=` for repeated runs of one example. {_LONG}"
        )


def candidate_names(
    sheet: Sheet, roles: dict[str, str], choice: ColumnChoice, labels: set[str]
) -> list[str]:
    """The columns to score. Those left out unasked are listed in a warning."""

    def is_foreign_text(name: str) -> bool:
        comparable, foreign = labels and sheet.columns[name].is_simple, False
        for block in chain([sheet], sheet.blocks_of(name) if sheet.blocks_of else ()):
            if block.is_words(name) and not (comparable and labels & block.words(name)):
                foreign = True
            elif (
                block.columns[name].cells.null_count() < block.rows
                and not block.missing(name, labels).all()
            ):
                return False
        return foreign

    names = choice.apply(sheet, roles.values(), is_foreign_text=is_foreign_text)
    limits.check_candidates(sheet.path, len(names), 1)
    return names


def id_of_runs(sheet: Sheet, roles: dict[str, str], choice: ColumnChoice) -> str | None:
    """The declared id, unless as a cluster or over time its rows are one unit already."""
    name = choice.id and sheet.find(choice.id)
    return None if name == roles.get("clusters") or "time" in roles else name


def _repeated_runs(sheet: Sheet, roles: dict[str, str], choice: ColumnChoice) -> Examples | None:
    """None unless the declared id repeats."""
    if not (id_name := id_of_runs(sheet, roles, choice)):
        return None
    examples = Examples.by_id(sheet, id_name)
    if len(examples.first_lines) == sheet.rows:
        return None
    model = model_column(sheet, choice.offered(sheet, roles.values()))
    if model and sheet.columns[model].cells.n_unique() > 1:
        raise InputError(
            f"{sheet.path} looks like a long table: {id_name!r} repeats, and {model!r} varies.",
            f"{_LONG} If the rows are repeated runs, give {model!r} to `ignore=`.",
        )
    remedy = "Rows with one `id=` are runs of one example. For related examples, use `clusters=`."
    examples.check_agreement(roles.values(), remedy)
    return examples


def point_out_copies(columns: dict[str, Array], y: Array | None, where: str) -> None:
    if y is not None and (copies := [n for n, c in columns.items() if np.array_equal(c, y)]):
        point_out(
            f"Identical to the target on {where}: {listing(copies)}. "
            "If that is a copy and no prediction, use `ignore=`."
        )
