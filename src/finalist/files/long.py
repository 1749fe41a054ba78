"""From a file with a row for each candidate and example to a loss table."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from finalist.arrays import Array, Floats, Integers, as_finite, refuse_first
from finalist.errors import InputError, listing, point_out
from finalist.files.layout import RowColumns, Values
from finalist.files.roles import ColumnChoice, find_names
from finalist.files.sheet import Sheet
from finalist.risk.table import LossTable


@dataclass(frozen=True)
class LongColumns:
    model: str
    value: str
    order_by: str | None


class _Grid(NamedTuple):
    """Where each line of the file belongs in examples × candidates."""

    cell_of: Integers
    runs: Integers

    def means(self, values: Array) -> Floats:
        """Summed in ascending order, so that the order of the lines cannot break a tie."""
        order = np.argsort(values) if self.runs.max() > 1 else slice(None)
        sums = np.bincount(self.cell_of[order], values[order].astype(float), self.runs.size)
        return np.clip(sums.reshape(self.runs.shape) / self.runs, values.min(), values.max())


def long_table(
    sheet: Sheet, long: LongColumns, values: Values, rows: RowColumns, choice: ColumnChoice
) -> LossTable:
    """Rows are matched by id. Repeated runs of one example average their losses."""
    roles, value = rows.roles(sheet, values.target), sheet.find(long.value)
    id_name = _id_column(
        sheet, choice, {sheet.find(long.model), *roles.values()} - {roles.get("time")}
    )
    sheet, names, model_of = _candidates(sheet, sheet.find(long.model), choice)
    with sheet.locating(roles):
        ids, first_lines, example_of = np.unique(sheet.text(id_name).astype(str), True, True)
        grid = _grid(example_of, model_of, ids, names)
        for name in rows.roles(sheet, None).values():
            cells = sheet.text(name)
            problem = f"differs from another line with the same {id_name!r}."
            refuse_first(cells != cells[first_lines[example_of]], cells, name, problem)
        y = values.outcomes(sheet, choice)
        as_text = y is not None and y.dtype == object and not sheet.columns[value].is_number.all()
        lines = values.table(y, {value: sheet.text(value) if as_text else sheet.values(value, "")})
        cost = long.order_by and sheet.find(long.order_by)
        costs = grid.means(as_finite(sheet.values(cost, ""), cost)) if cost else None
    repeated = int((grid.runs > 1).any(axis=1).sum())
    if repeated:
        point_out(f"{repeated:,} examples have repeated runs; each counts once, by its mean.")
    measure = replace(lines.measure, pass_fail=lines.measure.pass_fail and not repeated)
    examples = sheet.take(first_lines)
    with examples.locating(roles):
        table = LossTable(
            grid.means(lines.values[:, 0]), names, measure=measure, **rows.sampling(examples)
        )
    return table if costs is None else table.ordered_by(costs)


def _id_column(sheet: Sheet, choice: ColumnChoice, taken: set[str]) -> str:
    if choice.id is not None:
        return sheet.find(choice.id)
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
        models = sheet.text(column).tolist()
    known, lacking = dict.fromkeys(models), f"{sheet.path} has no candidate"
    ignored = find_names(choice.ignore, {**known, **sheet.columns}, lacking)
    names = [
        name for name in find_names(choice.only, known, lacking) or known if name not in ignored
    ]
    if not names:
        raise InputError("Every candidate has been left out.")
    place = {name: position for position, name in enumerate(names)}
    model_of = np.array([place.get(model, -1) for model in models])
    return sheet.take(np.flatnonzero(model_of >= 0)), names, model_of[model_of >= 0]


def _grid(example_of: Integers, model_of: Integers, ids: Array, names: list[str]) -> _Grid:
    cell_of = example_of * len(names) + model_of
    filled, runs = np.unique(cell_of, return_counts=True)
    short = np.flatnonzero(np.bincount(filled % len(names), minlength=len(names)) < len(ids))
    if len(short):
        lacks = np.delete(ids, example_of[model_of == short[0]])
        others = f" So do {listing(names[j] for j in short[1:])}." if len(short) > 1 else ""
        raise InputError(
            f"{names[short[0]]!r} lacks {len(lacks):,} of {len(ids):,} examples: "
            f"{listing(lacks, 3)}.{others}",
            "Add those lines, or leave such candidates out with `ignore=`.",
        )
    return _Grid(cell_of, runs.reshape(len(ids), len(names)))
