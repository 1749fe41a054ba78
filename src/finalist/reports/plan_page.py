"""The pages of plans."""

from finalist.reports.parts import Fact, Page
from finalist.reports.plan_text import pilot_text, plan_text
from finalist.selection.planning import PilotPlan, Plan

_TITLE = "How many rows are needed"


def plan_page(plan: Plan) -> Page:
    return Page("A plan", _TITLE, plan_text(plan).splitlines())


def pilot_page(plan: PilotPlan, margin_given: bool | None = None) -> Page:
    counts = {"in the pilot": plan.rows, "needed in all": plan.rows_needed, "more": plan.more_rows}
    facts = [Fact(f"{rows:,}", f"rows {label}") for label, rows in counts.items() if rows]
    return Page("A plan from a pilot", _TITLE, pilot_text(plan, margin_given).splitlines(), facts)
