"""Files of groups, and of the links between them."""

import os
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from finalist.arrays import as_finite
from finalist.errors import CellError, InputError, listing, point_out
from finalist.files.reading import read_sheet, read_text
from finalist.files.sheet import Sheet, find_name
from finalist.files.spelling import first_slip, folded

_WEIGHT = ("weight", "weights")
_NO_PARENT = ("", "na", "nan", "none", "null")


@dataclass(frozen=True)
class GroupsFile:
    members: dict[str, list[str]]
    """From each group's name to its columns in the data."""
    weights: dict[str, float] | None = None


def read_groups(path: str | os.PathLike[str], data: Sheet) -> GroupsFile:
    """A table with a row for each group and feature, or a GMT file. A repeat counts once."""
    if ".gmt" in Path(str(path).lower()).suffixes:
        return GroupsFile(_read_gene_sets(path, data))
    sheet = read_sheet(path, examples=False)
    columns = _required(sheet, "group", "feature", "Name a file of gene sets NAME.gmt.")
    groups: dict[str, dict[str, None]] = {}
    with sheet.locating():
        names = _group_names(sheet, columns[0])
        for row, (group, feature) in enumerate(zip(names, sheet.text(columns[1]), strict=True)):
            try:
                groups.setdefault(group, {})[data.find(feature)] = None
            except InputError as error:
                raise CellError(row, columns[1], error.problem, error.remedy) from None
        weights = _weights(sheet, names)
    return GroupsFile({group: list(features) for group, features in groups.items()}, weights)


def read_parents(path: str | os.PathLike[str], nodes: list[str]) -> dict[str, list[str]]:
    """From a table with a row for each child and parent. A root's parent is left empty."""
    sheet = read_sheet(path, examples=False)
    columns, known = _required(sheet, "child", "parent"), dict.fromkeys(nodes)
    parents: dict[str, list[str]] = {}
    if any(folded(name) in _WEIGHT for name in sheet.columns):
        raise InputError(f"{path} cannot hold weights.", "Give them in a file of `groups=`.")
    with sheet.locating():
        for row, cells in enumerate(zip(*map(sheet.cells, columns), strict=True)):
            names, is_root = [], cells[1] not in known and folded(cells[1]) in _NO_PARENT
            for column, cell in zip(columns, cells[: 2 - is_root], strict=False):
                try:
                    names.append(find_name(str(cell), known, "The fit has no feature or group"))
                except InputError as error:
                    raise CellError(row, column, error.problem, error.remedy) from None
            if not is_root:
                parents.setdefault(names[0], []).append(names[1])
    return parents


def _required(sheet: Sheet, first: str, second: str, remedy: str = "") -> tuple[str, str]:
    try:
        return sheet.find(first), sheet.find(second)
    except InputError:
        raise InputError(
            f"{sheet.path} must have the columns {first!r} and {second!r}; "
            f"it has {listing(sheet.columns)}.",
            remedy,
        ) from None


def _group_names(sheet: Sheet, column: str) -> list[str]:
    """One for each row. Two that only a slip tells apart would split a group in silence."""
    names: list[str] = sheet.text(column).tolist()
    if slip := first_slip(Counter(names)):
        problem = f"The groups {slip}, so they may be meant as one."
        remedy = "Spell them alike, or further apart."
        raise CellError(names.index(slip.stray), column, problem, remedy)
    return names


def _weights(sheet: Sheet, groups: list[str]) -> dict[str, float] | None:
    column = next((name for name in sheet.columns if folded(name) in _WEIGHT), None)
    if column is None:
        return None
    weights: dict[str, float] = {}
    values = as_finite(sheet.values(column, ""), column).tolist()
    for row, (group, weight) in enumerate(zip(groups, values, strict=True)):
        if weights.setdefault(group, weight) != weight:
            problem = f"{group!r} has the weight {weights[group]:g} on an earlier row."
            raise CellError(row, column, problem, "Give a group the same weight on each row.")
    return weights


def _read_gene_sets(path: str | os.PathLike[str], data: Sheet) -> dict[str, list[str]]:
    """Such files serve many studies, so members that the data lack are passed over."""
    text = read_text(path)
    spelling = {folded(name): name for name in data.columns}
    sets: dict[str, list[str]] = {}
    unknown: dict[str, None] = {}
    for number, line in enumerate(text.split("\n"), 1):
        name, *rest = (cell.strip().strip('"').strip() for cell in line.split("\t"))
        if not (name or any(rest)):
            continue
        if not (name and any(rest[1:])):
            raise InputError(
                f"{path}, line {number}: a GMT line has a name, a description and one or more "
                "members, with tabs between."
            )
        if (name := unicodedata.normalize("NFC", name)) in sets:
            raise InputError(f"{path}, line {number}: an earlier set is named {name!r} too.")
        found = {m: m if m in data.columns else spelling.get(folded(m)) for m in rest[1:] if m}
        unknown.update((member, None) for member, column in found.items() if column is None)
        sets[name] = list(dict.fromkeys(column for column in found.values() if column))
    kept = {name: members for name, members in sets.items() if members}
    if not kept:
        raise InputError(f"No member of any set in {path} is a column of {data.path}.")
    if unknown:
        emptied = f" That empties {len(sets) - len(kept):,} of the sets." * (len(kept) < len(sets))
        point_out(f"{path}: left out as not in {data.path}: {listing(unknown)}.{emptied}")
    return kept
