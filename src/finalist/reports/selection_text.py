"""A selection in plain sentences, then its table."""

import math
from collections.abc import Iterable, Sequence

from finalist.errors import printable
from finalist.reports.figures import Figures, aligned, counted
from finalist.reports.parts import Table
from finalist.risk.sampling import FEWEST_UNITS
from finalist.selection.confidence import ConfidenceSet
from finalist.selection.racing.outcome import Race
from finalist.selection.result import Candidate, Comparison, Guarantee, Selection

FRONTIER = "The frontier: on these rows, nothing as cheap does better than each of these."
_MOST_NAMED = 6
_MOST_TABLED = 50
_ENDINGS = {
    "settled": "the pick was settled",
    "rows": "the rows ran out",
    "budget": "the budget ran out",
}


def selection_text(selection: Selection, order: str) -> str:
    """`order` says what set the order of preference."""
    paragraphs = [
        verdict(selection),
        setting(selection, order),
        _table(selection),
        *([[FRONTIER, *frontier_table(selection).lines()]] if selection.frontier else []),
        guarantee_lines(selection),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def guarantee_sentence(result: Selection | ConfidenceSet) -> str:
    return f"Guarantee: {result.guarantee}{f' ({result.method})' if result.method else ''}."


def guarantee_lines(selection: Selection) -> list[str]:
    return [guarantee_sentence(selection), *(f"- {each}" for each in selection.assumptions)]


def bound_sentence(selection: Selection, figures: Figures) -> str:
    if selection.bound is None:
        return f"Nothing is promised about new data. {selection.assumptions[0]}"
    side = "at least" if selection.higher_is_better else "at most"
    return (
        f"{with_confidence(selection)}, its {selection.measure} on new data is "
        f"{side} {figures.level(selection.bound)}."
    )


def with_confidence(selection: Selection) -> str:
    about = "about " if selection.guarantee == "asymptotic" else ""
    return f"With {about}{100 * selection.confidence:.10g}% confidence"


def verdict(selection: Selection, holdout: Selection | None = None) -> list[str]:
    """`holdout` is the pick alone, on rows that had no part in making it."""
    figures = Figures.of(selection)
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
    if selection.baseline:
        lines += _against_baseline(selection, selection.baseline, figures)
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
    if holdout:
        held_out = Figures.of(holdout).level(holdout.estimate)
        lines.append(f"On {counted(holdout.rows, 'row')} held out, it is {held_out}.")
    evidence = holdout or selection
    lines.append(bound_sentence(evidence, Figures.of(evidence)))
    if selection.regret and count > 1:
        worse = figures.difference(selection.regret)
        sure = with_confidence(selection)
        lines.append(f"{sure}, it is at most {worse} worse than the true best.")
    if len(selection.contenders) < count:
        lines.append(contenders_sentence(selection.contenders, count, selection.guarantee))
    if isinstance(selection, Race):
        used = counted(selection.evaluations, "evaluation")
        lines.append(f"The race ended after {used}, when {_ENDINGS[selection.ended_by]}.")
    return lines


def _against_baseline(selection: Selection, baseline: Comparison, figures: Figures) -> list[str]:
    if baseline.name == selection.pick:
        return ["It is the baseline itself, so nothing would change."]
    whom = f"the baseline, {printable(baseline.name)} ({figures.level(baseline.estimate)})"
    lead, least = baseline.lead, baseline.least_lead
    if math.isinf(lead):
        whom = f"the baseline, {printable(baseline.name)}, whose {selection.measure} is infinite"
        return [f"It is ahead of {whom}; but that shows no lead, as the pick's could be too."]
    here = "They tie on these rows"
    if lead:
        here = f"It is {figures.gap(abs(lead))} {'better' if lead > 0 else 'worse'} on these rows"
    shown = "surely" if baseline.surely_better else "not shown to be"
    if least is None:
        new = "nothing is promised about the difference on new data"
    else:
        side = "at least {} better" if least > 0 else "at most {} worse" if least else "no worse"
        sure = with_confidence(selection).lower()
        new = f"{sure}, it is {side.format(figures.gap(abs(least)))} on new data"
    return [f"It is {shown} better than {whom}.", f"{here}; {new}."]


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


def contenders_sentence(names: Sequence[str], count: int, guarantee: Guarantee) -> str:
    roughly = " (approximate)" if guarantee == "none" else ""
    listed = ", ".join(map(printable, names)) if len(names) <= _MOST_NAMED else "see the table"
    return f"{len(names):,} of the {count:,} could be the true best{roughly}: {listed}."


def setting(selection: Selection, order: str) -> list[str]:
    figures, worst = Figures.of(selection), best_first(selection)[-1]
    direction = "Higher" if selection.higher_is_better else "Lower"
    if len(selection.candidates) == 1:
        return [f"{direction} {selection.measure} is better."]
    return [
        f"{direction} {selection.measure} is better. "
        f"The worst is {printable(worst.name)}, at {figures.level(worst.estimate)}.",
        f"The order of preference is {printable(order)}.",
    ]


def frontier_table(selection: Selection) -> Table:
    figures = Figures.of(selection)
    named = {candidate.name: candidate for candidate in selection.candidates}
    rows = [
        [f"{named[name].cost:.3g}", figures.level(named[name].estimate), printable(name)]
        for name in selection.frontier or ()
    ]
    return Table([["cost", selection.measure, "candidate"], *rows])


def best_first(selection: Selection) -> list[Candidate]:
    sign = -1 if selection.higher_is_better else 1
    return sorted(selection.candidates, key=lambda candidate: sign * candidate.estimate)


def candidate_rows(selection: Selection, indices: Iterable[int]) -> list[list[str]]:
    """The headings, then a row for each of these candidates."""
    figures, bounded = Figures.of(selection), selection.bound is not None
    costed = selection.frontier is not None
    seen = selection.rows_evaluated if isinstance(selection, Race) else {}
    extras = ["from", "to"] * bounded + ["cost"] * costed + ["rows"] * bool(seen)
    rows = [["#", selection.measure, *extras, "candidate"]]
    for index in indices:
        candidate = selection.candidates[index]
        values = [*map(figures.level, [candidate.estimate, *(candidate.interval or ())])]
        values += [f"{candidate.cost:.3g}"] if costed else []
        values += [f"{seen[candidate.name]:,}"] if seen else []
        rows.append([str(index + 1), *values, printable(candidate.name)])
    return rows


def _table(selection: Selection) -> list[str]:
    tabled = {selection.pick, *(each.name for each in best_first(selection)[:_MOST_TABLED])}
    tabled |= {selection.baseline.name} if selection.baseline else set()
    contenders, bounded = set(selection.contenders), selection.bound is not None
    names = {j: each.name for j, each in enumerate(selection.candidates) if each.name in tabled}
    marks = (">" * (name == selection.pick) + "*" * (name in contenders) for name in names.values())
    cells = zip(["", *marks], candidate_rows(selection, names), strict=True)
    rows = [[mark, *row] for mark, row in cells]
    key = "> the pick; * could be the true best" + "; the intervals hold all together" * bounded
    hidden = len(selection.candidates) - len(tabled)
    return [*aligned(rows), key + "."] + [f"--json lists the other {hidden:,} too."] * (hidden > 0)
