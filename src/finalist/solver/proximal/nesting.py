"""Lay out the descendants of each node of a directed acyclic graph as a forest of groups."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from finalist.arrays import Integers
from finalist.solver.proximal.forest import Forest


def descendant_groups(
    children: Sequence[Sequence[int]], order: Sequence[int]
) -> tuple[Forest, Integers]:
    """A group of weight one for each node with its descendants, and the node of each group.

    `order` lists the nodes, children before parents. In a tree, each is a member only once.
    """
    heirs, roots = _spanning_trees(children, order)
    nodes: list[int] = []
    members: list[int] = []
    starts = [0]
    for root in roots:
        tree = [root]
        for node in tree:
            tree += heirs[node]
        reached: set[int] = set()
        for node in reversed(tree):
            pending = [node]
            while pending:  # through the descendants that other trees nest
                if (below := pending.pop()) not in reached:
                    reached.add(below)
                    members.append(below)
                    pending += children[below]
            nodes.append(node)
            starts.append(len(members))
    parent_places = {heir: place for place, node in enumerate(nodes) for heir in heirs[node]}
    parents = np.array([parent_places.get(node, -1) for node in nodes])
    forest = Forest(np.array(members), np.array(starts), parents, np.ones(len(nodes)))
    return forest, np.array(nodes)


def _spanning_trees(
    children: Sequence[Sequence[int]], order: Sequence[int]
) -> tuple[list[list[int]], list[int]]:
    """The children that each node nests, whose groups must be disjoint; and the nodes left over.

    A child is private if its group can be reached only through its one parent. A node nests all
    its private children, and the tallest of the others that no node has nested yet.
    """
    parents = Counter(chain.from_iterable(children))
    heirs: list[list[int]] = [[] for _ in order]
    heights = [0] * len(order)
    private: set[int] = set()
    taken: set[int] = set()
    for node in order:
        if own := children[node]:
            heights[node] = 1 + max(heights[child] for child in own)
            heirs[node] = [child for child in own if child in private]
            if others := [child for child in own if child not in private and child not in taken]:
                heirs[node].append(max(others, key=heights.__getitem__))
            taken.update(heirs[node])
        if parents[node] == 1 and private.issuperset(own):
            private.add(node)
    return heirs, [node for node in order if node not in taken]
