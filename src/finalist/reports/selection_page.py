"""The page of a selection, a race or a search."""

import math
from dataclasses import replace
from functools import partial

from finalist.errors import printable
from finalist.reports import selection_text as text
from finalist.reports.figures import Figures, counted
from finalist.reports.parts import Block, Bullets, Fact, Page, Plot, Prose, Section, Table
from finalist.reports.plots.candidates import MOST_NAMED, plot_candidates
from finalist.reports.plots.costs import plot_costs
from finalist.selection.confidence import ConfidenceSet
from finalist.selection.result import Selection

_LEADERS = 15


def selection_page(
    selection: Selection, order: str | None = None, holdout: Selection | None = None
) -> Page:
    """`order` says what set the order of preference; `holdout` is the pick alone on other rows."""
    order = order or ("that of the list" if selection.frontier is None else "ascending cost")
    listed = counted(len(selection.candidates), "candidate")
    sections = [Section("The candidates", _candidates(selection, order))]
    if selection.frontier:
        sections.append(Section(f"The {selection.measure} against cost", _costs(selection)))
    return Page(
        f"The pick of {listed}, on {counted(selection.rows, 'row')}",
        printable(selection.pick),
        text.verdict(selection, holdout),
        _facts(selection, holdout) if math.isfinite(selection.estimate) else [],
        [*sections, assumptions_section(holdout or selection)],
    )


def confidence_set_page(found: ConfidenceSet) -> Page:
    members, count = set(found.members), len(found.pvalues)
    rows = [[f"{pvalue:.3f}", printable(name)] for name, pvalue in found.pvalues.items()]
    tags = {row: ["contender"] for row, name in enumerate(found.pvalues) if name in members}
    table = Table([["p-value", "candidate"], *rows], tags=tags)
    return Page(
        f"A {100 * found.confidence:.10g}% confidence set",
        f"{len(members):,} of {counted(count, 'candidate')}",
        [text.contenders_sentence(found.members, count, found.guarantee)],
        sections=[Section("The candidates", [table]), assumptions_section(found)],
    )


def assumptions_section(result: Selection | ConfidenceSet) -> Section:
    blocks: list[Block] = [Prose([text.guarantee_sentence(result)]), Bullets(result.assumptions)]
    return Section("What must be true", blocks)


def new_data_facts(selection: Selection, holdout: Selection | None) -> list[Fact]:
    """What to expect of the pick, and the bound on it."""
    facts, evidence = [], holdout or selection
    level = Figures.of(evidence).level
    if holdout:
        facts.append(Fact(level(holdout.estimate), f"on {counted(holdout.rows, 'row')} held out"))
    elif selection.corrected is not None and len(selection.candidates) > 1:
        facts.append(Fact(level(selection.corrected), "without the winner's luck"))
    if evidence.bound is not None:
        sign = "≥" if evidence.higher_is_better else "≤"
        sure = text.with_confidence(evidence).lower()
        facts.append(Fact(f"{sign} {level(evidence.bound)}", f"on new data, {sure}"))
    return facts


def tolerance_caption(selection: Selection) -> list[str]:
    if selection.tolerance == "1se":
        return ["The tolerance is each candidate's own standard error, so no one band shows it."]
    width = Figures.of(selection).tolerance(selection.tolerance)
    band = f"The band is the tolerance of {width}: the pick is the most preferred inside it."
    return [band] if selection.tolerance else []


def _facts(selection: Selection, holdout: Selection | None) -> list[Fact]:
    facts = [
        Fact(Figures.of(selection).level(selection.estimate), f"{selection.measure} on these rows"),
        *new_data_facts(selection, holdout),
    ]
    if (count := len(selection.candidates)) > 1:
        facts.append(Fact(f"{len(selection.contenders):,} of {count:,}", "could be the true best"))
    return facts


def _candidates(selection: Selection, order: str) -> list[Block]:
    count, draw = len(selection.candidates), partial(plot_candidates, selection)
    key = [f"Each dot is a candidate's {selection.measure} on these rows, the best first."]
    if selection.bound is not None:
        sure = text.with_confidence(selection)
        key.append(f"{sure}, the lines hold every candidate's {selection.measure} on new data.")
    caption = " ".join(key + tolerance_caption(selection))
    plots = [Plot(draw, caption)]
    if count > MOST_NAMED:
        plots = [
            Plot(partial(draw, top=_LEADERS), f"The best {_LEADERS}, and the pick. {caption}"),
            Plot(draw, f"All {count:,} candidates, by rank."),
        ]
    contenders = set(selection.contenders)
    baseline = selection.baseline and selection.baseline.name
    tags = {
        row: ["pick"] * (each.name == selection.pick)
        + ["contender"] * (each.name in contenders)
        + ["baseline"] * (each.name == baseline)
        for row, each in enumerate(selection.candidates)
    }
    notes = ["# is the place in the order of preference. A contender could be the true best."]
    table = Table(text.candidate_rows(selection, range(count)), notes, tags)
    return [Prose(text.setting(selection, order)), *plots, table]


def _costs(selection: Selection) -> list[Block]:
    frontier = selection.frontier or ()
    tags = {row: ["pick"] for row, name in enumerate(frontier) if name == selection.pick}
    caption = " ".join([text.FRONTIER, "The line joins them.", *tolerance_caption(selection)])
    table = replace(text.frontier_table(selection), tags=tags)
    return [Plot(partial(plot_costs, selection), caption), table]
