"""A selection in plain sentences, then its table."""

import math

from finalist.errors import printable
from finalist.reports.figures import Figures, aligned, counted
from finalist.risk.sampling import FEWEST_UNITS
from finalist.selection.result import Candidate, Selection

_MOST_NAMED = 6
_MOST_TABLED = 50


def selection_text(selection: Selection, order: str) -> str:
    """`order` says what set the order of preference."""
    figures = Figures.of(selection)
    paragraphs = [
        _verdict(selection, figures),
        _setting(selection, figures, order),
        _table(selection, figures),
        *([_frontier(selection, figures)] if selection.frontier else []),
        guarantee_lines(selection),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def guarantee_lines(selection: Selection) -> list[str]:
    method = f" ({selection.method})" if selection.method else ""
    head = f"Guarantee: {selection.guarantee}{method}."
    return [head, *(f"- {sentence}" for sentence in selection.assumptions)]


def bound_sentence(selection: Selection, figures: Figures) -> str:
    if selection.bound is None:
        return f"Nothing is promised about new data. {selection.assumptions[0]}"
    side = "at least" if selection.higher_is_better else "at most"
    return (
        f"{_confidence(selection)}, its {selection.measure} on new data is "
        f"{side} {figures.level(selection.bound)}."
    )


def _confidence(selection: Selection) -> str:
    about = "about " if selection.guarantee == "asymptotic" else ""
    return f"With {about}{100 * selection.confidence:.10g}% confidence"


def _verdict(selection: Selection, figures: Figures) -> list[str]:
    count, pick = len(selection.candidates), printable(selection.pick)
    if not math.isfinite(selection.estimate):
        return [f"No candidate has a finite {selection.measure}, so the first stands in: {pick}."]
    lines = []
    if len(selection.contenders) == count > 1:
        lines.append(
            f"These rows cannot tell the {count:,} candidates apart: any could be the best."
        )
    lines.append(
        f"Pick {pick}: its {selection.measure} is {figures.level(selection.estimate)} "
        f"on these {counted(selection.rows, 'row')}."
    )
    if selection.pick != selection.best:
        worse = "" if selection.regret is None else figures.difference(selection.regret)
        lines.append(
            f"It is the first within {figures.tolerance(selection.tolerance)} of the top scorer, "
            f"{printable(selection.best)}, on these rows"
            + (f"; up to {worse} worse on new data." if worse else ".")
        )
    if selection.frontier is not None:
        lines.append(_cost(selection))
    if selection.corrected is not None and count > 1:
        lines.append(
            f"Without the winner's luck, expect about {figures.level(selection.corrected)}."
        )
    if selection.units < selection.rows:
        lines.append(_units(selection))
    lines.append(bound_sentence(selection, figures))
    if selection.regret and count > 1:
        worse = figures.difference(selection.regret)
        lines.append(f"{_confidence(selection)}, it is at most {worse} worse than the true best.")
    if len(selection.contenders) < count:
        lines.append(_contenders(selection))
    return lines


def _cost(selection: Selection) -> str:
    costs = {each.name: f"{each.cost:.3g}" for each in selection.candidates}
    if selection.pick == selection.best:
        return f"It costs {costs[selection.pick]}."
    return f"It costs {costs[selection.pick]}, against the top scorer's {costs[selection.best]}."


def _units(selection: Selection) -> str:
    units = counted(selection.units, "independent unit")
    if selection.units >= FEWEST_UNITS:
        return f"The rows form {units}."
    return f"The rows form only {units}, so little can be promised, however many rows each has."


def _contenders(selection: Selection) -> str:
    names, count = selection.contenders, len(selection.candidates)
    roughly = " (approximate)" if selection.guarantee == "none" else ""
    listed = ", ".join(map(printable, names)) if len(names) <= _MOST_NAMED else "see * below"
    return f"{len(names):,} of the {count:,} could be the true best{roughly}: {listed}."


def _setting(selection: Selection, figures: Figures, order: str) -> list[str]:
    worst = _best_first(selection)[-1]
    direction = "Higher" if selection.higher_is_better else "Lower"
    if len(selection.candidates) == 1:
        return [f"{direction} {selection.measure} is better."]
    return [
        f"{direction} {selection.measure} is better. "
        f"The worst is {printable(worst.name)}, at {figures.level(worst.estimate)}.",
        f"The order of preference is {printable(order)}.",
    ]


def _frontier(selection: Selection, figures: Figures) -> list[str]:
    named = {candidate.name: candidate for candidate in selection.candidates}
    rows = [
        [f"{named[name].cost:.3g}", figures.level(named[name].estimate), printable(name)]
        for name in selection.frontier or ()
    ]
    head = "The frontier: on these rows, nothing as cheap does better than each of these."
    return [head, *aligned([["cost", selection.measure, "candidate"], *rows])]


def _best_first(selection: Selection) -> list[Candidate]:
    sign = -1 if selection.higher_is_better else 1
    return sorted(selection.candidates, key=lambda candidate: sign * candidate.estimate)


def _table(selection: Selection, figures: Figures) -> list[str]:
    tabled = {selection.pick, *(each.name for each in _best_first(selection)[:_MOST_TABLED])}
    contenders, bounded = set(selection.contenders), selection.bound is not None
    costed = selection.frontier is not None
    rows = [
        ["", "#", selection.measure, *["from", "to"] * bounded, *["cost"] * costed, "candidate"]
    ]
    for position, candidate in enumerate(selection.candidates, 1):
        if candidate.name in tabled:
            mark = ">" * (candidate.name == selection.pick) + "*" * (candidate.name in contenders)
            values = map(figures.level, [candidate.estimate, *(candidate.interval or ())])
            cost = [f"{candidate.cost:.3g}"] if costed else []
            rows.append([mark, str(position), *values, *cost, printable(candidate.name)])
    key = "> the pick; * could be the true best" + "; the intervals hold all together" * bounded
    hidden = len(selection.candidates) - len(tabled)
    return [*aligned(rows), key + "."] + [f"--json lists the other {hidden:,} too."] * (hidden > 0)
