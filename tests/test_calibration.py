"""A quick, seeded part of the calibration suite. `make calibration` runs all of it at length."""

import pytest
from scipy import stats

from benchmarks.calibration import guarantees, textbook, traps
from benchmarks.calibration.coverage import coverage

CASES = {
    **{
        name: (case, 0.95, 120)
        for name, case in (
            guarantees.FINITE_SAMPLE | guarantees.EXACT_GATES | textbook.TEXTBOOK
        ).items()
    },
    **{
        name: (case, 0.92, 60)
        for name, case in (
            guarantees.ASYMPTOTIC
            | guarantees.ASYMPTOTIC_GATES
            | guarantees.CONFIDENCE_SETS
            | textbook.HOLD_OUTS
        ).items()
        if "one candidate" not in name
    },
}
SUBTLE = "out-of-fold losses are taken as independent"  # it takes thousands of runs to show


def least_believable(rate, runs):
    return stats.binom.ppf(0.002, runs, rate) / runs


@pytest.mark.parametrize("name", CASES)
def test_coverage(name):
    case, promised, runs = CASES[name]
    assert min(coverage(case, runs).values()) >= least_believable(promised, runs)


@pytest.mark.parametrize("name", traps.TRAPS)
def test_each_trap_catches_the_mistake_and_not_finalist(name):
    mistaken, ours = coverage(traps.TRAPS[name], 60).values()
    assert ours >= least_believable(0.95, 60)
    assert mistaken < (ours if name == SUBTLE else least_believable(0.95, 60))
