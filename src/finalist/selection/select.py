"""Pick a candidate, and choose the method that can vouch for it."""

import math
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.errors import InputError
from finalist.risk.table import LossTable
from finalist.selection.assumptions import assumptions
from finalist.selection.bootstrap_t import bootstrap_evidence
from finalist.selection.bounded import betting_evidence
from finalist.selection.evidence import Evidence, Question
from finalist.selection.pass_fail import pass_fail_evidence
from finalist.selection.resampling import Resamples, winners_luck
from finalist.selection.result import Candidate, Guarantee, Selection
from finalist.selection.rule import checked_tolerance, rank

Demand = Literal["finite-sample", "asymptotic"]

_FEWEST_UNITS = 30


class _Verdict(NamedTuple):
    guarantee: Guarantee
    obstacle: str | None = None
    evidence: Evidence | None = None
    luck: float | None = None


def select(
    table: LossTable,
    *,
    tolerance: float = 0.0,
    confidence: float = 0.95,
    guarantee: Demand | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> Selection:
    """Pick the first candidate within `tolerance` of the best, and say how far to trust it.

    The figures stay true although the pick was made on the same rows. By default they carry
    the strongest guarantee that the table allows. `guarantee="finite-sample"` makes anything
    less an error; "asymptotic" asks for the bootstrap even where the loss has a range.
    `random_state` seeds the resamples, and never affects the pick.
    """
    if not isinstance(table, LossTable):
        raise InputError(
            f"select takes a LossTable; got {type(table).__name__}.",
            "Wrap losses in LossTable(...), or scores in LossTable.from_scores(...).",
        )
    tolerance, delta = checked_tolerance(tolerance), 1 - checked_confidence(confidence)
    _check_demand(table, guarantee)
    distinct = np.unique(table.copy_of)
    risks, pick, best = rank(table, distinct, tolerance)
    finite = np.isfinite(risks)
    columns = distinct[finite]
    position = int(finite[:pick].sum())
    question = Question(table, columns, risks[finite], position, tolerance, delta, len(distinct))
    verdict = _judge(question, guarantee, np.random.default_rng(random_state))

    measure, names, evidence = table.measure, table.names, verdict.evidence
    promised = evidence if verdict.guarantee != "none" else None
    risk = float(risks[pick])
    bound = max(min(promised.bound, measure.loss_range[1]), risk) if promised else math.inf
    corrected = None if verdict.luck is None else min(risk + max(verdict.luck, 0.0), bound)
    standing = columns[~evidence.beaten] if evidence else columns if finite.any() else distinct
    return Selection(
        pick=names[distinct[pick]],
        index=int(distinct[pick]),
        estimate=_in_user_units(table, risk),
        corrected=None if corrected is None else _in_user_units(table, corrected),
        bound=_in_user_units(table, bound) if promised else None,
        regret=promised.regret if promised else None,
        contenders=tuple(names[j] for j in np.flatnonzero(np.isin(table.copy_of, standing))),
        guarantee=verdict.guarantee,
        assumptions=assumptions(table, verdict.guarantee, verdict.obstacle),
        rows=table.rows,
        units=table.sampling.units,
        candidates=_candidates(table, distinct, risks, promised),
        best=names[distinct[best]],
        measure=measure.name,
        higher_is_better=measure.higher_is_better,
        pass_fail=measure.pass_fail,
        tolerance=tolerance,
        confidence=float(confidence),
        method=promised.method if promised else None,
    )


def checked_confidence(confidence: object) -> float:
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise InputError(
            f"The confidence must be at least 0.5 and below 1, such as 0.95; got {confidence!r}."
        )
    return float(confidence)


def _finite_sample_obstacle(table: LossTable) -> tuple[str, str] | None:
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


def _check_demand(table: LossTable, demand: Demand | None) -> None:
    if demand not in (None, "finite-sample", "asymptotic"):
        raise InputError(f"guarantee must be 'finite-sample' or 'asymptotic'; got {demand!r}.")
    if demand == "finite-sample" and (obstacle := _finite_sample_obstacle(table)):
        raise InputError(f"There is no finite-sample guarantee: {obstacle[0]}.", obstacle[1])


def _judge(question: Question, demand: Demand | None, random: np.random.Generator) -> _Verdict:
    table = question.table
    if len(question.columns) == 0:
        return _Verdict("none", "No candidate has a finite risk, so the first stands in.")
    if table.origin == "training":
        return _Verdict("none", "Losses on training rows say nothing about new data.")
    # Sums of huge losses may overflow, and a constant resample has no spread to divide by.
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        resamples = Resamples.draw(question, random)
        luck = winners_luck(question, resamples)
        if demand != "asymptotic" and not _finite_sample_obstacle(table):
            counted = table.measure.pass_fail and table.sampling.unit_weights is None
            method = pass_fail_evidence if counted else betting_evidence
            return _Verdict("finite-sample", None, method(question), luck)
        evidence = bootstrap_evidence(question, resamples) if table.sampling.units > 3 else None
    obstacle = _bootstrap_obstacle(table, evidence)
    if obstacle and len(question.columns) > 1:
        obstacle += " The contenders are approximate."
    known_luck = luck if math.isfinite(luck) else None
    return _Verdict("none" if obstacle else "asymptotic", obstacle, evidence, known_luck)


def _bootstrap_obstacle(table: LossTable, evidence: Evidence | None) -> str | None:
    if table.origin == "cross-validated":
        return "Cross-validated losses depend on each other through their shared training rows."
    if (units := table.sampling.units) < _FEWEST_UNITS:
        return f"The bootstrap needs {_FEWEST_UNITS} independent units; there are {units}."
    if evidence is None or not math.isfinite(evidence.bound):
        return "The pick's losses vary too little, or too wildly, for the bootstrap."
    return None


def _in_user_units(table: LossTable, loss: float) -> float:
    return float(table.measure.sign * loss) + 0.0  # never −0.0


def _candidates(
    table: LossTable, distinct: Integers, risks: Floats, evidence: Evidence | None
) -> tuple[Candidate, ...]:
    ends = np.full((len(risks), 2), np.inf)
    if evidence:
        limits = np.column_stack([evidence.lows, evidence.highs])
        ends[np.isfinite(risks)] = np.clip(limits, *table.measure.loss_range)
    ends = np.sort(table.measure.sign * ends + 0.0, axis=1)
    return tuple(
        Candidate(
            name,
            _in_user_units(table, risks[position]),
            (float(ends[position, 0]), float(ends[position, 1])) if evidence else None,
        )
        for name, position in zip(
            table.names, np.searchsorted(distinct, table.copy_of), strict=True
        )
    )
