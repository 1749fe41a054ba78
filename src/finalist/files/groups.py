"""A file of groups: one row for each group and feature."""

import os

from finalist.errors import CellError, InputError, listing
from finalist.files.reading import read_sheet
from finalist.files.sheet import Sheet


def read_groups(path: str | os.PathLike[str], data: Sheet) -> dict[str, list[str]]:
    """From each group's name to its columns in `data`. A row that repeats counts once."""
    sheet = read_sheet(path, examples=False)
    try:
        columns = sheet.find("group"), sheet.find("feature")
    except InputError:
        raise InputError(
            f"{sheet.path} must have the columns 'group' and 'feature'; "
            f"it has {listing(sheet.columns)}."
        ) from None
    groups: dict[str, dict[str, None]] = {}
    with sheet.locating():
        for row, (group, feature) in enumerate(zip(*map(sheet.text, columns), strict=True)):
            try:
                groups.setdefault(group, {})[data.find(feature)] = None
            except InputError as error:
                raise CellError(row, columns[1], error.problem, error.remedy) from None
    return {group: list(features) for group, features in groups.items()}
