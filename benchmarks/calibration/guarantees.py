"""One case or more for every kind of rows and loss that earns a guarantee."""

from functools import partial

import numpy as np
from scipy.special import ndtri

from benchmarks.calibration import samples
from finalist import LossTable, confidence_set, race, select

ROWS = 500
FIFTY_CLUSTERS = np.repeat(np.arange(50), np.tile([2, 5, 8, 13, 22], 10))


def verdicts(selection, risks, guarantee):
    """Which of a selection's statements are true. Contenders promise one true best: the last."""
    assert selection.guarantee == guarantee
    risks = np.broadcast_to(risks, len(selection.candidates))
    best = len(risks) - 1 - risks[::-1].argmin()
    lows, highs = np.array([each.interval for each in selection.candidates]).T
    return {
        "bound": risks[selection.index] <= selection.bound,
        "regret": risks[selection.index] - risks.min() <= selection.regret,
        "contenders": selection.candidates[best].name in selection.contenders,
        "intervals": ((lows <= risks) & (risks <= highs)).all(),
    }


def exact(table, risks, **options):
    return verdicts(select(table, **options), risks, "finite-sample")


def approximate(table, risks):
    return verdicts(select(table), risks, "asymptotic")


def pass_fail(risks, random, correlation=0.0, **options):
    return exact(LossTable(samples.failures(random, ROWS, risks, correlation)), risks, **options)


def in_a_range(shape, random):
    risks = samples.one_ahead(10, 0.1, 0.02)
    losses = random.beta(shape * risks, shape * (1 - risks), (ROWS, 10))
    return exact(LossTable(10 * losses - 3, range=(-3, 7)), 10 * risks - 3)


def weighted(declared, random):
    losses, weights, risk = samples.harder_when_heavy(random, ROWS, 10, 0.1, 5.0)
    table = LossTable(losses, weights=weights, max_weight=5 if declared else None)
    return (exact if declared else approximate)(table, risk)


def weighted_one_ahead(random):
    risks, weights = samples.one_ahead(3, 0.2, 0.05), random.uniform(0.2, 1, ROWS)
    table = LossTable(samples.failures(random, ROWS, risks), weights=weights, max_weight=1)
    return exact(table, risks)


def uneven_clusters(random):
    losses, clusters, risk = samples.harder_when_large(random, 10)
    return exact(LossTable(losses, clusters=clusters), risk)


def clusters_alike(average, random):
    risks = samples.one_ahead(3, 0.3, 0.1)
    shared = random.normal(size=(50, 3))[FIFTY_CLUSTERS] < ndtri(risks)
    return exact(LossTable(shared, clusters=FIFTY_CLUSTERS, average=average), risks)


def racing(risks, random, **options):
    losses = samples.failures(random, ROWS, risks)
    entries = [column.__getitem__ for column in losses.T]
    return verdicts(race(entries, np.arange(ROWS), **options), risks, "finite-sample")


def heavy_tailed(tail, candidates, lead, random):
    risks = samples.one_ahead(candidates, 1.0, lead)
    losses = samples.HEAVY_TAILS[tail](random, (ROWS, candidates)) + risks - 1
    return approximate(LossTable(losses), risks)


def dependent_table(kind, risks, random):
    if kind == "clusters":
        normals = samples.clustered_normals(random, FIFTY_CLUSTERS, len(risks))
        return LossTable(samples.as_exponential(normals) + risks - 1, clusters=FIFTY_CLUSTERS)
    normals = samples.autoregressive_normals(random, ROWS, len(risks))
    return LossTable(samples.as_exponential(normals) + risks - 1, time=np.arange(ROWS))


def dependent(kind, candidates, lead, random):
    risks = samples.one_ahead(candidates, 1.0, lead)
    return approximate(dependent_table(kind, risks, random), risks)


def near_twins(random):
    """Two candidates that differ on a handful of rows."""
    rates = np.array([0.004, 0.003])
    losses = random.exponential(size=(ROWS, 1)) + (random.random((ROWS, 2)) < rates)
    return approximate(LossTable(losses), 1 + rates)


def persistent(random):
    losses = samples.autoregressive_normals(random, ROWS, 10, correlation=0.9)
    return approximate(LossTable(losses, time=np.arange(ROWS)), 0.0)


def all_the_best(kind, method, random):
    """Twenty tie for best among twenty-five, and the set must keep them all."""
    risks = np.repeat([1.0, 1.3], [20, 5])
    if kind in samples.HEAVY_TAILS:
        table = LossTable(samples.HEAVY_TAILS[kind](random, (ROWS, 25)) + risks - 1)
    elif kind == "weights":
        weights = random.lognormal(sigma=1.5, size=ROWS)
        table = LossTable(random.normal(risks, size=(ROWS, 25)), weights=weights)
    else:
        table = dependent_table(kind, risks, random)
    members = confidence_set(table, method=method, random_state=random).members
    return {"contenders": set(table.names[:20]) <= set(members)}


def many_rows(random):
    """Enough for betting from sums of powers."""
    risks = samples.one_ahead(4, 0.1, 0.001)
    losses = random.random((200_001, 4), np.float32) < risks
    return exact(LossTable(losses, range=(0, 1)), risks)


def gate(kind, lead, random):
    """The baseline is `lead` behind twenty that tie, of which the luckiest is picked."""
    risks = np.append(0.3 + lead, np.full(20, 0.3))
    if kind in samples.HEAVY_TAILS:
        table = LossTable(samples.HEAVY_TAILS[kind](random, (ROWS, 21)) + risks - 1)
    elif kind in ("clusters", "time"):
        table = dependent_table(kind, risks, random)
    else:
        declared = (0, 1) if kind == "a range" else None
        table = LossTable(samples.failures(random, ROWS, risks), range=declared)
    selection = select(table, baseline=table.names[0])
    return {"lead": selection.baseline.least_lead <= risks[0] - risks[selection.index]}


FINITE_SAMPLE = {
    "pass/fail, one candidate": partial(pass_fail, np.array([0.1])),
    "pass/fail, 100 tied": partial(pass_fail, np.full(100, 0.1)),
    "pass/fail, a clear winner of 100": partial(pass_fail, samples.one_ahead(100, 0.1, 0.3)),
    "pass/fail, 2 close": partial(pass_fail, samples.one_ahead(2, 0.1, 0.03)),
    "pass/fail, 20 correlated": partial(
        pass_fail, samples.one_ahead(20, 0.1, 0.01), correlation=0.95
    ),
    "pass/fail, tolerance 0.03": partial(pass_fail, np.linspace(0.16, 0.1, 20), tolerance=0.03),
    "pass/fail, tolerance 1se": partial(pass_fail, np.linspace(0.16, 0.1, 20), tolerance="1se"),
    "a range, values at its ends": partial(in_a_range, 0.05),
    "a range, values inside it": partial(in_a_range, 5),
    "a range, 200,001 rows": many_rows,
    "weights with a limit, heavy rows harder": partial(weighted, True),
    "weights with a limit, one ahead": weighted_one_ahead,
    "80 clusters, large ones harder": uneven_clusters,
    "50 clusters of copies, by rows": partial(clusters_alike, "rows"),
    "50 clusters of copies, by clusters": partial(clusters_alike, "clusters"),
    "race, 10 tied": partial(racing, np.full(10, 0.2)),
    "race, 2 close": partial(racing, samples.one_ahead(2, 0.2, 0.03)),
    "race, tolerance and budget": partial(
        racing, np.linspace(0.4, 0.1, 10), tolerance=0.1, budget=2000
    ),
}
LISTS = {"one candidate": (1, 0.0), "2 close": (2, 0.15), "20 tied": (20, 0.0)}
ASYMPTOTIC = {
    **{
        f"{tail}, {name}": partial(heavy_tailed, tail, *shape)
        for tail in samples.HEAVY_TAILS
        for name, shape in LISTS.items()
    },
    **{
        f"{title}, {name}": partial(dependent, kind, *shape)
        for kind, title in [("clusters", "50 uneven clusters"), ("time", "AR(1) at 0.5")]
        for name, shape in LISTS.items()
    },
    "weights with no limit, heavy rows harder": partial(weighted, False),
    "2 that differ on about 4 rows": near_twins,
    "AR(1) at 0.9, 10 tied": persistent,
}
CONFIDENCE_SETS = {
    f"{title}, {method}": partial(all_the_best, kind, method)
    for kind, title in [
        *((tail, tail) for tail in samples.HEAVY_TAILS),
        ("weights", "log-normal weights"),
        ("clusters", "50 uneven clusters"),
        ("time", "AR(1) at 0.5"),
    ]
    for method in ("range", "max")
}
EXACT_GATES = {
    "pass/fail, the baseline ties": partial(gate, "pass/fail", 0.0),
    "a range, the baseline is behind": partial(gate, "a range", 0.1),
}
ASYMPTOTIC_GATES = {
    "log-normal, the baseline ties": partial(gate, "log-normal", 0.0),
    "squared t₅, the baseline is behind": partial(gate, "squared t₅", 0.5),
    "50 uneven clusters, the baseline is behind": partial(gate, "clusters", 0.3),
    "AR(1) at 0.5, the baseline ties": partial(gate, "time", 0.0),
}
