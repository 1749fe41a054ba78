"""The page of a sparse or kernel fit."""

from functools import partial

from finalist.errors import printable
from finalist.reports import fit_text as text
from finalist.reports.figures import Figures, counted
from finalist.reports.fit_report import FitReport
from finalist.reports.parts import Block, Fact, Page, Plot, Section, Table
from finalist.reports.plots.path import MOST_BARS, plot_cross_validation, plot_groups, plot_path
from finalist.reports.selection_page import assumptions_section, new_data_facts, tolerance_caption
from finalist.reports.selection_text import candidate_rows
from finalist.selection.result import Selection


def fit_page(report: FitReport) -> Page:
    fit, selection = report.fit, report.fit.selection
    holdout = fit.holdout.selection if fit.holdout else None
    groups, sections, facts = fit.model.groups, [], []
    if selection:
        level = Figures.of(selection).level
        facts = [
            Fact(level(selection.estimate), f"cross-validated {selection.measure}"),
            Fact(level(selection.candidates[0].estimate), f"with {text.null_model(selection)}"),
        ]
        sections.append(Section("Cross-validation", _cross_validation(report, selection)))
    if fit.trace and fit.trace.sizes.any():
        sections.append(Section("The coefficient path", [_path(report)]))
    if kept := _kept(report):
        sections.append(Section(f"The {report.noun}s kept", kept))
    sections.append(Section("The model", [text.model_table(report)]))
    if evidence := holdout or selection:
        facts += new_data_facts(evidence, holdout)
        sections.append(assumptions_section(evidence))
    return Page(
        f"A {fit.model.family} fit with {type(fit.objective.penalty).__name__}, "
        f"on {counted(fit.rows, 'row')}",
        f"{groups.kept.sum():,} of {counted(len(groups.names), report.noun)} "
        f"to predict {printable(report.target)}",
        text.verdict(report),
        facts,
        sections,
    )


def _cross_validation(report: FitReport, selection: Selection) -> list[Block]:
    caption = [
        f"Each dot is one model's {selection.measure} on rows that it was not trained on, "
        "the sparsest first. Lower is better.",
        *tolerance_caption(selection),
    ]
    rows = candidate_rows(selection, range(len(selection.candidates)))
    plot = Plot(partial(plot_cross_validation, report), " ".join(caption))
    return [plot, Table(rows, tags={selection.index: ["pick"]})]


def _path(report: FitReport) -> Plot:
    caption = (
        f"One line for each of the largest {report.noun}s, fitted on all training rows, "
        f"as far as the pick or a little past it. Grey ones are not in the pick. {_size(report)}"
    )
    return Plot(partial(plot_path, report), caption)


def _kept(report: FitReport) -> list[Block]:
    blocks: list[Block] = []
    if report.fit.trace and (count := report.fit.model.groups.kept.sum()):
        largest = f"The largest {MOST_BARS} of {count:,}. " if count > MOST_BARS else ""
        blocks.append(Plot(partial(plot_groups, report), largest + _size(report)))
    stability = text.stability_table(report.fit)
    return [*blocks, stability] if stability else blocks


def _size(report: FitReport) -> str:
    scaled = "Each coefficient is multiplied by its feature's standard deviation"
    if report.signed:
        return f"{scaled}."
    features = report.fit.model.groups.features.tolist()
    shared = " A shared feature counts in each." * (len(set(features)) < len(features))
    return f"{scaled}. Where a {report.noun} has several, its size is their norm.{shared}"
