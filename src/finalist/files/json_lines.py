"""JSON Lines, or one JSON array of objects: each object is a row.

Polars' reader is not used, for it refuses the NaN that Python writes, wants nested values of one
type, and cannot name the line at fault.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from finalist.errors import InputError
from finalist.files import limits
from finalist.files.frames import sheet_of_frame
from finalist.files.sheet import Sheet

# Numbers stay as they were written, so that a long id keeps every digit.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_ONE_A_LINE = 'Give each row as one object on a line of its own: {"id": 1, "score": 0.5}.'


def is_json(text: str) -> bool:
    """A comment above it is allowed for, so that the error speaks of JSON."""
    return re.match(r'\s*((//|#).*\n\s*)*\[?\s*\{\s*"', text) is not None


def sheet_of_json(text: str, path: str) -> Sheet:
    is_array = re.match(r"\s*\[", text) is not None
    unit = "object" if is_array else "line"
    columns: dict[str, list[str]] = {}
    places: list[int] = []
    for place, record in enumerate(_decoded(text, 1), 1) if is_array else _lines(text):
        if type(record) is not dict:
            raise InputError(f"{unit.title()} {place} is not a JSON object.", _ONE_A_LINE)
        row = len(places)
        limits.check_shape(row, len(columns))
        for name, value in record.items():
            cells = columns.setdefault(name, [])
            if len(cells) < row:
                cells += [""] * (row - len(cells))
            cells.append(value if type(value) is str else _as_text(value))
        places.append(place)
    limits.check_shape(len(places), len(columns))
    series = [_series(name, cells, len(places)) for name, cells in columns.items()]
    return sheet_of_frame(pl.DataFrame(series), path, lambda row: f"{unit} {places[row]}")


def _lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(re.finditer(r"(?m)^.*", text), 1):
        if line[0].strip():
            yield number, _decoded(line[0], number)


def _decoded(text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        place = f"Line {first_line + error.lineno - 1}, character {error.colno}"
        raise InputError(f"{place} is not valid JSON: {error.msg}.", _ONE_A_LINE) from None
    except RecursionError:
        raise InputError(f"The JSON from line {first_line} is nested too deeply.") from None


def _as_text(value: Any) -> str:
    return "" if value is None else json.dumps(value)


def _series(name: str, cells: list[str], rows: int) -> pl.Series:
    """A model's answer may be cut in the middle of an emoji, which is valid JSON but not text."""
    try:
        series = pl.Series(name, cells, pl.String)
    except UnicodeEncodeError:
        name, *cells = (each.encode(errors="backslashreplace").decode() for each in (name, *cells))
        series = pl.Series(name, cells, pl.String)
    return series.extend_constant("", rows - len(cells))
