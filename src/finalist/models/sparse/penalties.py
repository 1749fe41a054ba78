"""The penalties as users state them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers, as_finite, distinct_names
from finalist.errors import InputError, listing, suggestion

Groups: TypeAlias = Mapping[Any, Sequence[int | str]] | Sequence[Sequence[int | str]]


class Grouping(NamedTuple):
    """Named groups of X's columns. Group g holds `columns[starts[g] : starts[g + 1]]`."""

    names: Sequence[str]
    columns: Integers
    starts: Integers
    weights: Floats | None
    """None stands for the square root of each group's number of features."""


@dataclass(frozen=True)
class L1:
    """The lasso: Σ ω |β|, with ω = 1 unless `weights` gives one for each column.

    A text column is kept or dropped as a whole, as a group of its levels.
    """

    weights: Sequence[float] | Mapping[str, float] | None = None

    def grouping(self, columns: Sequence[str]) -> Grouping:
        starts = np.arange(len(columns) + 1)
        return Grouping(columns, starts[:-1], starts, _weights(self.weights, columns))


@dataclass(frozen=True)
class GroupL2:
    """The group lasso: Σ ω ‖β‖₂ over groups that do not overlap.

    Parameters
    ----------
    groups
        A list of lists of columns (positions or names), or a mapping from names to such lists.
    weights
        ω for each group, as a list or by name. By default, the square root of its size.
    ungrouped
        Columns in no group are an error, since one of them may give the target away.
        "keep" makes each a group of its own; "drop" leaves them out.
    """

    groups: Groups
    weights: Sequence[float] | Mapping[str, float] | None = None
    ungrouped: Literal["keep", "drop"] | None = None

    def grouping(self, columns: Sequence[str]) -> Grouping:
        members = _positions(self.groups, columns)
        weights = _weights(self.weights, list(members))
        flat = np.fromiter(chain.from_iterable(members.values()), np.int64)
        counts = np.bincount(flat, minlength=len(columns))
        for shared in np.flatnonzero(counts > 1)[:1]:
            homes = [name for name, group in members.items() for p in group if p == shared]
            raise InputError(
                f"The column {columns[shared]!r} is listed more than once, in {listing(homes)}.",
                "The group lasso needs each column in one group only.",
            )
        loose = self._kept(np.flatnonzero(counts == 0), columns)
        sizes = [len(group) for group in members.values()] + [1] * len(loose)
        return Grouping(
            distinct_names([*members, *(columns[p] for p in loose)]),
            np.concatenate([flat, loose]),
            np.cumsum([0, *sizes]),
            None if weights is None else np.append(weights, np.full(len(loose), np.nan)),
        )

    def _kept(self, loose: Integers, columns: Sequence[str]) -> Integers:
        if self.ungrouped not in (None, "keep", "drop"):
            raise InputError(f"ungrouped must be 'keep' or 'drop'; got {self.ungrouped!r}.")
        if len(loose) and self.ungrouped is None:
            raise InputError(
                f"These columns are in no group: {listing(columns[p] for p in loose)}.",
                "Set `ungrouped=` to keep (each becomes a group) or drop. "
                "Drop any column that is made from the target.",
            )
        return loose if self.ungrouped == "keep" else loose[:0]


Penalty: TypeAlias = L1 | GroupL2


def _positions(groups: Groups, columns: Sequence[str]) -> dict[str, list[int]]:
    if not isinstance(groups, Iterable) or isinstance(groups, str) or len(groups) == 0:
        raise InputError(
            f"groups must be a list of lists of columns, or a mapping; got {groups!r}."
        )
    if isinstance(groups, Mapping):
        named = zip(distinct_names(groups), groups.values(), strict=True)
    else:
        named = zip((f"group {g}" for g in range(1, len(groups) + 1)), groups, strict=True)
    place: dict[Any, int] = {}
    members = {}
    for name, group in named:
        if not isinstance(group, Iterable) or isinstance(group, str) or len(group) == 0:
            raise InputError(f"{name!r} must be a list of one or more columns; got {group!r}.")
        listed: list[Any] = group.tolist() if isinstance(group, np.ndarray) else list(group)
        if set(map(type, listed)) == {int} and 0 <= min(listed) <= max(listed) < len(columns):
            members[name] = listed
            continue
        place = place or {column: position for position, column in enumerate(columns)}
        members[name] = [_position(column, name, place) for column in listed]
    return members


def _position(column: Any, group: str, place: dict[str, int]) -> int:
    if isinstance(column, Integral) and not isinstance(column, bool):
        if 0 <= int(column) < len(place):
            return int(column)
        raise InputError(f"{group!r} has column {column}, but X has columns 0 to {len(place) - 1}.")
    if column not in place:
        raise InputError(
            f"The group {group!r} names {column!r}, which is not a feature.",
            suggestion(str(column), place),
        )
    return place[column]


def _weights(
    weights: Sequence[float] | Mapping[str, float] | None, names: Sequence[str]
) -> Floats | None:
    if weights is None:
        return None
    if isinstance(weights, Mapping):
        by_name = {str(name): weight for name, weight in weights.items()}
        if odd := sorted(by_name.keys() ^ set(names)):
            raise InputError(f"The weights and the groups differ in: {listing(odd)}.")
        weights = [by_name[name] for name in names]
    if np.shape(weights) != (len(names),):
        raise InputError(f"Give {len(names):,} penalty weights; got shape {np.shape(weights)}.")
    values = as_finite(weights, "weights")
    if values.min() <= 0:
        raise InputError(f"The weight of {names[int(values.argmin())]!r} must be positive.")
    return values
