"""python -m benchmarks.calibration [RUNS]: print the tables of docs/calibration.md."""

import sys

from joblib import Parallel, delayed

from benchmarks.calibration import guarantees, textbook, traps
from benchmarks.calibration.coverage import coverage
from benchmarks.timing import print_table

RUNS = int(sys.argv[1]) if sys.argv[1:] else 2000
STATEMENTS = {name: name for name in ("bound", "regret", "contenders", "intervals")}


def table(title, cases, columns):
    jobs = (delayed(coverage)(case, RUNS, seed=1) for case in cases.values())
    results = zip(cases, Parallel(-1, return_as="generator")(jobs), strict=True)
    rows = (
        [name, *(f"{100 * shares[key]:.1f}" if key in shares else "" for key in columns)]
        for name, shares in results
    )
    print_table([title, *columns.values()], rows)


table("finite-sample", guarantees.FINITE_SAMPLE, STATEMENTS)
table("asymptotic", guarantees.ASYMPTOTIC, STATEMENTS)
table("baseline", guarantees.EXACT_GATES | guarantees.ASYMPTOTIC_GATES, {"lead": "least lead"})
table("confidence set", guarantees.CONFIDENCE_SETS, {"contenders": "all 20 kept"})
table(
    "other bounds", textbook.TEXTBOOK | textbook.HOLD_OUTS, {"bound": "bound", "regret": "regret"}
)
table("mistake", traps.TRAPS, {0: "with the mistake", 1: "finalist"})
