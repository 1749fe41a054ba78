"""A sparse fit in plain sentences, then its coefficients."""

from typing import Any

import numpy as np

from finalist.errors import printable
from finalist.models.sparse.tuning import NO_FEATURES, UNPENALISED, SparseFit
from finalist.reports.figures import Figures, counted
from finalist.reports.fit_report import FitReport
from finalist.reports.parts import Table
from finalist.reports.selection_text import bound_sentence, guarantee_lines
from finalist.selection.result import Selection

_OFTEN = 0.5


def fit_text(report: FitReport) -> str:
    fit = report.fit
    evidence = fit.holdout.selection if fit.holdout else fit.selection
    paragraphs = [
        verdict(report),
        *(table.lines() for table in (stability_table(fit), model_table(report)) if table),
        *([guarantee_lines(evidence)] if evidence else []),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def verdict(report: FitReport) -> list[str]:
    fit = report.fit
    lines = _summary(fit, report.target, report.noun)
    if fit.selection:
        lines += _cross_validation(fit, fit.selection)
    return lines + _new_data(fit)


def model_table(report: FitReport) -> Table:
    weights = report.kernel_weights
    return _coefficients(report) if weights is None else _kernels(weights)


def _summary(fit: SparseFit, target: str, noun: str) -> list[str]:
    model = fit.model
    groups = len(model.groups.names)
    outcome = printable(target)
    if model.family == "binomial" and model.classes is not None:
        outcome = f"the log-odds that {outcome} is {printable(str(model.classes[1]))}"
    elif model.family == "multinomial":
        outcome = f"a score for each class of {outcome}"
    elif model.family == "poisson":
        outcome = f"the logarithm of the mean of {outcome}"
    lines = [
        f"Kept {model.groups.kept.sum():,} of {counted(groups, noun)} to predict {outcome}, "
        f"fitted on {counted(fit.rows, 'row')}."
    ]
    if fit.exact:
        lines.append("No subset of that size fits these rows better: branch and bound proved it.")
    elif fit.exact is not None:
        lines.append("A local search found this subset; another of its size may fit better.")
    return lines


def _cross_validation(fit: SparseFit, selection: Selection) -> list[str]:
    figures, null = Figures.of(selection), selection.candidates[0].estimate
    lines = [
        f"Its cross-validated {selection.measure} is {figures.level(selection.estimate)}, "
        f"against {figures.level(null)} with {null_model(selection)}"
        f"{_saving(selection.estimate, null)}."
    ]
    if selection.pick != selection.best:
        least = min(candidate.estimate for candidate in selection.candidates)
        lines.append(
            f"It is the sparsest within {figures.tolerance(selection.tolerance)} of the best, "
            f"{figures.level(least)}, on these rows."
        )
    if selection.corrected is not None:
        lines.append(
            f"Without the winner's luck, expect about {figures.level(selection.corrected)}."
        )
    if NO_FEATURES in selection.contenders:
        lines.append("These rows do not show that the features help: using none could be best.")
    if UNPENALISED in selection.contenders:
        lines.append("These rows do not show that any but the unpenalised features help.")
    if selection.index == len(selection.candidates) - 1 and fit.exact is None:
        lines.append("The weakest penalty tried did best, so these rows may need no penalty.")
    elif selection.index == len(selection.candidates) - 1 and not fit.model.groups.kept.all():
        lines.append("The largest subset tried did best: raise --max-size.")
    return lines


def _new_data(fit: SparseFit) -> list[str]:
    if fit.holdout is None:
        return ["For a bound on new data, keep some rows out of training: --holdout 0.2."]
    selection, null = fit.holdout
    figures = Figures.of(selection)
    without = null_model(fit.selection) if fit.selection else "no penalised feature"
    return [
        f"On {counted(selection.rows, 'row')} held out, it is {figures.level(selection.estimate)}, "
        f"against {figures.level(null)} with {without}{_saving(selection.estimate, null)}.",
        bound_sentence(selection, figures),
    ]


def null_model(path: Selection) -> str:
    name = path.candidates[0].name
    return name if name == NO_FEATURES else f"only the {name}"


def _saving(loss: float, null: float) -> str:
    if not 0 < null < float("inf") or loss == null:
        return ""
    return f" ({abs(1 - loss / null):.0%} {'less' if loss < null else 'more'})"


def stability_table(fit: SparseFit) -> Table | None:
    """The groups kept, and any others that the subsamples often keep."""
    names, _, _, kept = fit.model.groups
    shares = fit.stability
    if shares is None or not len(shown := np.flatnonzero(kept | (shares >= _OFTEN))):
        return None
    rows = [["kept in", "group"]]
    for group in shown[np.argsort(-shares[shown], kind="stable")].tolist():
        name = printable(names[group]) + ("" if kept[group] else " (not in this model)")
        rows.append([f"{shares[group]:.0%}", name])
    return Table(rows, ["How often each is kept when the fit is repeated on half of the rows."])


def _coefficients(report: FitReport) -> Table:
    """A feature that is in several groups stands under the first."""
    fit, model, curves = report.fit, report.fit.model, report.curves or {}
    headings = [printable(name) for name in model.outputs or ["coefficient"]]
    rows = [[*headings, "feature"], [*_numbers(model.intercept), "(intercept)"]]
    seen: set[str] = set()
    for group, coefs in model.kept().items():
        alone = list(coefs) == [group]
        if not alone:
            rows.append([*[""] * len(headings), f"{printable(group)}:"])
        if group in curves:
            rows += [
                [*_numbers(height), f"  at {knot:.5g}"]
                for knot, height in zip(curves[group].knots, curves[group].heights, strict=True)
            ]
            continue
        rows += [
            [*_numbers(values), "  " * (not alone) + printable(name)]
            for name, values in coefs.items()
            if name not in seen and np.any(values)
        ]
        seen.update(coefs)
    scale = fit.objective.penalty.scale.name
    lines = [f"In the columns' own units, at {scale} {fit.alpha:.4g}."]
    if curves:
        lines.append("A curve is shown by its height at each knot, and is level beyond the ends.")
    if report.centres:
        means = (f"{printable(name)} {mean:.5g}" for name, mean in report.centres.items())
        lines.append(f"In a product, each number is taken less its mean: {', '.join(means)}.")
    return Table(rows, lines)


def _kernels(weights: dict[str, float]) -> Table:
    ranked = sorted((name for name in weights if weights[name]), key=lambda name: -weights[name])
    return Table([["weight", "kernel"], *([f"{weights[n]:.3f}", printable(n)] for n in ranked)])


def _numbers(values: Any) -> list[str]:
    return [f"{value:.5g}" for value in np.atleast_1d(values).tolist()]
