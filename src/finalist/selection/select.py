"""Pick a candidate, and choose the method that can vouch for it."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from finalist.arrays import Floats, Integers
from finalist.bounds.arguments import checked_delta
from finalist.errors import InputError, suggestion
from finalist.risk.sampling import TOO_FEW_TO_RESAMPLE
from finalist.risk.table import LossTable, checked_table
from finalist.selection.assumptions import assumptions, bootstrap_obstacle, finite_sample_obstacle
from finalist.selection.bootstrap_t import bootstrap_evidence
from finalist.selection.bounded import betting_evidence
from finalist.selection.confidence import is_member, set_pvalues
from finalist.selection.evidence import Evidence, Question
from finalist.selection.pass_fail import counts_errors, pass_fail_evidence
from finalist.selection.resampling import Resamples, winners_luck
from finalist.selection.result import Candidate, Comparison, Guarantee, Selection
from finalist.selection.rule import Tolerance, checked_rule, rank
from finalist.selection.standard_errors import paired_standard_errors

Demand = Literal["finite-sample", "asymptotic"]


class _Verdict(NamedTuple):
    guarantee: Guarantee
    obstacle: str | None = None
    evidence: Evidence | None = None
    luck: float | None = None


def select(
    table: LossTable,
    *,
    tolerance: Tolerance = 0.0,
    confidence: float = 0.95,
    guarantee: Demand | None = None,
    baseline: str | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> Selection:
    """Pick the first candidate within `tolerance` of the best, and say how far to trust it.

    With `tolerance="1se"`, each candidate is allowed the standard error of its paired difference
    from the best.

    The figures stay true although the pick was made on the same rows. By default they carry
    the strongest guarantee that the table allows. `guarantee="finite-sample"` makes anything
    less an error; "asymptotic" asks for the bootstrap even where the loss has a range.
    `baseline` names a candidate, and the result then says whether the pick is surely better.
    `random_state` seeds the resamples, and never affects the pick.
    """
    delta, tolerance = checked_delta(confidence), checked_rule(tolerance)
    _check_demand(checked_table(table), guarantee)
    if baseline is not None and baseline not in table.names:
        problem = f"The baseline, {baseline!r}, is not a candidate."
        raise InputError(problem, suggestion(str(baseline), table.names))
    distinct = np.unique(table.copy_of)
    allowed = _tolerances(table, distinct) if tolerance == "1se" else tolerance
    risks, pick, best = rank(table, distinct, allowed)
    finite = np.isfinite(risks)
    columns = distinct[finite]
    position = int(finite[:pick].sum())
    allowed = allowed[finite] if isinstance(allowed, np.ndarray) else allowed
    question = Question(table, columns, risks[finite], position, allowed, delta, len(distinct))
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
        regret=question.regret(promised.excess) if promised else None,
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
        frontier=_frontier(table, risks[np.searchsorted(distinct, table.copy_of)]),
        baseline=None if baseline is None else _comparison(baseline, question, risk, promised),
    )


def _comparison(
    name: str, question: Question, risk: float, evidence: Evidence | None
) -> Comparison:
    """The baseline is fixed, so the n − 1 bounds that any pick has against it hold together."""
    table = question.table
    place = np.flatnonzero(question.columns == table.copy_of[table.names.index(name)])
    theirs = float(question.risks[place[0]]) if len(place) else math.inf
    least = None
    if evidence and len(place):  # else it is infinite, as the pick may yet prove to be
        least = 0.0 if place[0] == question.pick else 0.0 - float(evidence.excess[place[0]])
    lead = 0.0 if theirs == risk else theirs - risk
    return Comparison(name, _in_user_units(table, theirs), lead, least, (least or 0) > 0)


def _check_demand(table: LossTable, demand: Demand | None) -> None:
    if demand not in (None, "finite-sample", "asymptotic"):
        raise InputError(f"guarantee must be 'finite-sample' or 'asymptotic'; got {demand!r}.")
    if demand == "finite-sample" and (obstacle := finite_sample_obstacle(table)):
        raise InputError(f"There is no finite-sample guarantee: {obstacle[0]}.", obstacle[1])


def _judge(question: Question, demand: Demand | None, random: np.random.Generator) -> _Verdict:
    table = question.table
    if len(question.columns) == 0:
        return _Verdict("none", "No candidate has a finite risk, so the first stands in.")
    if table.origin == "training":
        return _Verdict("none", "Losses on training rows say nothing about new data.")
    obstacle = bootstrap_obstacle(table)
    # Sums of huge losses may overflow, and a constant resample has no spread to divide by.
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        finite_sample = demand != "asymptotic" and not finite_sample_obstacle(table)
        for_tails = not finite_sample and not obstacle
        resamples = Resamples.draw(question, random, for_tails=for_tails)
        luck = winners_luck(question, resamples)
        if finite_sample:
            method = pass_fail_evidence if counts_errors(table) else betting_evidence
            return _Verdict("finite-sample", None, method(question), luck)
        enough = table.sampling.units > TOO_FEW_TO_RESAMPLE
        evidence = bootstrap_evidence(question, resamples, random) if enough else None
    if evidence and table.sampling.time is not None and evidence.beaten.any():
        evidence = _with_block_contenders(evidence, question, random)
    if not obstacle and (evidence is None or not math.isfinite(evidence.bound)):
        obstacle = "The pick's losses vary too little, or too wildly, for the bootstrap."
    if obstacle and len(question.columns) > 1:
        obstacle += " The contenders are approximate."
    known_luck = luck if math.isfinite(luck) else None
    return _Verdict("none" if obstacle else "asymptotic", obstacle, evidence, known_luck)


def _with_block_contenders(
    evidence: Evidence, question: Question, random: np.random.Generator
) -> Evidence:
    """Keep all that the block confidence set keeps, as well."""
    pvalues = set_pvalues(question.table, question.columns, random)
    return replace(evidence, beaten=evidence.beaten & ~is_member(pvalues, question.delta))


def _tolerances(table: LossTable, columns: Integers) -> Floats:
    """Each candidate's standard error against the best. The boundary is inside, past rounding."""
    risks, _, best = rank(table, columns, 0.0)
    finite, errors = np.isfinite(risks), np.zeros(len(columns))
    if finite.any():
        base = int(finite[:best].sum())
        errors[finite] = paired_standard_errors(table, columns[finite], risks[finite], base)
    return errors * (1 + 1e-9)


def _frontier(table: LossTable, risks: Floats) -> tuple[str, ...] | None:
    if table.costs is None:
        return None
    order = np.lexsort((risks, table.costs))
    to_beat = np.minimum.accumulate(np.append(np.inf, risks[order[:-1]]))
    return tuple(table.names[j] for j in order[risks[order] < to_beat])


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
    costs = [None] * len(table.names) if table.costs is None else table.costs.tolist()
    positions = np.searchsorted(distinct, table.copy_of)
    return tuple(
        Candidate(
            name,
            _in_user_units(table, risks[position]),
            (float(ends[position, 0]), float(ends[position, 1])) if evidence else None,
            cost,
        )
        for name, position, cost in zip(table.names, positions, costs, strict=True)
    )
