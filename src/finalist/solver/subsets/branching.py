"""Branch and bound for the best subset of one size, when the objective is quadratic.

A node has kept some groups, and holds the Schur complement of those that are still open, ranked
from the weakest to the strongest. Its child j keeps the jth as well, and shuts the stronger ones
out. Nothing below that child can gain more than open groups 0 to j together, and one elimination
in that order gives this ceiling for every child. Nothing is inverted, so collinearity is harmless.
"""

from typing import NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.solver.compiled import kernel, leaf
from finalist.solver.subsets.elimination import COLLINEAR, eliminate, gain_of

_WORK_PER_NODE = 300


class _Bench(NamedTuple):
    """Room to work on some of a system's columns."""

    starts: Integers
    floors: Floats
    columns: Integers
    system: Floats
    own_floors: Floats


@kernel
def best_of_size(
    system: Floats, starts: Integers, size: int, to_beat: float, most_work: float
) -> tuple[Integers, bool]:
    """Group 0 and the `size` others that gain most, and whether the search came to an end.

    `system` is [H | C]. The support is empty if none gains more than `to_beat`.
    """
    groups = len(starts) - 1
    width = len(system)
    floors = np.empty(width)
    for column in range(width):
        floors[column] = COLLINEAR * system[column, column]
    bench = _Bench(starts, floors, np.empty(width, np.int64), system.copy(), floors.copy())
    systems = np.empty((size, width, system.shape[1]))
    ranked = np.empty((size + 1, groups), np.int64)
    ceilings = np.empty((size + 1, groups))
    gained = np.empty(size + 1)
    child = np.empty(size + 1, np.int64)
    best = np.empty(size + 1, np.int64)
    found = False

    # The root has one child, which keeps group 0.
    for place in range(groups):
        ranked[0, place] = groups - 1 - place
        ceilings[0, place] = np.inf if place == groups - 1 else -np.inf
    gained[0] = 0.0
    child[0] = groups
    depth = 0
    work = 0.0
    while depth >= 0 and work < most_work:
        child[depth] -= 1
        count = child[depth]
        if count < size - depth or ceilings[depth, count] <= to_beat:
            depth -= 1
            continue
        parent = systems[depth - 1] if depth else system
        gain, columns = _keep(bench, parent, ranked[depth], count, systems[depth])
        gained[depth + 1] = gained[depth] + gain
        _rank(bench, systems[depth], ranked[depth, :count], ranked[depth + 1], ceilings[depth + 1])
        work += _WORK_PER_NODE + columns**2 * (system.shape[1] - width + 3)
        depth += 1
        child[depth] = count
        if depth < size:
            opened = ranked[depth, :count]
            _set_ceilings(bench, systems[depth - 1], opened, gained[depth], ceilings[depth])
            work += columns**3 / 12
            continue
        child[depth] -= 1
        if gained[depth] + ceilings[depth, count - 1] > to_beat:
            to_beat = gained[depth] + ceilings[depth, count - 1]
            found = True
            for level in range(size + 1):
                best[level] = ranked[level, child[level]]
        depth -= 1
    return best[: (size + 1) * found], depth < 0


@leaf
def _list(bench: _Bench, groups: Integers, count: int) -> int:
    """Put these groups' columns after the first `count` on the bench, and give the new count."""
    for group in groups:
        for column in range(bench.starts[group], bench.starts[group + 1]):
            bench.columns[count] = column
            bench.own_floors[count] = bench.floors[column]
            count += 1
    return count


@leaf
def _load(bench: _Bench, system: Floats, count: int, pivots: int) -> int:
    """Copy the listed columns' part of `system`, eliminate the first few, and give its width."""
    targets: int = system.shape[1] - len(system)
    for row in range(count):
        source = system[bench.columns[row]]
        for column in range(row, count):
            bench.system[row, column] = source[np.uintp(bench.columns[column])]
        for target in range(targets):
            bench.system[row, count + target] = source[len(system) + target]
    eliminate(bench.system, count, count + targets, pivots, bench.own_floors)
    return count + targets


@leaf
def _keep(
    bench: _Bench, system: Floats, ranked: Integers, place: int, out: Floats
) -> tuple[float, int]:
    """Eliminate the group at `place` from those before it. Give its gain, and count the columns."""
    kept = _list(bench, ranked[place : place + 1], 0)
    count = _list(bench, ranked[:place], kept)
    width = _load(bench, system, count, kept)
    for row in range(kept, count):
        home = np.uintp(bench.columns[row])
        for column in range(row, count):
            other = np.uintp(bench.columns[column])
            out[home, other] = out[other, home] = bench.system[row, column]
        for target in range(width - count):
            out[home, len(out) + target] = bench.system[row, count + target]
    return gain_of(bench.system[:kept, count:width]), count


@leaf
def _rank(bench: _Bench, system: Floats, groups: Integers, ranked: Integers, gains: Floats) -> None:
    """Sort the groups by what each gains alone. By insertion, as they come nearly in order."""
    for done in range(len(groups)):
        count = _list(bench, groups[done : done + 1], 0)
        width = _load(bench, system, count, count)
        gain = gain_of(bench.system[:count, count:width])
        place = done
        while place and gains[place - 1] > gain:
            gains[place] = gains[place - 1]
            ranked[place] = ranked[place - 1]
            place -= 1
        gains[place] = gain
        ranked[place] = groups[done]


@leaf
def _set_ceilings(
    bench: _Bench, system: Floats, ranked: Integers, gained: float, ceilings: Floats
) -> None:
    count = _list(bench, ranked, 0)
    width = _load(bench, system, count, count)
    stop = 0
    for place in range(len(ranked)):
        first = stop
        stop += bench.starts[ranked[place] + 1] - bench.starts[ranked[place]]
        gained += gain_of(bench.system[first:stop, count:width])
        ceilings[place] = gained
