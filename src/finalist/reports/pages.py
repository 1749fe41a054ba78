"""Which page each kind of result gets. A new kind registers its own here."""

from functools import singledispatch
from typing import Any

from finalist.reports.fit_page import fit_page
from finalist.reports.fit_report import FitReport, Fitted
from finalist.reports.parts import Page
from finalist.reports.plan_page import pilot_page, plan_page
from finalist.reports.results import selection_of
from finalist.reports.selection_page import confidence_set_page, selection_page
from finalist.selection.confidence import ConfidenceSet
from finalist.selection.planning import PilotPlan, Plan
from finalist.selection.result import Selection


@singledispatch
def page_of(result: Any, **wording: Any) -> Page:
    """`wording` is what only a command knows, such as what set the order of preference.

    An estimator is reported by its `fit_` if that has a page, and otherwise by its `selection_`.
    """
    fit = getattr(result, "fit_", None)
    if page_of.dispatch(type(fit)) is not page_of.dispatch(object):
        return page_of(fit, **wording)
    holdout = getattr(result, "holdout_", None)
    return selection_page(selection_of(result), holdout=holdout, **wording)


@page_of.register
def _page_of_fit(fitted: Fitted) -> Page:
    return fit_page(FitReport.of(fitted))


page_of.register(FitReport, fit_page)
page_of.register(Selection, selection_page)
page_of.register(ConfidenceSet, confidence_set_page)
page_of.register(Plan, plan_page)
page_of.register(PilotPlan, pilot_page)
