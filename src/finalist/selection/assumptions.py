"""What must be true for a selection's figures to hold, and what stands in their way."""

import numpy as np

from finalist.risk.sampling import FEWEST_UNITS, SHORTEST_BLOCK, Sampling
from finalist.risk.table import LossTable
from finalist.selection.result import Guarantee

_LEAST_WEIGHT_SHARE = 0.25
_AMPLE_ROWS = 1000


def finite_sample_obstacle(table: LossTable) -> tuple[str, str] | None:
    """Why no finite-sample bound is to be had, and what would earn one."""
    if table.origin != "held-out":
        return "the losses are not from held-out rows", "Evaluate on rows kept out of training."
    if table.sampling.time is not None:
        return "rows in time order are not independent", "Drop `guarantee=`."
    if not table.measure.bounded:
        return f"the {table.measure.name} has no known range", "Declare one with `range=`."
    if table.sampling.largest_unit_weight is None:
        return "the weights have no known limit", "Declare one with `max_weight=`."
    return None


def bootstrap_obstacle(table: LossTable) -> str | None:
    """Why not even an asymptotic guarantee is to be had."""
    sampling = table.sampling
    if table.origin == "cross-validated":
        return "Cross-validated losses depend on each other through their shared training rows."
    if sampling.units >= FEWEST_UNITS:
        return _imbalance(sampling)
    if sampling.time is not None:
        fewest = FEWEST_UNITS * SHORTEST_BLOCK
        return f"Rows in time order need {fewest} distinct times, to make {FEWEST_UNITS} blocks."
    return f"The bootstrap needs {FEWEST_UNITS} independent units; there are {sampling.units}."


def _imbalance(sampling: Sampling) -> str | None:
    if sampling.weights is not None:
        # Weights this uneven have a tail, and the samples that missed it look the most reassuring.
        fair_share = min(np.count_nonzero(sampling.weights) * _LEAST_WEIGHT_SHARE, _AMPLE_ROWS)
        if (effective := sampling.effective_rows) < max(fair_share, FEWEST_UNITS):
            return f"The weights are so uneven that they count for {effective:.1f} rows."
    sizes = np.ones(1) if sampling.clusters is None else np.bincount(sampling.clusters)
    if sampling.largest_cluster**2 > sizes @ sizes:
        return f"A unit of {sampling.largest_cluster:,} rows in training outweighs those held out."
    return None


def assumptions(table: LossTable, guarantee: Guarantee, obstacle: str | None) -> tuple[str, ...]:
    """`obstacle` says why nothing is guaranteed, where that is so."""
    sentences = [obstacle] if obstacle else []
    sentences += _sampling(table.sampling, guarantee)
    if table.origin == "held-out":
        sentences.append("No candidate was trained, tuned or shortlisted on these rows.")
    if table.measure.assumed:
        sentences.append("Every value is 0 or 1, so each is taken to be a pass or fail.")
    elif guarantee == "finite-sample" and table.measure.range and not table.measure.pass_fail:
        low, high = table.measure.range
        sentences.append(f"On any row the {table.measure.name} is between {low:g} and {high:g}.")
    if guarantee == "asymptotic":
        sentences.append(
            "The sample is large enough to show how bad a row can be: "
            "rare disasters that it missed are not covered."
        )
    return (*sentences, *table.caveats)


def _sampling(sampling: Sampling, guarantee: Guarantee) -> list[str]:
    if sampling.time is not None:
        sentences = [
            "The losses behave the same way at all times, and will go on doing so.",
            f"The {sampling.units:,} blocks of consecutive times are nearly independent.",
        ]
    elif sampling.joins_copies:
        sentences = [
            f"Copies of a row were kept together, "
            f"which leaves {sampling.units:,} independent units, like those to come.",
            f"No unit has over {sampling.largest_cluster:,} rows. If rows repeat by chance, "
            "setting duplicates to 'independent' gives a tighter result.",
        ]
    elif sampling.clusters is not None:
        sentences = [f"The {sampling.units:,} clusters are independent, and like those to come."]
        if sampling.average == "clusters":
            sentences.append("Each cluster counts equally, whatever its size.")
        elif guarantee == "finite-sample":
            largest = np.bincount(sampling.clusters).max() / sampling.rows
            sentences.append(
                f"No new cluster has over {sampling.largest_cluster:,} rows."
                if sampling.largest_cluster > 1
                else "New clusters have the sizes seen here, "
                f"where the largest holds {100 * largest:.3g}% of the rows."
            )
    else:
        sentences = ["The rows are independent draws from the same source as the new data."]
    if sampling.weights is not None:
        sentences.append("The weights were fixed beforehand, and the risk is the weighted mean.")
    if sampling.weights is not None and guarantee == "asymptotic":
        sentences.append(
            "The heaviest rows were not missed; if they could have been, declare a largest weight."
        )
    if sampling.max_weight is not None:
        sentences.append(f"No row can weigh more than {sampling.max_weight:g}.")
    return sentences
