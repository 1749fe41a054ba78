"""How many rows a question needs."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from finalist import bounds
from finalist.bounds.arguments import checked_count, checked_delta, checked_margin, fewest_rows
from finalist.bounds.betting import bets_for
from finalist.bounds.binomial import SCREENING_SHARE
from finalist.display import Displayed
from finalist.errors import InputError
from finalist.risk.sampling import FEWEST_UNITS
from finalist.risk.table import LossTable, checked_table
from finalist.selection.assumptions import finite_sample_obstacle
from finalist.selection.pass_fail import counts_errors
from finalist.selection.rule import rank
from finalist.selection.select import select
from finalist.selection.standard_errors import paired_standard_errors

POWER = 0.8


@dataclass(frozen=True)
class Plan(Displayed):
    """Independent rows needed, for losses in [0, 1]. A figure that does not apply is None."""

    margin: float
    confidence: float
    candidates: int | None
    vc_dimension: int | None
    risk: float | None
    rows_for_estimates: int
    """Every candidate's mean loss is then within the margin of its risk."""
    rows_for_regret: int
    """The pick's risk is then within the margin of the best."""
    rows_if_no_errors: int | None
    """A candidate with no error on so many rows has a risk within the margin of zero."""
    rows_for_bound: int | None
    """The exact bound on a pass/fail pick that fails at the rate `risk` is then within it."""


@dataclass(frozen=True)
class PilotPlan(Displayed):
    """A forecast, not a guarantee: it takes the pilot's gap and spread for the true ones."""

    first: str
    second: str
    gap: float
    """The difference to detect: the margin if one was given, else that between the two."""
    separated: bool
    """Whether the pilot already rules out the second as the true best."""
    rows: int
    units: int
    """The pilot's independent rows, clusters or blocks. New rows must come in the same sizes."""
    rows_needed: int | None
    """In all, for a chance of `power` that `select` rules it out. None if the gap is zero."""
    more_rows: int | None
    power: float
    confidence: float
    pass_fail: bool


def plan(
    margin: float,
    *,
    candidates: int | None = None,
    vc_dimension: int | None = None,
    risk: float | None = None,
    confidence: float = 0.95,
) -> Plan:
    """The rows that `margin` needs, for so many `candidates` or a class of that `vc_dimension`."""
    asked = checked_margin(margin), float(confidence), candidates, vc_dimension, risk
    if candidates is not None and vc_dimension is None:
        return Plan(
            *asked,
            bounds.hoeffding_rows(margin, candidates, confidence=confidence),
            bounds.agnostic_rows(margin, candidates, confidence=confidence),
            bounds.realizable_rows(margin, candidates, confidence=confidence),
            None if risk is None else _binomial_rows(margin, candidates, risk, confidence),
        )
    if candidates is not None or vc_dimension is None:
        raise InputError("Say how long the list is.", "Give `candidates=` or `vc_dimension=`.")
    if risk is not None:
        raise InputError("A risk helps only with a finite list.", "Drop `risk=`.")
    estimates, regret = (
        bounds.uniform_convergence_rows(each, vc_dimension, confidence=confidence)
        for each in (margin, margin / 2)
    )
    return Plan(*asked, estimates, regret, None, None)


def _binomial_rows(margin: float, candidates: int, risk: float, confidence: float) -> int:
    """At the level of the local binomial bound when all candidates tie, which is its worst."""
    if not 0 <= risk < 1:
        raise InputError(f"The risk must be at least 0 and below 1, such as 0.1; got {risk!r}.")
    budget = (1 - SCREENING_SHARE) * checked_delta(confidence)
    level = math.exp(math.log(budget) - math.log(checked_count(candidates, "candidates")))
    return fewest_rows(lambda m: bool(bounds.binomial_upper(risk * m, m, level) <= risk + margin))


def plan_from_pilot(
    table: LossTable, *, margin: float | None = None, confidence: float = 0.95
) -> PilotPlan:
    """How many rows like the pilot's would separate its top two candidates."""
    distinct = np.unique(checked_table(table).copy_of)
    columns = distinct[np.isfinite(table.magnitudes[distinct])]
    if len(columns) < 2 or table.sampling.units < 2:
        raise InputError(
            "A pilot needs two candidates with finite risks, and two independent rows."
        )
    if margin is not None and not 0 < margin < math.inf:
        raise InputError(f"The margin must be a finite number above 0; got {margin!r}.")
    risks = rank(table, columns, 0.0).risks
    top = np.argsort(risks, kind="stable")[:2]
    first, second = (table.names[column] for column in columns[top])
    gap = float(np.ptp(risks[top])) if margin is None else margin
    needed = None
    if gap > 0:
        error = float(paired_standard_errors(table, columns[top], risks[top], 0)[1])
        level = checked_delta(confidence) / (len(distinct) - 1)
        units = _units_needed(table, gap, error * math.sqrt(table.sampling.units), level)
        needed = math.ceil(units * table.rows / table.sampling.units)
    separated = second not in select(table, confidence=confidence).contenders
    more = 0 if separated and margin is None else needed and max(needed - table.rows, 0)
    facts = POWER, float(confidence), table.measure.pass_fail
    return PilotPlan(
        first, second, gap, separated, table.rows, table.sampling.units, needed, more, *facts
    )


def _units_needed(table: LossTable, gap: float, spread: float, level: float) -> int:
    """By the normal approximation to the test that `select` would use."""
    luck, quantile = float(ndtri(POWER)), -float(ndtri(level))
    if finite_sample_obstacle(table):
        return max(math.ceil(((quantile + luck) * spread / gap) ** 2), FEWEST_UNITS)
    size = math.hypot(spread, gap)  # the root mean square of the differences
    if counts_errors(table):
        # The sign test, with its correction for continuity.
        return fewest_rows(
            lambda m: m * gap - 1 >= math.sqrt(m) * (quantile * size + luck * spread)
        )
    low, high = table.measure.loss_range
    weights, largest = table.sampling.unit_weights, table.sampling.largest_unit_weight or 1.0
    stake = (1.0 if weights is None else float(weights[weights > 0].mean()) / largest) / (
        high - low
    )

    def wealth_suffices(units: int) -> bool:
        bets = stake * bets_for(units)
        growth = np.log1p(bets * gap) - (bets * spread) ** 2 / 2
        logs = units * growth - luck * math.sqrt(units) * bets * spread
        return bool(np.logaddexp.reduce(logs) >= math.log(len(bets) / level))

    return fewest_rows(wealth_suffices)
