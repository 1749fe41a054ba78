"""From a line for each candidate and example to a loss table. Lines are matched by id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from finalist.arrays import Flags, Floats, Integers, as_finite
from finalist.errors import InputError, among, listing
from finalist.files import limits
from finalist.files.averages import needs_examples
from finalist.files.layout import RowColumns, Values
from finalist.files.missing import Missing
from finalist.files.roles import ColumnChoice, find_names
from finalist.files.runs import Examples, Runs
from finalist.files.sheet import Sheet
from finalist.risk.table import LossTable


@dataclass(frozen=True)
class LongColumns:
    model: str
    value: str
    order_by: str | None
    fixed: Sequence[str] = ()
    """Further columns that must be the same on every line of an example."""
    caveats: Sequence[str] = ()


def long_table(
    sheet: Sheet,
    long: LongColumns,
    values: Values,
    rows: RowColumns,
    choice: ColumnChoice,
    missing: Missing | None = None,
) -> LossTable:
    roles = rows.roles(sheet, values.target)
    model, value = sheet.find(long.model), sheet.find(long.value)
    sheet, names, model_of = _candidates(sheet, model, choice)
    if sheet.rows == len(names) and values.target is None:
        raise needs_examples(sheet, "it has one line for each candidate")
    id_name = id_column(sheet, choice, model, roles)
    with sheet.locating(roles):
        examples = Examples.by_id(sheet, id_name)
        remedy = "Check that the lines are about the same examples, and that `id=` names them."
        examples.check_agreement([*roles.values(), *long.fixed], remedy)
        scored = values.scored(values.cells(sheet, [value], choice, ""))
        blank = np.isnan(scored.values[:, 0])
        costs = _costs(sheet, sheet.find(long.order_by), blank) if long.order_by else None
    runs = Runs(examples, names, replace(scored, caveats=long.caveats), model_of[:, None])
    return runs.table(rows, missing, costs)


def id_column(sheet: Sheet, choice: ColumnChoice, model: str, roles: dict[str, str]) -> str:
    """The declared one, or else the only one that varies and has no role but that of time."""
    if choice.id is not None:
        return sheet.find(choice.id)
    taken = {model, *roles.values()} - {roles.get("time")}
    varied = [
        n for n in choice.ids(sheet) if n not in taken and sheet.columns[n].cells.n_unique() > 1
    ]
    if len(varied) != 1:
        found = f" It could be {listing(varied)}." if varied else ""
        raise InputError(f"Which column of {sheet.path} names the example?{found}", "Give `id=`.")
    return varied[0]


def _candidates(
    sheet: Sheet, column: str, choice: ColumnChoice
) -> tuple[Sheet, list[str], Integers]:
    """The lines of the candidates in use, their names, and each line's position among those."""
    with sheet.locating():
        sheet.proofread(column)
        models = sheet.filled(column)
    known = dict.fromkeys(models.unique(maintain_order=True))
    lacking = f"{sheet.path} has no candidate"
    ignored = set(find_names(choice.ignore, {**known, **sheet.columns}, lacking))
    names = [
        name for name in find_names(choice.only, known, lacking) or known if name not in ignored
    ]
    if not names:
        raise InputError("Every candidate has been left out.")
    limits.check_candidates(sheet.path, len(names), 1)
    positions = models.replace_strict(names, range(len(names)), default=-1, return_dtype=pl.Int64)
    model_of = positions.to_numpy()
    if len(names) == len(known):
        return sheet, names, model_of
    return sheet.take(np.flatnonzero(model_of >= 0)), names, model_of[model_of >= 0]


def _costs(sheet: Sheet, name: str, blank: Flags) -> Floats:
    """A run with no value need have no cost."""
    costs = np.full((sheet.rows, 1), np.nan)
    lines = np.flatnonzero(~(blank & sheet.missing(name)))
    with among(lines):
        costs[lines, 0] = as_finite(sheet.only([name]).take(lines).values(name, ""), name)
    return costs
