"""A grid of text as people lay it out, in a text file or a workbook."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from finalist.arrays import Flags, distinct_names, is_number
from finalist.errors import InputError, point_out
from finalist.files.cells import read_numbers
from finalist.files.sheet import Column, Sheet

GLANCE = 30
"""The header is among this many first rows that are not empty."""


def header_position(glance: Sequence[Sequence[str]]) -> int:
    """A title fills few of the cells. A pandas index leaves the header's first one empty."""
    if not glance:
        raise InputError("The file is empty.")
    first = min(next(n for n, cell in enumerate(row) if cell.strip()) for row in glance)
    filled = [sum(bool(cell.strip()) for cell in row[first + 1 :]) + 1 for row in glance]
    return next(position for position, n in enumerate(filled) if 2 * n > max(filled))


def sheet_of_grid(
    grid: pl.DataFrame, path: str, place_of: Callable[[int], str], *, titled: bool, examples: bool
) -> Sheet:
    """`grid` starts at the header, and `place_of` counts its rows."""
    header = [(name or "").strip() for name in grid.row(0)]
    # One long series, since a call for each of 20,000 columns would cost more than their cells.
    cells = pl.concat(grid.slice(1).get_columns(), rechunk=True)
    del grid  # each step holds only the one before it
    cells = cells.str.strip_chars()
    cells = cells.fill_null("")
    filled = (cells != "").to_numpy().reshape(len(header), -1)
    used = filled.any(axis=1) | np.array([bool(name) for name in header])
    kept = _rows_kept(np.asarray(filled.any(axis=0)), examples and used.sum() == 1)
    if not (used.all() and kept.all()):
        cells = cells.filter(np.outer(used, kept).ravel())
    header = [name for name, is_used in zip(header, used, strict=True) if is_used]
    _check_header(header, path)
    names = distinct_names(name or f"Unnamed: {index}" for index, name in enumerate(header))
    if titled:
        point_out(f"{path}: the header is taken to be {place_of(0)}.")

    positions = np.flatnonzero(kept) + 1
    whole, rows = Column.of(cells, read_numbers(cells)), len(positions)
    columns = {name: whole.span(index * rows, rows) for index, name in enumerate(names)}
    return Sheet(path, columns, rows, lambda row: place_of(int(positions[row])))


def _rows_kept(filled: Flags, lone_column: bool) -> Flags:
    """Between the values of a lone column, an empty row cannot be told from a missing value."""
    if not lone_column:
        return filled
    return np.logical_or.accumulate(filled[::-1])[::-1]


def _check_header(header: list[str], path: str) -> None:
    """Whole numbers that differ may well be names: checkpoints, or a pandas default."""
    if not all(is_number(name) for name in header):
        return
    if len(set(header)) < len(header):
        raise InputError("The first line holds numbers, not names.", "Add a header.")
    if not all(name.isdigit() for name in header) or len(header) == 1:
        point_out(f"{path}: the first line is all numbers, yet is taken as the header.")
