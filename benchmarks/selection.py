"""Selection: confidence sets against arch, the time of `select`, its margins, and racing."""

import tracemalloc
from functools import partial

import numpy as np
import polars as pl
from arch.bootstrap import MCS
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.calibration.samples import failures, one_ahead
from benchmarks.problems import DATA
from benchmarks.timing import interleaved, print_table
from finalist import LossTable, Search, bounds, confidence_set, race, select

random = np.random.default_rng(11)


def peak_megabytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.0f}"


def confidence_sets():
    for rows, candidates in [(5000, 200), (250, 10)]:
        losses = random.normal(np.linspace(0, 0.2, candidates), size=(rows, candidates))
        for method, theirs in [("range", "R"), ("max", "max")]:

            def peer(losses=losses, theirs=theirs):
                MCS(losses, 0.05, reps=1000, method=theirs, seed=0).compute()

            def own(losses=losses, method=method, **sampling):
                confidence_set(LossTable(losses, **sampling), method=method)

            slow, by_rows, by_blocks = interleaved(
                [peer, own, partial(own, time=np.arange(rows))], 3
            )
            yield (
                f"{rows:,} × {candidates}, {method}",
                f"{slow:.3g}",
                f"{by_rows:.3g} ({slow / by_rows:.3g}×)",
                f"{by_blocks:.3g} ({slow / by_blocks:.3g}×)",
                f"{peak_megabytes(peer)} / {peak_megabytes(own)}",
            )


def select_times():
    for rows, candidates in [(500, 20), (10_000, 1000), (1_000_000, 20)]:
        values = random.random((rows, candidates)) * np.linspace(0.9, 1, candidates)
        tables = [
            partial(LossTable, values < 0.1),
            partial(LossTable, values, range=(0, 1)),
            partial(LossTable, -np.log(values)),
            partial(LossTable, values, range=(0, 1), weights=random.random(rows), max_weight=1),
            partial(LossTable, values, time=np.arange(rows)),
        ]
        seconds = interleaved([lambda make=make: select(make()) for make in tables], 3)
        yield f"{rows:,} × {candidates:,}", *(f"{each:.3g}" for each in seconds)


def margins():
    def row(title, rows, risks, figure, textbook, correlation=0.0):
        picks = [select(LossTable(failures(random, rows, risks, correlation))) for _ in range(20)]
        ours = np.mean([figure(pick) for pick in picks])
        return title, f"{100 * ours:.2f}", f"{100 * textbook:.2f}", f"{ours / textbook:.2f}"

    for title, rows, risks in [
        ("500 × 1,000, all tied", 500, np.full(1000, 0.1)),
        ("2,000 × 100, all tied", 2000, np.full(100, 0.1)),
        ("10,000 × 1,000, all tied", 10_000, np.full(1000, 0.1)),
        ("10,000 × 1,000, a winner 0.1 ahead", 10_000, one_ahead(1000, 0.1, 0.1)),
        ("10,000 × 1,000, a winner 0.05 ahead", 10_000, one_ahead(1000, 0.1, 0.05)),
    ]:
        one_sided = bounds.hoeffding(rows, len(risks), confidence=0.9)
        yield row(
            f"bound − estimate, {title}", rows, risks, lambda s: s.bound - s.estimate, one_sided
        )
    title, risks = (
        "regret, 2,000 × 100, correlation 0.95, the best 0.02 ahead",
        one_ahead(100, 0.1, 0.02),
    )
    yield row(title, 2000, risks, lambda s: s.regret, bounds.agnostic(2000, 100), 0.95)


def races():
    def row(title, tables, tolerance=0.0):
        def once(losses, seed):
            entries = [column.__getitem__ for column in losses.T]
            return race(entries, np.arange(len(losses)), tolerance=tolerance, random_state=seed)

        used = np.mean([once(losses, seed).evaluations for seed, losses in enumerate(tables)])
        seconds = interleaved([partial(once, tables[0], 0)], 1)[0]
        return (
            title,
            f"{used:,.0f} of {tables[0].size:,}",
            f"{tables[0].size / used:.1f}×",
            f"{seconds:.2g}",
        )

    for correlation in (0.0, 0.5):
        tables = [
            failures(random, 5000, np.linspace(0.1, 0.3, 100), correlation) for _ in range(10)
        ]
        yield row(f"5,000 × 100, risks 0.1 to 0.3, correlation {correlation:g}", tables)
    frame = pl.read_csv(DATA / "cifar10_predictions.csv")
    errors = frame.drop("example_id", "label").to_numpy() != frame.select("label").to_numpy()
    yield row("CIFAR-10, 10,000 × 30", [errors] * 10)


def searches():
    (X, y), tree = load_digits(return_X_y=True), DecisionTreeClassifier(random_state=0)
    options = {"param_grid": {"max_depth": range(1, 13)}, "cv": StratifiedKFold(5)}
    peer, own = interleaved(
        [partial(kind(tree, **options).fit, X, y) for kind in (GridSearchCV, Search)]
    )
    yield "12 trees, 5 folds, digits", f"{peer:.2f}", f"{own:.2f}"


def main():
    header = "confidence set", "arch, s", "by rows, s", "by blocks, s", "peak MB, arch / finalist"
    print_table(header, confidence_sets())
    print_table(
        ["`select`, s", "pass/fail", "a range", "no range", "weights", "time"], select_times()
    )
    print_table(["at risk 0.1, in points", "finalist", "Hoeffding", "ratio"], margins())
    print_table(["race", "evaluations", "saving", "overhead, s"], races())
    print_table(["search", "GridSearchCV, s", "Search, s"], searches())
