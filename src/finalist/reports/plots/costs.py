"""Score against cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from finalist.errors import InputError
from finalist.reports.figures import width_of
from finalist.reports.plots import canvas
from finalist.reports.plots.scores import draw_scores, roles_of
from finalist.reports.results import selection_of
from finalist.selection.result import Candidate, Selection

_MOST_LABELS = 10
_WIDE_RATIO = 20
_GAP = 5  # points between a dot and its name


def plot_costs(result: Any, ax: Axes | None = None, *, width: float = canvas.DESK) -> Axes:
    """Each candidate's mean against its cost, with the frontier. See `plot_candidates`."""
    selection = selection_of(result)
    if selection.frontier is None:
        raise InputError("These candidates have no costs.", "Use the table's ordered_by(costs).")
    ax = canvas.canvas(ax, width, 4.2)
    costs = np.array([each.cost for each in selection.candidates], float)
    if costs.min() > 0 and costs.max() > _WIDE_RATIO * costs.min():
        canvas.logarithmic_x(ax, costs.max() / costs.min())
    draw_scores(ax, "y", selection, selection.candidates, costs, intervals=False)
    named = {each.name: each for each in selection.candidates}
    frontier = [named[name] for name in selection.frontier]
    corners = _positions(frontier).T
    ax.plot(*corners, drawstyle="steps-post", color=canvas.OTHER, linewidth=1, zorder=1)
    canvas.title_axis(ax.xaxis, "cost" + " (log scale)" * (ax.get_xscale() == "log"))
    baseline = [selection.baseline.name] if selection.baseline else []
    worth_naming = [selection.pick, *baseline, selection.best, *selection.frontier[::-1]]
    _label(ax, selection, [named[name] for name in dict.fromkeys(worth_naming)][:_MOST_LABELS])
    return ax


def _positions(candidates: Sequence[Candidate]) -> Any:
    return np.array([(each.cost, each.estimate) for each in candidates], float).reshape(-1, 2)


def _label(ax: Axes, selection: Selection, candidates: list[Candidate]) -> None:
    """Give each name the free place beside its dot that hides the fewest others."""
    if (figure := ax.get_figure(root=True)) and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    ax.autoscale_view()
    points = 72 / ax.figure.dpi
    frame = Bbox(ax.bbox.get_points() * points)
    finite = [each for each in selection.candidates if np.isfinite(each.estimate)]
    dots = ax.transData.transform(_positions(finite)) * points
    names = [each.name for each in candidates]
    labels = canvas.labels_for(names, min(0.55 * canvas.inches_across(ax), 2.4))
    taken: list[Bbox] = []
    roles = roles_of(selection)
    for candidate, label in zip(candidates, labels, strict=True):
        position = _positions([candidate])[0]
        dot = ax.transData.transform(position) * points
        free = [
            (box.padded(2).count_contains(dots), order, box, side)
            for order, (box, side) in enumerate(_places(dot, label))
            if frame.contains(*box.min) and frame.contains(*box.max)
            if not any(box.overlaps(other) for other in taken)
        ]
        if not free or (min(free)[0] and candidate.name != selection.pick):
            continue  # the table names it
        _, _, box, side = min(free)
        taken.append(box.padded(1))
        offset = (box.x1 if side == "right" else box.x0) - dot[0], box.intervaly.mean() - dot[1]
        text = ax.annotate(label, position, offset, textcoords="offset points", in_layout=False)
        colour = roles[candidate.name].colour.replace(canvas.OTHER, "#586374")
        canvas.literal(text).set(ha=side, va="center", color=colour, zorder=4)


def _places(dot: Any, label: str) -> list[tuple[Bbox, str]]:
    """Boxes in points, each with the side of the text that faces the dot."""
    width, height = canvas.LETTER * width_of(label), canvas.FONT
    return [
        (Bbox.from_bounds(dot[0] + left, dot[1] + rise - height / 2, width, height), side)
        for left, side in ((-width - _GAP, "right"), (_GAP, "left"))
        for rise in (0.8 * height, -0.8 * height, 0)
    ]
