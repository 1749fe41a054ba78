"""The most that is read into memory. Each limit is checked before the memory is asked for."""

from finalist.errors import InputError

MOST_BYTES = 2 * 10**9
"""Of one file, once unpacked."""
MOST_COLUMNS = 200_000
MOST_CANDIDATES = 100_000
MOST_CELLS = 200_000_000
MOST_WORKBOOK_CELLS = 50_000_000
"""Empty cells inside a sheet's used range take memory too."""

_STREAM = (
    "A Parquet file with a column for each candidate or feature is streamed by select and fit, "
    "at any number of rows, if it is given by name and not gzipped."
)


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"Unpacked, it is over the limit of {MOST_BYTES / 1e9:g} GB for a file in memory.",
            _STREAM,
        )


def check_cells(cells: int, most: int | None = None) -> None:
    if cells > (most := most or MOST_CELLS):
        raise InputError(
            f"It spans about {cells:,} cells; the limit for a table in memory is {most:,}.", _STREAM
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"It has {columns:,} columns; the limit is {MOST_COLUMNS:,}.",
            "If each example is a column, turn the table on its side.",
        )
    check_cells(rows * columns)


def check_candidates(path: str, candidates: int, examples: int) -> None:
    if candidates > MOST_CANDIDATES:
        raise InputError(
            f"{path}: there are {candidates:,} candidates; the limit is {MOST_CANDIDATES:,}.",
            "Check that these are not the examples, or choose some with `columns=`.",
        )
    if candidates * examples > MOST_CELLS:
        raise InputError(
            f"{path}: {examples:,} examples × {candidates:,} candidates is over the limit of "
            f"{MOST_CELLS:,} cells.",
            "Check that `id=` names the example, and not the line.",
        )
