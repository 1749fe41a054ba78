"""Every candidate with its interval."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from finalist.bounds.arguments import checked_count
from finalist.reports.plots import canvas
from finalist.reports.plots.scores import BASELINE, PICK, draw_scores, roles_of
from finalist.reports.results import selection_of
from finalist.reports.selection_text import best_first

MOST_NAMED = 40


def plot_candidates(
    result: Any, ax: Axes | None = None, *, top: int | None = None, width: float = canvas.DESK
) -> Axes:
    """Each candidate's mean and interval, the best first, with the tolerance band.

    `result` is a `Selection` or a fitted model. `top` keeps only so many of the best, and the pick
    and baseline. Without it, more than 40 are shown by rank, not by name. Without `ax`, the plot
    gets a new figure, `width` inches wide.
    """
    selection = selection_of(result)
    shown, roles = best_first(selection), roles_of(selection)
    if top is None and len(shown) > MOST_NAMED:
        ax = canvas.canvas(ax, width, 3.4)
        draw_scores(ax, "y", selection, shown, np.arange(len(shown)) + 1.0)
        canvas.title_axis(ax.xaxis, "rank on these rows")
        return ax
    count = len(shown) if top is None else checked_count(top, "top")
    shown = shown[:count] + [each for each in shown[count:] if roles[each.name] in (PICK, BASELINE)]
    ax = canvas.canvas(ax, width, canvas.rows_height(len(shown), width))
    draw_scores(ax, "x", selection, shown, np.arange(len(shown), dtype=float))
    for each, label in zip(shown, canvas.name_rows(ax, [c.name for c in shown]), strict=True):
        if roles[each.name] in (PICK, BASELINE):
            label.set_color(roles[each.name].colour)
    return ax
