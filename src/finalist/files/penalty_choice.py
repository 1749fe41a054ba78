"""From a command's options and files to a penalty."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import Any

from finalist.errors import InputError, listing, point_out
from finalist.files.groups import GroupsFile, read_parents
from finalist.files.roles import find_names
from finalist.models.sparse.kernels.kernel import Kernel, Kernels
from finalist.models.sparse.penalties.catalogue import PENALTIES
from finalist.models.sparse.penalties.grouping import Ungrouped, grouping_of
from finalist.models.sparse.penalties.penalty import Penalty

_NEED_GROUPS = ("group-lasso", "latent", "overlap")


@dataclass(frozen=True)
class PenaltyChoice:
    name: str | None = None
    groups: str | os.PathLike[str] | None = None
    ungrouped: Ungrouped = None
    tree: str | os.PathLike[str] | None = None
    unpenalised: Sequence[str] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    """The penalty's own parameters, where the user gave them."""

    def check(self) -> None:
        """Refuse options that lack each other, where nothing but a file can give groups."""
        if self.groups is None and (self.name in _NEED_GROUPS or self.ungrouped):
            raise InputError("There are no groups.", "Give `groups=`.")
        if self.groups is not None and self.name == "lasso":
            raise InputError("The lasso has no use for groups.", "Drop `groups=` or `penalty=`.")
        if self.tree is None and self.name == "tree":
            raise InputError("There is no tree.", "Give `tree=`.")
        if self.tree is not None and self.name not in (None, "tree"):
            raise InputError("Only the tree penalty uses a tree.", "Drop `tree=` or `penalty=`.")

    def penalty(self, file: GroupsFile | None, columns: list[str]) -> Penalty | Kernels:
        """`file` names none but these `columns`."""
        if self.name == "kernels":
            return self._kernels(file, columns)
        name = self.name or self._default(file)
        settings: dict[str, Any] = {}
        nodes = columns
        if file:
            grouped = {column for members in file.members.values() for column in members}
            loose = [column for column in columns if column not in grouped]
            nodes = [*file.members, *(loose if self.ungrouped == "keep" else ())]
            settings |= {"groups": file.members, "ungrouped": self.ungrouped}
        if self.tree is not None:
            settings["parents"] = read_parents(self.tree, nodes)
        free = self._free(nodes, columns)
        if name in ("tree", "overlap"):
            _check_free(free, settings.get("parents") or _sharers(file, free))
        weights = {**((file and file.weights) or {}), **dict.fromkeys(free, 0.0)}
        return self._made(name, weights=weights or None, **settings)

    def for_terms(self, terms: list[str], parents: dict[str, list[str]] | None) -> Penalty:
        """Each term of an expansion is a group. Unless a penalty is named, `parents` come first."""
        free = find_names(self.unpenalised, terms, "There is no term")
        weights = dict.fromkeys(free, 0.0) or None
        if parents is not None and self.name is None:
            _check_free(free, parents)
            return self._made("tree", parents=parents, weights=weights)
        name = "group-lasso" if self.name in (None, "lasso") else str(self.name)
        return self._made(name, weights=weights)

    def for_runs(self, shape: Any, length: Any, columns: list[str]) -> Penalty:
        free = self._free(columns, columns)
        return self._made("runs", shape=shape, length=length, unpenalised=free)

    def _made(self, name: str, **structure: Any) -> Penalty:
        kind = PENALTIES[name]
        for setting in self.settings.keys() - {each.name for each in fields(kind)}:
            option = "non_negative" if setting == "positive" else setting
            remedy = f"Drop `{option}=`, or change `penalty=`."
            raise InputError(f"The {name} penalty has no such setting.", remedy)
        return kind(**structure, **self.settings)  # type: ignore[no-any-return]

    def _free(self, nodes: list[str], columns: list[str]) -> list[str]:
        asked = {part for entry in self.unpenalised for part in (entry, *entry.split(","))}
        if inside := sorted(asked.intersection(columns).difference(nodes)):
            raise InputError(
                f"Only whole groups can be unpenalised, and {inside[0]!r} is a column in one.",
                "Name its group, or give it a group of its own.",
            )
        return find_names(self.unpenalised, nodes, "There is no feature or group")

    def _kernels(self, file: GroupsFile | None, columns: list[str]) -> Kernels:
        """One for each group; without groups, the default list."""
        if self.settings or self.unpenalised or (file and file.weights):
            raise InputError("Kernels take no weights, and no other penalty's settings.")
        if file is None:
            return None
        names, members, starts, _ = grouping_of(
            file.members, None, self.ungrouped, columns, may_overlap=True
        )
        return {
            name: Kernel("rbf", [columns[member] for member in members[start:stop]])
            for name, (start, stop) in zip(names, pairwise(starts), strict=True)
        }

    def _default(self, file: GroupsFile | None) -> str:
        if self.tree is not None or file is None:
            return "lasso" if self.tree is None else "tree"
        homes = Counter(column for members in file.members.values() for column in members)
        if not (shared := sum(count > 1 for count in homes.values())):
            return "group-lasso"
        point_out(
            f"The groups overlap, in {shared:,} of {len(homes):,} features, so this is the latent "
            "group lasso: it keeps a union of groups."
        )
        return "latent"


def _sharers(file: GroupsFile | None, names: list[str]) -> dict[str, list[str]]:
    """For each of these groups, all that share a column with it."""
    members = file.members if file else {}
    return {
        name: [other for other, own in members.items() if set(own) & set(members.get(name, ()))]
        for name in names
    }


def _check_free(free: list[str], holders: dict[str, list[str]]) -> None:
    for name in free:
        if bound := [other for other in holders.get(name, ()) if other not in free]:
            raise InputError(
                f"{name!r} cannot be in every model while the penalty may drop {listing(bound)}.",
                "Add those to `unpenalised=` too.",
            )
