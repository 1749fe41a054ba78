"""From a file with a column for each feature to what a model is fitted on."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from finalist.arrays import Array
from finalist.errors import InputError, listing, point_out
from finalist.files.groups import read_groups
from finalist.files.roles import ColumnChoice, find_all
from finalist.files.sheet import Sheet
from finalist.models.sparse.encoding import Columns
from finalist.models.sparse.penalties.blocks import L1, GroupL2
from finalist.models.sparse.penalties.penalty import Penalty

_AS_TEXT = "If the column holds categories, use `categorical=`; to leave it out, `ignore=`."


@dataclass(frozen=True)
class GroupsFile:
    path: str | os.PathLike[str]
    ungrouped: Literal["keep", "drop"] | None


def training_columns(
    sheet: Sheet,
    target: str,
    reserved: Mapping[str, str | None],
    choice: ColumnChoice,
    file: GroupsFile | None,
) -> tuple[Columns, Array, Penalty]:
    """The features, the target and the penalty. `reserved` has the columns with other roles."""
    groups = read_groups(file.path, sheet) if file else {}
    grouped = {name for members in groups.values() for name in members}
    if target in grouped:
        raise InputError(
            f"The target, {target!r}, is in a group.", "Take it out of the groups file."
        )
    names = choice.apply(sheet, reserved.values(), vouched_for=grouped)
    penalty: Penalty = L1()
    if file:
        on_offer = set(names)
        kept = {group: [n for n in members if n in on_offer] for group, members in groups.items()}
        if not any(kept.values()):
            raise InputError(f"Every column that {file.path} names has been left out.")
        penalty = GroupL2(
            {g: members for g, members in kept.items() if members}, None, file.ungrouped
        )
        if file.ungrouped == "drop" and (loose := [name for name in names if name not in grouped]):
            point_out(f"Left out as in no group: {listing(loose)}.")
            names = [name for name in names if name in grouped]
    text = set(find_all(sheet, choice.categorical))
    y = sheet.text(target) if target in text else sheet.values(target, "Or use `categorical=`.")
    X = feature_columns(sheet, {name: name for name in names}, text)
    if not reserved["clusters"] and (repeating := choice.repeating_ids(sheet, names)):
        point_out(
            f"Values repeat in {listing(repeating)}, yet each row is taken as independent. "
            "If rows that share one are related, the losses shown are too low: use `clusters=`."
        )
    return X, y, penalty


def feature_columns(
    sheet: Sheet, sources: dict[str, str], text: Collection[str], remedy: str = _AS_TEXT
) -> Columns:
    """`sources` maps each feature's name to its column in the file."""
    values: list[Any] = [
        sheet.text(source) if name in text else sheet.values(source, remedy)
        for name, source in sources.items()
    ]
    return Columns(list(sources), True, values, sheet.rows, frozenset(text))
