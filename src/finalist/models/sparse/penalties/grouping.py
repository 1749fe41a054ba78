"""Named groups of columns, from the ways in which users write them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from finalist.arrays import Floats, Integers, as_finite, by_label, distinct_names
from finalist.errors import InputError, listing, suggestion

Groups: TypeAlias = Mapping[Any, Sequence[int | str]] | Sequence[Sequence[int | str]]
Weights: TypeAlias = Sequence[float] | Mapping[str, float] | None
Ungrouped: TypeAlias = Literal["keep", "drop"] | None


class Grouping(NamedTuple):
    """Named groups of X's columns. Group g holds `columns[starts[g] : starts[g + 1]]`."""

    names: Sequence[str]
    columns: Integers
    starts: Integers
    weights: Floats | None
    """None, or NaN for one group, leaves the weight to the penalty."""

    @property
    def used(self) -> Integers:
        """The columns that are in some group, each once."""
        return np.flatnonzero(np.bincount(self.columns))


def grouping_of(
    groups: Groups | None,
    weights: Weights,
    ungrouped: Ungrouped,
    columns: Sequence[str],
    *,
    may_overlap: bool = False,
) -> Grouping:
    """Without `groups`, each column is one."""
    if groups is None:
        starts = np.arange(len(columns) + 1)
        return Grouping(columns, starts[:-1], starts, checked_weights(weights, columns))
    members = _positions(by_label(groups), columns)
    given = checked_weights(weights, list(members))
    flat = np.fromiter(chain.from_iterable(members.values()), np.int64)
    counts = np.bincount(flat, minlength=len(columns))
    if counts.max() > 1:
        _refuse_repeats(members, columns, None if may_overlap else int(counts.argmax()))
    loose = _kept(np.flatnonzero(counts == 0), ungrouped, columns)
    sizes = [len(group) for group in members.values()] + [1] * len(loose)
    return Grouping(
        distinct_names([*members, *(columns[p] for p in loose)]),
        np.concatenate([flat, loose]),
        np.cumsum([0, *sizes]),
        None if given is None else np.append(given, np.full(len(loose), np.nan)),
    )


def _refuse_repeats(
    members: dict[str, list[int]], columns: Sequence[str], shared: int | None
) -> None:
    for name, group in members.items():
        if len(set(group)) < len(group):
            twice = columns[int(np.bincount(group).argmax())]
            raise InputError(f"The column {twice!r} is listed more than once in {name!r}.")
    if shared is not None:
        homes = [name for name, group in members.items() if shared in group]
        raise InputError(
            f"The column {columns[shared]!r} is listed more than once, in {listing(homes)}.",
            "Only the latent and the overlap `penalty=` take groups that overlap.",
        )


def _kept(loose: Integers, ungrouped: Ungrouped, columns: Sequence[str]) -> Integers:
    if ungrouped not in (None, "keep", "drop"):
        raise InputError(f"ungrouped must be 'keep' or 'drop'; got {ungrouped!r}.")
    if len(loose) and ungrouped is None:
        raise InputError(
            f"These columns are in no group: {listing(columns[p] for p in loose)}.",
            "Set `ungrouped=` to keep (each becomes a group) or drop. "
            "Drop any column that is made from the target.",
        )
    return loose if ungrouped == "keep" else loose[:0]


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


def checked_weights(weights: Weights, names: Sequence[str]) -> Floats | None:
    if weights is None:
        return None
    if isinstance(weights := by_label(weights), Mapping):
        place = {name: position for position, name in enumerate(names)}
        named = [str(name) for name in weights]
        for name in [name for name in named if name not in place][:1]:
            problem = f"There is a weight for {name!r}, but no group or column of that name."
            raise InputError(problem, suggestion(name, place))
        values = np.full(len(place), np.nan)
        values[[place[name] for name in named]] = checked_weights([*weights.values()], named)
        return values
    if np.shape(weights) != (len(names),):
        raise InputError(f"Give {len(names):,} penalty weights; got shape {np.shape(weights)}.")
    values = as_finite(weights, "weights")
    if values.min(initial=0) < 0:
        raise InputError(f"The weight of {names[int(values.argmin())]!r} must not be negative.")
    return values
