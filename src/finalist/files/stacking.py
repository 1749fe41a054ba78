"""Several files as one long table."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from finalist.errors import InputError, listing, point_out
from finalist.files import limits
from finalist.files.layout import RowColumns, Values
from finalist.files.long import LongColumns, id_column
from finalist.files.reading import split_worksheet
from finalist.files.roles import ColumnChoice
from finalist.files.sheet import Column, Sheet
from finalist.files.wide import candidate_names

CANDIDATE = "(candidate)"
_POSITION = "(position)"
_VALUE = "(value)"
_ENDINGS = {".csv", ".tsv", ".txt", ".parquet", ".jsonl", ".ndjson", ".json", ".xlsx", ".npy"}
_BY_POSITION = "The files have no id, so their rows are taken to be the same examples in one order."


def names_of(paths: Sequence[Path]) -> list[str]:
    """By each one's own name; where those collide, by its folder; or else by its whole path."""
    namings = (
        [_stem(path) for path in paths],
        [Path(os.path.abspath(path)).parent.name for path in paths],  # noqa: PTH100 (keeps links)
        [path.as_posix() for path in paths],
    )
    return next(names for names in namings if len(set(names)) == len(paths))


def _stem(path: Path) -> str:
    if worksheet := split_worksheet(path)[1]:
        return worksheet
    path = path.resolve() if path.name in ("", "..") else path
    path = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return path.stem if path.suffix.lower() in _ENDINGS else path.name


def constant(text: str, rows: int) -> Column:
    cells = pl.repeat(text, rows, dtype=pl.String, eager=True)
    return Column(cells, np.full(rows, np.nan), np.zeros(rows, bool))


def stacked(sheets: Sequence[Sheet], needed: Iterable[str | None] = ()) -> Sheet:
    """The columns that all have, which must include those `needed`."""
    for name in filter(None, needed):
        for sheet in sheets:
            sheet.find(name)
    starts = np.cumsum([0, *(sheet.rows for sheet in sheets)])
    names = [name for name in sheets[0].columns if all(sheet.has(name) for sheet in sheets)]
    limits.check_cells(int(starts[-1]) * len(names))
    columns = {}
    for name in names:
        parts = [sheet.columns[sheet.find(name)] for sheet in sheets]
        if all(part.is_simple for part in parts):
            columns[name] = Column(
                pl.concat([part.cells.cast(pl.String).fill_null("") for part in parts]),
                np.concatenate([part.numbers for part in parts]),
                np.concatenate([part.is_number for part in parts]),
            )

    def source(row: int) -> int:
        return int(np.searchsorted(starts, row, side="right")) - 1

    return Sheet(
        sheets[0].path if len(sheets) == 1 else f"{sheets[0].path} and the rest",
        columns,
        int(starts[-1]),
        lambda row: sheets[source(row)].place_of(row - int(starts[source(row)])),
        path_of=lambda row: sheets[source(row)].path,
    )


def one_file_each(
    files: dict[str, Sheet],
    value: str | None,
    order_by: str | None,
    values: Values,
    rows: RowColumns,
    choice: ColumnChoice,
) -> tuple[Sheet, LongColumns, ColumnChoice]:
    """`files` maps each candidate to its own."""
    sheets = [s.with_columns({CANDIDATE: constant(name, s.rows)}) for name, s in files.items()]
    if value is None and all(sheet.has(name) for name, sheet in files.items()):
        value = _VALUE
        own = ({_VALUE: sheet.columns[sheet.find(name)]} for name, sheet in files.items())
        sheets = [sheet.with_columns(column) for sheet, column in zip(sheets, own, strict=True)]
    described = [values.target, rows.weights, rows.cluster, rows.time, order_by]
    lines = stacked(sheets, [value, choice.id, *described])
    roles = {CANDIDATE, *(lines.find(name) for name in described if name)}
    # Any further column might be an id under another name.
    bare = all(len(sheet.columns) == len(roles) for sheet in files.values())
    if bare and choice.id is None:
        lines, id_name = lines.with_columns({_POSITION: _positions(sheets)}), _POSITION
    else:
        id_name = id_column(lines, choice, CANDIDATE, rows.roles(lines, values.target))
    value = value or _value_column(lines, {*roles, id_name}, values, rows, choice)
    caveats = [_BY_POSITION] * (id_name == _POSITION)
    return lines, LongColumns(CANDIDATE, value, order_by, (), caveats), replace(choice, id=id_name)


def _positions(sheets: Sequence[Sheet]) -> Column:
    first = sheets[0]
    for sheet in sheets:
        if sheet.rows != first.rows:
            raise InputError(
                f"{first.path} has {first.rows:,} rows and {sheet.path} has {sheet.rows:,}, "
                "and there is no id to match them by.",
                "Add a column that names each example.",
            )
    point_out(_BY_POSITION)
    positions = pl.Series(np.tile(np.arange(1, first.rows + 1), len(sheets)))
    return Column.of(positions, positions.cast(pl.Float64))


def _value_column(
    lines: Sheet, taken: set[str], values: Values, rows: RowColumns, choice: ColumnChoice
) -> str:
    """The only column that a wide table would take for a candidate."""
    ignored = {part for entry in choice.ignore for part in entry.split(",") if lines.has(part)}
    others = ColumnChoice(None, [*taken, *ignored], (), choice.categorical)
    if not others.offered(lines):
        raise InputError(
            f"{lines.path} share no column of results.", "Give it the same name in every file."
        )
    names = candidate_names(
        lines, rows.roles(lines, values.target), others, values.text_labels(lines, others)
    )
    if len(names) > 1:
        raise InputError(
            f"Which column of {lines.path} holds the result? It could be {listing(names)}.",
            "Each file is one candidate. Give `value=`.",
        )
    return names[0]
