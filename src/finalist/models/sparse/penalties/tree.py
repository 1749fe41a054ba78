"""A hierarchy: a feature enters only after its ancestors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from graphlib import CycleError, TopologicalSorter
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from finalist.arrays import Integers, by_label
from finalist.errors import InputError, listing, suggestion
from finalist.models.sparse.penalties.grouping import (
    Grouping,
    Groups,
    Ungrouped,
    Weights,
    grouping_of,
)
from finalist.models.sparse.penalties.overlap import OverlappingNorms
from finalist.models.sparse.penalties.penalty import FeatureGroups

if TYPE_CHECKING:
    from finalist.solver.problem import Method
    from finalist.solver.proximal.forest import Forest

_Parent: TypeAlias = int | str | Sequence[int | str] | None
Parents: TypeAlias = Mapping[Any, _Parent] | Sequence[_Parent] | Integers


@dataclass(frozen=True)
class TreeL2(OverlappingNorms):
    """Σ ω ‖β‖₂ over each node with its descendants: a node enters only after all its ancestors.

    Parameters
    ----------
    parents
        A mapping from a node to its parent or parents, or a list with an entry for each node.
        Nodes are positions or names. A root has None or −1, or is left out of the mapping.
        Any tree, forest or directed acyclic graph will do.
    weights
        ω for each node, as a list or by name. By default, the square root of the number of
        features in it and its descendants. A node is unpenalised if it and all its ancestors have
        weight zero.
    groups
        The nodes, as in `GroupL2`. Without it, each column is a node.
    ungrouped, ridge, positive
        As in `GroupL2`.
    """

    parents: Parents
    weights: Weights = None
    ungrouped: Ungrouped = None
    _: KW_ONLY
    groups: Groups | None = None

    def grouping(self, columns: Sequence[str]) -> Grouping:
        if self.groups is None and self.ungrouped not in (None, "keep"):
            raise InputError(
                "Every column is a node of this tree, so none is ungrouped.",
                "To leave columns out, name the nodes with `groups=`.",
            )
        return grouping_of(self.groups, self.weights, self.ungrouped, columns)

    def method(self, groups: FeatureGroups) -> "Method":
        from finalist.solver.proximal.forest import group_sums

        forest, nodes = self.forest(groups.names)
        given = groups.given_weights[nodes]
        weights = np.where(np.isnan(given), np.sqrt(group_sums(forest, groups.sizes)), given)
        forest = forest._replace(weights=weights)
        return self._method(forest.expanded(groups.features, groups.starts))

    def forest(self, names: Sequence[str]) -> tuple["Forest", Integers]:
        """The groups of these nodes, with weights of one, and the node of each."""
        from finalist.solver.proximal.nesting import descendant_groups

        children = self._children(names)
        return descendant_groups(children, _children_first(children, names))

    def _children(self, names: Sequence[str]) -> list[list[int]]:
        place = {name: position for position, name in enumerate(names)}
        children: list[list[int]] = [[] for _ in place]
        for child, entry in self._entries(len(place)):
            node = self._node(child, place)
            listed = (
                entry if isinstance(entry, Iterable) and not isinstance(entry, str) else [entry]
            )
            for parent in {self._node(each, place) for each in listed if each not in (None, -1)}:
                children[parent].append(node)
        return children

    def _entries(self, nodes: int) -> Iterable[tuple[Any, Any]]:
        parents = by_label(self.parents)
        if isinstance(parents, Mapping):
            return parents.items()
        if isinstance(parents, str) or not isinstance(parents, Sequence | np.ndarray):
            raise InputError(f"parents must be a list or a mapping; got {parents!r}.")
        expected = nodes if self.groups is None else len(self.groups)
        if len(parents) != expected:
            raise InputError(
                f"parents has {len(parents):,} entries, for {expected:,} nodes.",
                "Give None for a root, or use a mapping from child to parent.",
            )
        groups = by_label(self.groups)
        return zip(groups if isinstance(groups, Mapping) else range(expected), parents, strict=True)

    def _node(self, node: Any, place: dict[str, int]) -> int:
        """A number is a position, unless a group has it for a name."""
        name = str(node)
        is_number = isinstance(node, Integral) and not isinstance(node, bool)
        if name in place and (not is_number or isinstance(self.groups, Mapping)):
            return place[name]
        if is_number and 0 <= node < len(place):
            return int(name)
        raise InputError(
            f"parents names {node!r}, which is not a node.",
            f"Positions run from 0 to {len(place) - 1}." if is_number else suggestion(name, place),
        )


def _children_first(children: list[list[int]], names: Sequence[str]) -> list[int]:
    try:
        return list(TopologicalSorter(dict(enumerate(children))).static_order())
    except CycleError as error:
        cycle = [names[node] for node in error.args[1]]
        raise InputError(
            f"parents has a cycle, in which each is a child of the next: {listing(cycle)}.",
            "Remove one of these links, or make the columns one node with `groups=`.",
        ) from None
