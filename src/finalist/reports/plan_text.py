"""Plans in plain sentences."""

from finalist.errors import printable
from finalist.reports.figures import Figures, counted
from finalist.selection.planning import PilotPlan, Plan


def plan_text(plan: Plan) -> str:
    margin = f"{plan.margin:g}"
    needs = [
        (
            plan.rows_for_bound,
            f"the bound on a failure rate of {plan.risk} is within {margin} of it",
        ),
        (plan.rows_for_estimates, f"every mean loss is within {margin} of its true risk"),
        (plan.rows_for_regret, f"the pick is within {margin} of the true best"),
        (plan.rows_if_no_errors, f"a candidate with no errors has a risk of at most {margin}"),
    ]
    listed = f"a class of VC dimension {plan.vc_dimension}"
    if plan.candidates is not None:
        listed = counted(plan.candidates, "candidate")
    return "\n".join(
        [
            f"For {listed}, with {100 * plan.confidence:.10g}% confidence:",
            *(f"- on {counted(rows, 'row')}, {claim}." for rows, claim in needs if rows),
            "The rows must be independent, and the loss between 0 and 1.",
            "A pilot file gives a smaller number where the candidates mostly agree.",
        ]
    )


def pilot_text(plan: PilotPlan, margin_given: bool | None) -> str:
    """`margin_given` is None where the caller cannot tell."""
    pair = f"{printable(plan.first)} and {printable(plan.second)}"
    gap = Figures(plan.pass_fail, 0).tolerance(float(f"{plan.gap:.3g}"))
    state = "already separate" if plan.separated else "do not separate"
    lines = [f"These {plan.rows:,} rows {state} the top two, {pair}."]
    if plan.rows_needed is None:
        lines.append("They tie exactly. Give --margin, the least difference that would matter.")
    elif margin_given is not False or not plan.separated:
        lines += [
            f"If they truly differ by {gap}, about {plan.rows_needed:,} rows ({plan.more_rows:,} "
            f"more) give an {plan.power:.0%} chance of showing it "
            f"with {100 * plan.confidence:.10g}% confidence.",
            "Fix the number before you look: adding rows until the two separate voids the bounds.",
        ]
        if plan.units < plan.rows:
            lines.append(
                f"The pilot has {counted(plan.units, 'independent unit')}; new rows need new ones."
            )
        if margin_given is False:
            lines.append(
                "That gap is the pilot's own, and the true one may be smaller; see --margin."
            )
    return "\n".join(lines)
