"""A fit's list of models: how they score, and what they keep."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from finalist.arrays import Floats
from finalist.errors import InputError
from finalist.models.sparse.trace import Trace
from finalist.reports.fit_report import FitReport
from finalist.reports.plots import canvas
from finalist.reports.plots.scores import draw_scores
from finalist.reports.results import fit_report_of, picked
from finalist.selection.result import Selection

MOST_BARS = 25
_COLOURS = ("#1f66b0", "#d98300", "#0b8a64", "#b8438f", "#3fb2e0", "#6d28d9", "#7a5230", "#8fa31e")
_ALSO_KEPT = "#9dbbdc"


def plot_cross_validation(
    model: Any, ax: Axes | None = None, *, width: float = canvas.DESK
) -> Axes:
    """The cross-validated loss along a sparse or kernel model's path. See `plot_candidates`."""
    report = fit_report_of(model)
    selection = _selection(report)
    ax = canvas.canvas(ax, width, 3.4)
    steps = _step_axis(ax, report)
    draw_scores(ax, "y", selection, selection.candidates, steps)
    losses = [each.estimate for each in selection.candidates]
    ax.plot(steps, np.clip(losses, *ax.get_ylim()), color=canvas.FAINT, linewidth=1, zorder=1)
    return ax


def plot_path(model: Any, ax: Axes | None = None, *, width: float = canvas.DESK) -> Axes:
    """Each group's standardised size along a model's path. See `plot_candidates`."""
    report = fit_report_of(model)
    trace, (names, _, _, kept) = _trace(report), report.fit.model.groups
    leaders = [group for group in trace.groups.tolist() if kept[group]][: len(_COLOURS)]
    colours = dict(zip(leaders, _COLOURS, strict=False))
    key_rows = len(leaders) / (1 if canvas.is_narrow(width) else 2)
    ax = canvas.canvas(ax, width, 3.4 + 0.17 * key_rows)
    steps, lines = _step_axis(ax, report), {}
    for group, sizes in zip(trace.groups.tolist(), trace.sizes.T, strict=True):
        style = (_ALSO_KEPT, 0.9, 2) if kept[group] else (canvas.FAINT, 0.7, 1)
        colour, weight, layer = (colours[group], 1.7, 3) if group in colours else style
        (lines[group],) = ax.plot(steps[trace.points], sizes, c=colour, lw=weight, zorder=layer)
    pick = ax.axvline(steps[_selection(report).index], color=canvas.PICK, lw=1, linestyle="--")
    canvas.title_axis(ax.yaxis, _size_title(report))
    labels = ["the pick", *(names[group] for group in leaders)]
    canvas.key_below(ax, [pick, *(lines[group] for group in leaders)], labels)
    return ax


def plot_groups(model: Any, ax: Axes | None = None, *, width: float = canvas.DESK) -> Axes:
    """The standardised sizes of the 25 largest groups that a model keeps. See `plot_candidates`."""
    report = fit_report_of(model)
    trace, (names, _, _, kept) = _trace(report), report.fit.model.groups
    shown = np.flatnonzero(kept[trace.groups])[:MOST_BARS]
    sizes = trace.sizes[trace.points == _selection(report).index][0, shown]
    ax = canvas.canvas(ax, width, canvas.rows_height(len(shown), width) - 0.5)
    thickness = 0.3 if canvas.is_narrow(canvas.inches_across(ax)) else 0.62
    ax.barh(np.arange(len(shown)), sizes, thickness, color=canvas.CONTENDER)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    canvas.name_rows(ax, [names[group] for group in trace.groups[shown].tolist()])
    canvas.title_axis(ax.xaxis, _size_title(report))
    return ax


def _selection(report: FitReport) -> Selection:
    return picked(report.fit.selection)


def _trace(report: FitReport) -> Trace:
    _selection(report)
    if report.fit.trace is None:
        raise InputError("This model was saved without its path.", "Fit it again.")
    return report.fit.trace


def _size_title(report: FitReport) -> str:
    return "standardised coefficient" if report.signed else f"standardised size of {report.noun}"


def _step_axis(ax: Axes, report: FitReport) -> Floats:
    """Lay out the x axis with the sparsest model on the left, and return each model's place."""
    trace, name = report.fit.trace, report.fit.objective.penalty.scale.name
    if trace is None:
        canvas.title_axis(ax.xaxis, "place in the list (sparsest first)")
        return np.arange(len(_selection(report).candidates)) + 1.0
    if trace.steps[0] > trace.steps[-1]:
        canvas.logarithmic_x(ax, trace.steps[0] / trace.steps[-1])
        ax.xaxis.set_inverted(True)
        name += " (weaker penalties to the right)"
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    canvas.title_axis(ax.xaxis, name)
    return trace.steps
