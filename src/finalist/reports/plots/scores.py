"""Draw candidates along an axis of their score or loss."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, StrMethodFormatter

from finalist.arrays import Floats
from finalist.reports.plots import canvas
from finalist.selection.result import Candidate, Selection

_REACH = 20  # how many times the leaders' spread the axis may span
_LARGEST = 1e300  # Matplotlib overflows beyond
_MANY, _MOST_VECTORS = 60, 3000


class Role(NamedTuple):
    label: str
    colour: str
    marker: str
    size: float


OTHER = Role("ruled out", canvas.OTHER, "o", 4)
CONTENDER = Role("could be the best", canvas.CONTENDER, "o", 5.5)
BASELINE = Role("baseline", canvas.BASELINE, "s", 6)
PICK = Role("pick", canvas.PICK, "D", 6.5)


def roles_of(selection: Selection) -> dict[str, Role]:
    roles = {each.name: OTHER for each in selection.candidates}
    roles |= dict.fromkeys(selection.contenders, CONTENDER)
    if selection.baseline:
        roles[selection.baseline.name] = BASELINE
    return roles | {selection.pick: PICK}


def draw_scores(
    ax: Axes,
    along: Literal["x", "y"],
    selection: Selection,
    shown: Sequence[Candidate],
    places: Floats,
    intervals: bool = True,
) -> None:
    """Each candidate at its place on the other axis, with the tolerance band and a key."""
    low, high = _limits(selection, shown, intervals)
    _score_axis(ax, along, selection, (low, high))
    band = _band(ax, along, selection)
    estimates = np.array([each.estimate for each in shown])
    beyond = (estimates < low) | (estimates > high)
    many, role_of = len(shown) > _MANY, roles_of(selection)

    def plot(scores: Any, others: Any, **style: Any) -> Artist:
        points = (scores, others) if along == "x" else (others, scores)
        return ax.plot(*points, rasterized=len(scores) > _MOST_VECTORS, **style)[0]

    entries, arrows = [], []
    for role in (OTHER, CONTENDER, BASELINE, PICK):
        members = np.array([role_of[each.name] is role for each in shown])
        crowded = many and role in (OTHER, CONTENDER)
        inside = members & ~beyond
        rows = [row for row in np.flatnonzero(inside).tolist() if shown[row].interval]
        if intervals and rows:  # one broken line, since thousands of lines are slow
            ends = np.clip([[*(shown[row].interval or ()), np.nan] for row in rows], low, high)
            stroke = {"linewidth": 1, "alpha": 0.3} if crowded else {"linewidth": 1.6}
            plot(ends.ravel(), places[rows].repeat(3), color=role.colour, **stroke)
        size = role.size / 1.7 if crowded else role.size
        dots = {"color": role.colour, "markersize": size, "linestyle": "", "zorder": 3}
        if members.any():
            drawn = plot(estimates[inside], places[inside], marker=role.marker, **dots)
            entries.append((drawn, role.label))
        if (outside := members & beyond).any():
            arrow = {"x": "><", "y": "^v"}[along][selection.higher_is_better]
            edges = np.clip(estimates[outside], low, high)
            arrows.append(plot(edges, places[outside], marker=arrow, clip_on=False, **dots))
    canvas.key_above(ax, entries[::-1] + band + [(each, "off the scale") for each in arrows[:1]])


def _limits(
    selection: Selection, shown: Sequence[Candidate], intervals: bool
) -> tuple[float, float]:
    """Room for all, unless some are so bad that the leaders would shrink to a point."""
    sign = -1 if selection.higher_is_better else 1
    losses = sign * np.array([each.estimate for each in shown])
    ends = sign * np.array([each.interval or (each.estimate,) * 2 for each in shown])
    finite = np.abs(losses) < _LARGEST
    if not finite.any():
        return 0.0, 1.0
    best = losses[finite].min()
    leaders = [np.median(losses[finite]), sign * selection.estimate, *ends[losses == best][0]]
    spread = max(abs(each - best) for each in leaders if abs(each) < _LARGEST)
    reach = np.inf if selection.pass_fail else max(_REACH * spread, 2 * abs(best)) or np.inf
    near = finite & (losses - best <= reach)
    values = np.append(losses[near], ends[near] if intervals else [])
    values = sign * values[(np.abs(values) < _LARGEST) & (np.abs(values - best) <= 2 * reach)]
    margin = (0.04 if intervals else 0.09) * np.ptp(values) or 0.05 * abs(best) or 0.05
    margin = max(margin, 1e-12 * abs(best))
    return float(values.min() - margin), float(values.max() + margin)


def _score_axis(
    ax: Axes, along: Literal["x", "y"], selection: Selection, limits: tuple[float, float]
) -> None:
    axis = ax.xaxis if along == "x" else ax.yaxis
    ax.set(**{f"{along}lim": limits})
    narrow = along == "x" and canvas.is_narrow(canvas.inches_across(ax))
    axis.set_major_locator(MaxNLocator(4 if narrow else 6, steps=[1, 2, 5, 10]))
    plain = StrMethodFormatter("{x:,.8g}")
    axis.set_major_formatter(FuncFormatter(_percentage) if selection.pass_fail else plain)
    ax.grid(axis=along, color=canvas.FAINT, linewidth=0.5)
    direction = "higher" if selection.higher_is_better else "lower"
    canvas.title_axis(axis, f"{selection.measure} ({direction} is better)")
    if not np.isfinite(selection.estimate):
        axis.set_ticks([])


def _percentage(share: float, _: int) -> str:
    return f"{100 * share:.8g}%" if -1e-9 < share < 1 + 1e-9 else ""


def _band(ax: Axes, along: Literal["x", "y"], selection: Selection) -> list[tuple[Artist, str]]:
    best = next(each.estimate for each in selection.candidates if each.name == selection.best)
    if not abs(best) < _LARGEST:
        return []
    line, span = (ax.axvline, ax.axvspan) if along == "x" else (ax.axhline, ax.axhspan)
    top = line(best, color=canvas.PICK, linewidth=0.7, linestyle=":", zorder=1)
    if isinstance(selection.tolerance, str) or not selection.tolerance:
        return [(top, "best on these rows")]
    edge = best + selection.tolerance * (-1 if selection.higher_is_better else 1)
    edge = float(np.clip(edge, *(ax.get_xlim() if along == "x" else ax.get_ylim())))
    return [(span(best, edge, color=canvas.BAND, linewidth=0, zorder=0), "tolerance")]
