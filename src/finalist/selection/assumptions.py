"""What must be true for a selection's figures to hold, in short sentences."""

from finalist.risk.sampling import Sampling
from finalist.risk.table import LossTable
from finalist.selection.result import Guarantee


def assumptions(table: LossTable, guarantee: Guarantee, obstacle: str | None) -> tuple[str, ...]:
    """`obstacle` says why nothing is guaranteed, where that is so."""
    sentences = [obstacle] if obstacle else []
    sentences += _sampling(table.sampling, guarantee)
    if table.origin == "held-out":
        sentences.append("No candidate was trained, tuned or shortlisted on these rows.")
    if table.pass_fail_assumed:
        sentences.append("Every value is 0 or 1, so each row is taken to be pass or fail.")
    elif guarantee == "finite-sample" and table.measure.range and not table.measure.pass_fail:
        low, high = table.measure.range
        sentences.append(f"On any row the {table.measure.name} is between {low:g} and {high:g}.")
    if guarantee == "asymptotic":
        sentences.append(
            "The sample is large enough to show how bad a row can be: "
            "rare disasters that it missed are not covered."
        )
    return tuple(sentences)


def _sampling(sampling: Sampling, guarantee: Guarantee) -> list[str]:
    if sampling.time is not None:
        sentences = [
            "The losses behave the same way at all times, and will go on doing so.",
            f"The {sampling.units:,} blocks of consecutive times are nearly independent.",
        ]
    elif sampling.clusters is not None:
        sentences = [f"The {sampling.units:,} clusters are independent, and like those to come."]
        if sampling.average == "clusters":
            sentences.append("Each cluster counts equally, whatever its size.")
        elif guarantee == "finite-sample":
            sentences.append("New clusters have the sizes seen here.")
    else:
        sentences = ["The rows are independent draws from the same source as the new data."]
    if sampling.weights is not None:
        sentences.append("The weights were fixed beforehand, and the risk is the weighted mean.")
    if sampling.max_weight is not None:
        sentences.append(f"No row can weigh more than {sampling.max_weight:g}.")
    return sentences
