"""Overlapping groups, stored as trees of nested groups.

A node's group holds the node's own members and the groups of its children. A feature appears
once in a tree, so nesting costs no memory, and one pass gives the tree's proximal operator.
Groups that overlap without nesting lie in different trees.
"""

import math
from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers, joined_spans
from finalist.solver.compiled import bare_kernel, kernel, leaf
from finalist.solver.vectors import clear


class Forest(NamedTuple):
    """Node g owns `members[starts[g] : starts[g + 1]]`. A tree's nodes are side by side."""

    members: Integers
    starts: Integers
    parents: Integers
    """Each comes after its children. A root has −1."""
    weights: Floats

    @property
    def width(self) -> int:
        """One more than the last feature."""
        return int(self.members.max(initial=-1)) + 1

    def restricted(self, features: Integers) -> tuple["Forest", Integers]:
        """On these features alone, numbered in that order; and which members they were."""
        places = np.full(self.width, -1)
        places[features] = np.arange(len(features))
        slots = np.flatnonzero(places[self.members] >= 0)
        nodes = np.flatnonzero(group_sums(self, (places >= 0).astype(float)))
        starts = np.append(np.searchsorted(slots, self.starts[nodes]), len(slots))
        parents = self.parents[nodes]
        parents = np.where(parents < 0, -1, np.searchsorted(nodes, parents))
        return Forest(places[self.members[slots]], starts, parents, self.weights[nodes]), slots

    def expanded(self, parts: Integers, starts: Integers) -> "Forest":
        """With `parts[starts[m] : starts[m + 1]]` in place of each member m."""
        places, edges = joined_spans(starts, self.members)
        return self._replace(members=parts[places], starts=edges[self.starts])


@kernel
def group_sums(forest: Forest, values: Floats) -> Floats:
    """For each group, the sum of its features' values."""
    members, starts, parents, _ = forest
    sums = np.zeros(len(parents))
    for node in range(len(parents)):
        total = sums[node]
        for slot in range(starts[node], starts[node + 1]):
            total += values[members[slot]]
        sums[node] = total
        if parents[node] >= 0:
            sums[parents[node]] += total
    return sums


@kernel
def feature_sums(forest: Forest, values: Floats, count: int) -> Floats:
    """For each of `count` features, the sum of its groups' values."""
    members, starts, parents, _ = forest
    inherited = np.empty(len(parents))
    sums = np.zeros(count)
    for node in range(len(parents) - 1, -1, -1):
        inherited[node] = values[node]
        if parents[node] >= 0:
            inherited[node] += inherited[parents[node]]
        for slot in range(starts[node], starts[node + 1]):
            sums[members[slot]] += inherited[node]
    return sums


@kernel
def norm_of(forest: Forest, coefs: Floats) -> float:
    """Σ ω ‖β_g‖₂."""
    sums = group_sums(forest, coefs * coefs)
    total = 0.0
    for node in range(len(sums)):
        total += forest.weights[node] * math.sqrt(sums[node])
    return total


@bare_kernel
def shrink_trees(
    forest: Forest, level: float, positive: bool, point: Floats, scratch: Floats
) -> None:
    """The exact prox of disjoint trees, in place. `scratch` has a cell a member and two a node."""
    members, nodes = len(forest.members), len(forest.parents)
    clear(scratch)
    if positive:
        for feature in range(len(point)):
            point[feature] = max(point[feature], 0.0)
    shares, squares = scratch[:members], scratch[members : members + nodes]
    sweep_trees(forest, level, point, shares, squares, scratch[members + nodes :])


@kernel
def absorb(
    forest: Forest, level: float, point: Floats, shares: Floats, sweeps: int, tolerance: float
) -> Floats:
    """What is left of `point` once each group has taken a share no longer than level · ω.

    The shortest such remainder is the proximal point of level · Σ ω ‖β_g‖. This is block descent
    towards it, a tree at a time, until a sweep moves it less than `tolerance`. `shares` holds
    what the trees have taken, for each member, and is updated. A sweep moves a share no further
    than the remainder is long, so those of nearly empty groups need momentum.
    """
    members = forest.members
    rest = point.copy()
    for slot in range(len(shares)):
        rest[np.uintp(members[slot])] -= shares[slot]
    squares = np.zeros(len(forest.parents))
    scales = np.empty(len(forest.parents))
    last = shares.copy()
    run = 0
    moved = np.inf
    for sweep in range(1, sweeps + 1):
        last_moved = moved
        moved = sweep_trees(forest, level, rest, shares, squares, scales)
        if sweep == sweeps or moved <= tolerance**2:
            break
        run = run + 1 if moved < last_moved else 0  # unchecked, momentum makes sweeps diverge
        momentum = run / (run + 3)
        for slot in range(len(shares)):
            push = momentum * (shares[slot] - last[slot])
            last[slot] = shares[slot]
            shares[slot] += push
            rest[np.uintp(members[slot])] -= push
    return rest


@leaf
def sweep_trees(
    forest: Forest, level: float, rest: Floats, shares: Floats, squares: Floats, scales: Floats
) -> float:
    """Each tree returns its share and takes the best one. Gives the squared distance moved.

    The best share is what shrinking each group in turn removes, children first (Jenatton,
    Mairal, Obozinski and Bach). Lengths go up the tree, and then the factors come down.
    """
    members, starts, parents, weights = forest
    moved = 0.0
    first = 0
    for node in range(len(parents)):
        square = squares[node]
        squares[node] = 0.0
        for slot in range(np.uintp(starts[node]), np.uintp(starts[node + 1])):
            shares[slot] += rest[np.uintp(members[slot])]
            square += shares[slot] ** 2
        length = math.sqrt(square)
        kept = max(length - level * weights[node], 0.0)
        scales[node] = kept / length if kept > 0 else 0.0
        if parents[node] >= 0:
            squares[parents[node]] += kept**2
            continue
        for inner in range(node, first - 1, -1):
            if inner < node:
                scales[inner] *= scales[parents[inner]]
            for slot in range(np.uintp(starts[inner]), np.uintp(starts[inner + 1])):
                feature = np.uintp(members[slot])
                left = scales[inner] * shares[slot]
                moved += (left - rest[feature]) ** 2
                rest[feature] = left
                shares[slot] -= left
        first = node + 1
    return moved
