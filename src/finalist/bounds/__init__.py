"""Bounds as pure functions of counts and means. Each `*_rows` inverts its namesake."""

from finalist.bounds.binomial import binomial_lower, binomial_upper, hypergeometric_upper
from finalist.bounds.complexity import rademacher, rademacher_complexity, rademacher_rows
from finalist.bounds.finite import (
    agnostic,
    agnostic_rows,
    hoeffding,
    hoeffding_rows,
    realizable,
    realizable_rows,
)
from finalist.bounds.growth import SeenGrowth, seen_growth
from finalist.bounds.structural import StructuralChoice, structural_risk, structural_risk_rows
from finalist.bounds.vc import (
    log_sauer_shelah,
    log_sauer_shelah_power,
    log_uniform_convergence,
    sauer_shelah,
    sauer_shelah_rows,
    uniform_convergence,
    uniform_convergence_rows,
)

__all__ = [
    "SeenGrowth",
    "StructuralChoice",
    "agnostic",
    "agnostic_rows",
    "binomial_lower",
    "binomial_upper",
    "hoeffding",
    "hoeffding_rows",
    "hypergeometric_upper",
    "log_sauer_shelah",
    "log_sauer_shelah_power",
    "log_uniform_convergence",
    "rademacher",
    "rademacher_complexity",
    "rademacher_rows",
    "realizable",
    "realizable_rows",
    "sauer_shelah",
    "sauer_shelah_rows",
    "seen_growth",
    "structural_risk",
    "structural_risk_rows",
    "uniform_convergence",
    "uniform_convergence_rows",
]
