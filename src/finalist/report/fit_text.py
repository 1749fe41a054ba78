"""A sparse fit in plain sentences, then its coefficients."""

from finalist.errors import printable
from finalist.models.sparse.tuning import NO_FEATURES, SparseFit
from finalist.report.figures import Figures, aligned, counted
from finalist.report.selection_text import bound_sentence, guarantee_lines
from finalist.selection.result import Selection


def fit_text(fit: SparseFit, selection: Selection, target: str) -> str:
    """`selection` is the fit's own choice of α."""
    kept = fit.model.kept()
    evidence = fit.holdout.selection if fit.holdout else selection
    paragraphs = [
        [_summary(fit, len(kept), target), *_cross_validation(selection), *_new_data(fit)],
        _coefficients(fit, kept),
        guarantee_lines(evidence),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _summary(fit: SparseFit, kept: int, target: str) -> str:
    model = fit.model
    groups = len(model.groups.names)
    noun = "feature" if groups == len(model.groups.features) else "group"
    outcome = printable(target)
    if model.classes is not None:
        outcome = f"the log-odds that {outcome} is {printable(str(model.classes[1]))}"
    return (
        f"Kept {kept:,} of {counted(groups, noun)} to predict {outcome}, "
        f"fitted on {counted(fit.rows, 'row')}."
    )


def _cross_validation(selection: Selection) -> list[str]:
    figures, null = Figures.of(selection), selection.candidates[0].estimate
    lines = [
        f"Its cross-validated {selection.measure} is {figures.level(selection.estimate)}, "
        f"against {figures.level(null)} with no features{_saving(selection.estimate, null)}."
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
    if selection.index == len(selection.candidates) - 1:
        lines.append("The weakest penalty tried did best, so these rows may need no penalty.")
    return lines


def _new_data(fit: SparseFit) -> list[str]:
    if fit.holdout is None:
        return ["For a bound on new data, keep some rows out of training: --holdout 0.2."]
    selection, null = fit.holdout
    figures = Figures.of(selection)
    return [
        f"On {counted(selection.rows, 'row')} held out, it is {figures.level(selection.estimate)}, "
        f"against {figures.level(null)} with no features{_saving(selection.estimate, null)}.",
        bound_sentence(selection, figures),
    ]


def _saving(loss: float, null: float) -> str:
    if not 0 < null < float("inf") or loss == null:
        return ""
    return f" ({abs(1 - loss / null):.0%} {'less' if loss < null else 'more'})"


def _coefficients(fit: SparseFit, kept: dict[str, dict[str, float]]) -> list[str]:
    rows = [["coefficient", "feature"], [f"{fit.model.intercept:.5g}", "(intercept)"]]
    for group, coefs in kept.items():
        alone = list(coefs) == [group]
        if not alone:
            rows.append(["", f"{printable(group)}:"])
        rows += [
            [f"{coef:.5g}", "  " * (not alone) + printable(name)] for name, coef in coefs.items()
        ]
    return [*aligned(rows), f"In the columns' own units, at alpha {fit.alpha:.4g}."]
