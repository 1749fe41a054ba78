"""Best subsets against enumeration, with each subset fitted by SciPy on its own."""

import tracemalloc
from itertools import chain, combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from finalist.errors import DataWarning, InputError
from finalist.models.sparse import L0, L1, SparseClassifier, SparseRegressor, fit_path, fit_subsets
from finalist.solver.subsets import method, proof, stock
from finalist.solver.subsets.search import Search

FAMILIES = ["gaussian", "multi-task", "binomial", "poisson", "multinomial"]
GROUPS = [[0, 7], [1], [2, 3, 8], [4], [5, 6]]


def target_for(family, signal, random):
    """`signal` is rows × 3."""
    match family:
        case "gaussian":
            return signal[:, 0] + random.normal(size=len(signal))
        case "multi-task":
            return signal + random.normal(size=signal.shape)
        case "binomial":
            return (random.logistic(size=len(signal)) < signal[:, 0]) * 1
        case "poisson":
            return random.poisson(np.exp(signal[:, 0] / 2))
    return (signal + random.gumbel(size=signal.shape)).argmax(axis=1)


def loss_and_slope(family, y, predictor):
    """Of each row, for a predictor of rows × outputs."""
    y = np.eye(predictor.shape[1])[y] if family == "multinomial" else y.reshape(len(y), -1)
    match family:
        case "binomial":
            return (np.logaddexp(0, predictor) - y * predictor)[:, 0], expit(predictor) - y
        case "poisson":
            return (np.exp(predictor) - y * predictor)[:, 0], np.exp(predictor) - y
        case "multinomial":
            return logsumexp(predictor, 1) - (y * predictor).sum(1), softmax(predictor, 1) - y
    return ((predictor - y) ** 2).sum(axis=1) / 2, predictor - y


class Case:
    """Correlated columns, most of them zero, with row weights and an offset."""

    def __init__(self, family, random, columns=9, rows=120, ridge=0.0, free=()):
        self.family, self.ridge, self.free = family, ridge, list(free)
        shared = random.normal(size=(rows, 2)) @ random.normal(size=(2, columns))
        self.X = (shared + random.normal(size=(rows, columns))) * (random.random((rows, 1)) < 0.45)
        self.X[:, 4] += 3
        truth = random.normal(size=(columns, 3)) * (np.arange(columns) < 9)[:, None] / 3
        self.y = target_for(family, (self.X - self.X.mean(axis=0)) @ truth, random)
        self.outputs = 3 if family.startswith("multi") else 1
        self.weights = random.integers(0, 4, rows) * 1.0
        self.offset = random.normal(size=(rows, self.outputs)) / 4

    def fit(self, penalty, form=np.asarray, **options):
        options |= {"sample_weight": self.weights, "offset": self.offset, "standardize": False}
        return fit_subsets(form(self.X), self.y, penalty, family=self.family, **options)

    def objective(self, columns, coefs):
        """With its gradient. The first row of `coefs` is the intercept."""
        design = np.column_stack([np.ones(len(self.X)), self.X[:, columns]])
        coefs, shares = coefs.reshape(-1, self.outputs), self.weights / self.weights.sum()
        losses, slopes = loss_and_slope(self.family, self.y, design @ coefs + self.offset)
        ridges = self.ridge * np.append(0, ~np.isin(columns, self.free))[:, None]
        gradient = design.T * shares @ slopes + ridges * coefs
        return shares @ losses + (ridges * coefs**2).sum() / 2, gradient.ravel()

    def least(self, columns):
        columns = [*self.free, *columns]
        start = np.zeros((len(columns) + 1) * self.outputs)
        return minimize(lambda b: self.objective(columns, b), start, jac=True, tol=1e-7).fun

    def enumerated(self, groups):
        return [
            min(self.least(chain(*some)) for some in combinations(groups, size))
            for size in range(len(groups) + 1)
        ]

    def reached(self, subsets):
        every = np.arange(self.X.shape[1])
        points = zip(subsets.intercepts, subsets.coefs, strict=True)
        return [self.objective(every, np.append(*point))[0] for point in points]


def squared_errors(X, y, subsets):
    return ((subsets.coefs @ X.T + subsets.intercepts[:, None] - y) ** 2).sum(axis=1)


def squared_error(X, y, columns):
    design = np.column_stack([np.ones(len(y)), X[:, list(columns)]])
    return ((design @ np.linalg.lstsq(design, y, rcond=1e-10)[0] - y) ** 2).sum()


def least_squared_errors(X, y, sizes):
    every = range(X.shape[1])
    return [min(squared_error(X, y, some) for some in combinations(every, k)) for k in sizes]


def hidden_triple(random, rows=200, columns=10):
    """Only all of the first three columns together explain y. The others each explain a little."""
    signal, first, second = random.normal(size=(3, rows))
    decoys = signal[:, None] + 2 * random.normal(size=(rows, columns - 3))
    return np.column_stack([9 * first, 9 * second, signal - 9 * (first + second), decoys]), signal


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("ridge", "free"), [(0.0, []), (0.3, [0, 7])])
def test_every_size_matches_enumeration(family, ridge, free, random):
    case = Case(family, random, ridge=ridge, free=free)
    least = case.enumerated([group for group in GROUPS if group != free])
    penalty = L0(GROUPS, [group != free for group in GROUPS], ridge=ridge)
    for form in (np.asarray, np.asfortranarray, sparse.csr_array):
        subsets = case.fit(penalty, form)
        assert case.reached(subsets) == pytest.approx(least, abs=1e-8)
        assert subsets.exact.all()
        assert (subsets.kept.sum(axis=1) == subsets.sizes + bool(free)).all()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("width", [1, 3])
def test_the_search_finds_planted_groups_beyond_its_first_shortlist(
    family, form, width, random, monkeypatch
):
    monkeypatch.setattr(method, "_FIRST_COLUMNS", 1)
    X = random.normal(size=(500, 300)) + random.normal(size=(500, 1))
    groups = random.permutation(300).reshape(-1, width)
    planted = groups[10:60:10].ravel()
    truth = random.permuted(np.tile([-0.8, 0.6, 0.8], (len(planted), 1)), axis=1)
    y = target_for(family, X[:, planted] @ truth, random)
    subsets = fit_subsets(form(X), y, L0(groups, max_size=6), family=family)
    assert np.flatnonzero(subsets.kept[5]).tolist() == [10, 20, 30, 40, 50]
    assert subsets.exact.tolist() == [True] + [False] * 6


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_moves_are_priced_as_refitting_finds(family, form, random, monkeypatch):
    """The target is noise, so that every family's objective is nearly quadratic."""
    forecasts, outcomes, explore = [], [], Search._explore

    def compare(search, fit):
        for change, leaving, entering in search.fitting.best_moves(fit):
            if np.isfinite(change):
                support = tuple(sorted({*fit.support} - {leaving} | {0, entering}))
                forecasts.append(change)
                outcomes.append(search.fitting.fit(support, None).objective - fit.objective)
        explore(search, fit)

    monkeypatch.setattr(Search, "_explore", compare)
    case = Case(family, random, rows=4000)
    case.y = random.permutation(case.y)
    case.fit(L0(GROUPS, ridge=0.1, exact_up_to=0), form)
    assert len(forecasts) > 12
    assert forecasts == pytest.approx(outcomes, abs=0.03 * np.abs(outcomes).max())


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_the_proof_finds_what_no_swap_can(family, random):
    X, signal = hidden_triple(random)
    y = target_for(family, 3 * signal[:, None], random)
    searched = fit_subsets(X, y, L0(exact_up_to=0), family=family, sizes=3)
    proved = fit_subsets(X, y, family=family, sizes=3)
    assert (
        np.flatnonzero(proved.coefs).tolist()
        == [0, 1, 2]
        != np.flatnonzero(searched.coefs).tolist()
    )
    assert (proved.exact[0], searched.exact[0]) == (True, False)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_proof_that_runs_out_of_work_claims_nothing(family, random, monkeypatch):
    monkeypatch.setattr(proof, "_MOST_WORK", 2e3)
    monkeypatch.setattr(proof, "_MOST_FITS", 35)
    X, signal = hidden_triple(random)
    subsets = fit_subsets(X, target_for(family, 3 * signal[:, None], random), family=family)
    assert subsets.exact[:2].all()
    assert not subsets.exact[3:].any()


@pytest.mark.parametrize("seed", range(6))
def test_duplicate_collinear_constant_and_badly_scaled_columns(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(30, 6)) @ random.normal(size=(6, 6))
    y = X @ random.normal(size=6) + random.normal(size=30)
    X = random.permutation(np.column_stack([X, X[:, 0], X[:, 1] - X[:, 2], np.full(30, 0.1)]), 1)
    scaled = X * 10.0 ** random.choice([-8, 0, 8], 9)
    least = least_squared_errors(X, y, range(10))
    for standardize in (True, False):
        subsets = fit_subsets(scaled, y, standardize=standardize)
        assert squared_errors(scaled, y, subsets) == pytest.approx(least, rel=1e-8)
        assert subsets.kept.sum(axis=1).tolist() == [0, 1, 2, 3, 4, 5, 6, 6, 6, 6]


@pytest.mark.parametrize("scale", [1e-8, 1e8, 1e40])
def test_wide_data_give_the_true_columns_on_any_scale(scale, random):
    X = random.normal(size=(150, 4000))
    y = X[:, 10:4000:700].sum(axis=1) + random.normal(size=150) / 2
    X[:, ::3] *= scale
    subsets = fit_subsets(X, y * scale, sizes=[6], standardize=False)
    assert np.flatnonzero(subsets.coefs).tolist() == list(range(10, 4000, 700))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_wide_groups_are_searched_as_narrow_ones_are(form, random):
    X = random.normal(size=(300, 160)) + random.normal(size=(300, 1))
    y, groups = random.normal(size=300), np.split(np.arange(160), [40, 75, 80, 120])
    subsets = fit_subsets(form(X), y, L0(groups, exact_up_to=0), sizes=[1, 4])
    least = [
        min(squared_error(X, y, np.concatenate(some)) for some in combinations(groups, size))
        for size in (1, 4)
    ]
    assert squared_errors(X, y, subsets) == pytest.approx(least)


def test_no_swap_improves_on_the_search(random):
    X = random.normal(size=(40, 60)) + random.normal(size=(40, 1))
    y = X[:, :8].sum(axis=1) + 3 * random.normal(size=40)
    subsets = fit_subsets(X, y, L0(max_size=6))
    for kept, error in zip(subsets.kept[1:], squared_errors(X, y, subsets)[1:], strict=True):
        inside, outside = set(np.flatnonzero(kept)), np.flatnonzero(~kept)
        swapped = (squared_error(X, y, inside - {i} | {j}) for i in inside for j in outside)
        assert error <= min(swapped)


def test_tall_data_and_no_intercept(random):
    X = random.normal(size=(8000, 7)) @ random.normal(size=(7, 7)) + 1
    y = X @ random.normal(size=7) + 5 * random.normal(size=8000) + 2
    least = least_squared_errors(X, y, range(8))
    assert squared_errors(X, y, fit_subsets(X, y)) == pytest.approx(least)
    through_zero = fit_subsets(X, y, sizes=[7, 0], fit_intercept=False)
    assert through_zero.coefs == pytest.approx(np.array([np.linalg.lstsq(X, y)[0], [0] * 7]))
    assert not through_zero.intercepts.any()


def test_indicators_that_sum_to_one(data):
    table = pd.read_csv(data / "splice.csv")
    y, X = table.pop("y").to_numpy(), table.to_numpy(float)
    subsets = fit_subsets(X, y, sizes=[1, 2, 28])
    least = [*least_squared_errors(X, y, [1, 2]), squared_error(X, y, range(28))]
    assert squared_errors(X, y, subsets) == pytest.approx(least)
    logistic = fit_subsets(X, y, L0(np.arange(28).reshape(7, 4)), family="binomial")
    whole = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000).fit(X, y).decision_function(X)
    assert X @ logistic.coefs[-1] + logistic.intercepts[-1] == pytest.approx(whole, abs=1e-3)
    assert logistic.exact.all()


def test_a_constant_target_keeps_nothing(random):
    subsets = fit_subsets(random.normal(size=(20, 4)), np.full(20, 0.3))
    assert subsets.exact.all()
    assert not subsets.coefs.any()
    assert (subsets.intercepts == 0.3).all()


@pytest.mark.parametrize("family", ["binomial", "multinomial", "poisson"])
def test_infinite_coefficients_are_pointed_out_and_a_ridge_mends_them(family, random):
    X = random.normal(size=(80, 5))
    y = np.digitize(X[:, 2], [0, 1] if family == "multinomial" else [0])
    if family == "poisson":
        X[:, 2] = y
    with pytest.warns(DataWarning, match="size 1 predicts some rows with certainty.*`ridge=`"):
        subsets = fit_subsets(X, y, family=family)
    assert np.isfinite(subsets.coefs).all()
    assert subsets.kept[1].tolist() == [False, False, True, False, False]
    assert np.abs(fit_subsets(X, y, L0(ridge=0.01), family=family).coefs).max() < 10


@pytest.mark.parametrize("family", ["gaussian", "multi-task", "binomial", "poisson"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_columns_read_from_X_give_what_a_copy_does(family, order, random, monkeypatch):
    X = np.asarray(random.normal(size=(900, 9)) + 3, order=order)
    y = target_for(family, X[:, :3] - 3, random)
    penalty = L0(GROUPS, [1, 1, 1, 0, 1], ridge=0.01)
    options = {"family": family, "sample_weight": random.poisson(2, len(X))}
    copied = fit_subsets(X, y, penalty, **options)
    monkeypatch.setattr(stock, "_CELLS_ALWAYS_COPIED", 6 * len(X))
    monkeypatch.setattr(stock, "_CHUNK_CELLS", 1)
    read = fit_subsets(X, y, penalty, **options)
    assert read.exact.all()
    assert read.coefs == pytest.approx(copied.coefs, abs=1e-7)
    assert read.intercepts == pytest.approx(copied.intercepts, abs=1e-7)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize(("apart", "proved"), [(0, True), (1e-7, False), (1e-2, True)])
def test_a_faint_direction_in_a_few_rows_voids_the_proof(form, apart, proved, random, monkeypatch):
    monkeypatch.setattr(proof, "_CHUNK_CELLS", 100)
    X = random.normal(size=(200, 5))
    X[:, 4] = X[:, 3]
    X[:3, 4] += apart
    subsets = fit_subsets(form(X), random.normal(size=200))
    assert (subsets.exact[1:] == proved).all()


@pytest.mark.parametrize("layout", ["sparse", "tall", "narrow"])
def test_memory_stays_near_the_size_of_X(layout, random):
    if layout == "sparse":
        X = sparse.random_array((5000, 20_000), density=0.004, rng=random, format="csc")
    else:
        X = random.normal(size=(20_000, 150) if layout == "tall" else (40_000, 40))
    y = random.logistic(size=X.shape[0]) < 5 * X[:, :4].sum(axis=1) / (1 + 9 * (layout != "sparse"))
    penalty = L0(ridge=1e-3, max_size=5)
    fit_subsets(X, y, penalty, family="binomial", sizes=1)  # compiling takes memory too
    tracemalloc.start()
    fit_subsets(X, y, penalty, family="binomial")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (1.2 * X.nnz * 12 if layout == "sparse" else X.nbytes)


def test_the_estimators_choose_the_size(random):
    X = random.normal(size=(200, 12))
    signal = 2 * X[:, [3]] - 2 * X[:, [8]]
    for kind, family in (SparseRegressor, "gaussian"), (SparseClassifier, "binomial"):
        model = kind(L0(max_size=5), tolerance="1se").fit(X, target_for(family, signal, random))
        assert (list(model.groups_), model.alpha_, model.fit_.exact) == (["x3", "x8"], 2, True)
        assert model.selection_.pick == "size 2"


def test_with_every_group_free_there_is_one_model(random):
    X, y = random.normal(size=(20, 3)), random.normal(size=20)
    subsets = fit_subsets(X, y, L0(weights=[0, 0, 0]))
    assert squared_errors(X, y, subsets) == pytest.approx([squared_error(X, y, range(3))])


@pytest.mark.parametrize(
    ("penalty", "sizes", "message"),
    [
        (L0(weights=[1, 2, 1]), None, "'x1' has a weight of 2, but"),
        (L0(ridge=-1), None, "ridge must be"),
        (L0(max_size=1.5), None, "max_size must be a whole number"),
        (L0(exact_up_to=-1), None, "exact_up_to must be a whole number"),
        (L0([[0, 1], [1, 2]]), None, "more than once"),
        (L0(), [0.5], "must be a whole number"),
        (L0(), [-1], "must be a whole number"),
        (L1(), None, "use fit_path"),
    ],
)
def test_bad_settings_are_refused(penalty, sizes, message, random):
    with pytest.raises(InputError, match=message):
        fit_subsets(random.normal(size=(9, 3)), np.arange(9), penalty, sizes=sizes)


def test_fit_path_points_to_fit_subsets():
    with pytest.raises(InputError, match="fit_subsets"):
        fit_path(np.eye(3), np.arange(3), L0())
