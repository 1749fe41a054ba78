"""The solver, against CVXPY, scikit-learn, and duality gaps worked out afresh."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, xlogy
from sklearn.linear_model import lasso_path

from benchmarks.problems import make_problem
from finalist import ConvergenceWarning, InputError
from finalist.models.sparse import L1, GroupL2, fit_path
from finalist.solver.blocks import shortlist, sweeper
from finalist.solver.blocks.walk import Walk
from finalist.solver.compression import Moments
from tests.sparse.reference import SCATTERED, Reference, group_norm, sample

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
FAMILIES = ["gaussian", "binomial"]


def plain_gaps(problem, path):
    """The primal objective less the dual's, at the residual scaled to be feasible."""
    X, y, rows = problem.X, problem.y, len(problem.y)
    predictors = path.coefs @ X.T + path.intercepts[:, None]
    residuals = y - (predictors if problem.family == "gaussian" else expit(predictors))
    residuals -= residuals.mean(axis=1, keepdims=True)
    pulls = np.linalg.norm((residuals @ X / rows).reshape(100, -1, problem.starts[1]), axis=2).max(
        axis=1
    )
    duals = residuals * np.minimum(path.alphas * problem.starts[1] ** 0.5 / pulls, 1)[:, None]
    if problem.family == "gaussian":
        values = (duals * y - duals**2 / 2).mean(axis=1)
    else:
        chances = np.clip(y - duals, 0, 1)
        values = -(xlogy(chances, chances) + xlogy(1 - chances, 1 - chances)).mean(axis=1)
    return problem.objectives(path.coefs, path.intercepts) - values / values[0]


@pytest.mark.parametrize(
    ("size", "correlation", "family"), list(itertools.product([1, 5], ["AR", "equi"], FAMILIES))
)
@pytest.mark.parametrize("cramped", [False, True])
def test_reported_gaps_are_true_on_wide_data(size, correlation, family, cramped, monkeypatch):
    if cramped:  # shortlists that are far too short, so that many points fail their check
        for name in ("_ALLOWANCE", "_GROWTH", "_TAIL"):
            monkeypatch.setattr(shortlist, name, 0)
    problem = make_problem(60, 1000, size, correlation, family)
    penalty = GroupL2(np.arange(1000).reshape(-1, size))
    path = fit_path(problem.X, problem.y, penalty, family=family, alphas=problem.alphas)
    assert path.gaps.max() <= 1e-4
    assert path.gaps == pytest.approx(plain_gaps(problem, path), abs=2e-6)


def test_coefficients_agree_with_scikit_learn(random):
    X, y = sample(random, "gaussian")
    alphas, coefs, _ = lasso_path(X, y, tol=1e-13, max_iter=10**6)
    path = fit_path(
        X, y, L1(), alphas=alphas, fit_intercept=False, standardize=False, max_gap=1e-12
    )
    assert path.coefs == pytest.approx(coefs.T, abs=1e-6)


@pytest.mark.parametrize(("name", "family"), [("bardet", "gaussian"), ("splice", "binomial")])
def test_real_collinear_groups(name, family, data):
    frame = pl.read_csv(data / f"{name}.csv")
    X, y = frame.drop("y"), frame["y"].to_numpy()
    named = pl.read_csv(data / f"{name}_groups.csv").group_by("group", maintain_order=True).all()
    path = fit_path(X, y, GroupL2(dict(named.iter_rows())), family=family, max_gap=1e-9)
    groups = [[X.columns.index(feature) for feature in group] for group in named["feature"]]
    reference = Reference(X.to_numpy(), y, group_norm(groups), family)
    for point in (20, 60):
        least = reference.least(path.alphas[point])
        assert reference.reached(path, point) == pytest.approx(least, rel=1e-6, abs=1e-8)


def test_a_group_wider_than_the_sample(random):
    X, y = sample(random, "gaussian", rows=6)
    groups = [list(range(9)), [9, 10, 11]]
    path, reference = (
        fit_path(X, y, GroupL2(groups), max_gap=1e-9),
        Reference(X, y, group_norm(groups)),
    )
    assert reference.reached(path, 50) == pytest.approx(reference.least(path.alphas[50]), rel=1e-6)


@pytest.mark.parametrize("family", FAMILIES)
def test_weights_are_repeated_rows(family, random):
    (X, y), counts = sample(random, family), random.integers(4, size=60)
    options = {"penalty": GroupL2(SCATTERED), "family": family, "max_gap": 1e-12}
    weighted = fit_path(X, y, sample_weight=counts, **options)
    repeated = fit_path(X.repeat(counts, axis=0), y.repeat(counts), **options)
    assert weighted.coefs[:60] == pytest.approx(repeated.coefs[:60], abs=1e-5)


def test_units_and_memory_order_do_not_matter(random):
    X, y = sample(random, "gaussian")
    scales = 10.0 ** random.integers(-8, 9, 12)
    plain = fit_path(X, y, GroupL2(SCATTERED), max_gap=1e-12)
    moved = np.asfortranarray((X + 1e3) * scales)
    other = fit_path(moved, 1e9 * (y + 1e6), GroupL2(SCATTERED), max_gap=1e-12)
    assert other.coefs * scales / 1e9 == pytest.approx(plain.coefs, abs=1e-6)


def test_alphas_come_back_in_the_order_given(random):
    X, y = sample(random, "gaussian")
    alphas = [0.01, 1e3, 0.3, 0.01]
    path = fit_path(X, y, L1(), alphas=alphas, max_gap=1e-12)
    for alpha, coefs in zip(alphas, path.coefs, strict=True):
        assert coefs == pytest.approx(
            fit_path(X, y, L1(), alphas=alpha, max_gap=1e-12).coefs[0], abs=1e-6
        )


def test_constant_columns_and_targets(random):
    X, y = sample(random, "gaussian")
    X[:, [1, 3]] = 0.1
    assert np.abs(fit_path(X, y, GroupL2(SCATTERED)).coefs[:, [1, 3]]).max() == 0
    flat = fit_path(X, np.full(60, 0.1), L1())
    assert (flat.coefs.any(), set(flat.intercepts), set(flat.gaps)) == (False, {0.1}, {0})


def test_separable_classes(random):
    X = random.normal(size=(80, 5))
    path = fit_path(X, X[:, 0] > 0, L1(), family="binomial")
    assert path.gaps.max() <= 1e-4
    assert np.array_equal(X @ path.coefs[-1] + path.intercepts[-1] > 0, X[:, 0] > 0)


def test_a_missed_tolerance_is_reported(random, monkeypatch):
    monkeypatch.setattr(sweeper, "_STALLED_PASSES", 3)
    problem = make_problem(40, 200, 1, "equi")
    with pytest.warns(ConvergenceWarning, match=r"worst gap is .* against max_gap=1e-12"):
        path = fit_path(problem.X, problem.y, L1(ridge=1e-6), max_gap=1e-12)
    assert path.gaps.max() > 1e-12


def test_inputs_are_left_alone(random):
    X, y = sample(random, "gaussian")
    before = X.copy(), y.copy()
    fit_path(X, y, L1())
    assert np.array_equal(X, before[0])
    assert np.array_equal(y, before[1])
    assert X.flags.writeable


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"penalty": GroupL2([[0, 1]])}, "in no group: 'x2'.*ungrouped"),
        ({"penalty": GroupL2([[0, 1], [1, 2]])}, "'x1' is listed more than once"),
        ({"penalty": GroupL2([[0, 1], [3]])}, "has column 3"),
        ({"penalty": GroupL2({"g": ["x0", "x1", "xx2"]})}, "'xx2'.*Did you mean 'x2'"),
        ({"penalty": GroupL2([0, 0, 1])}, "must be a list of one or more columns"),
        ({"penalty": L1([1, -1, 1])}, "'x1' must not be negative"),
        ({"penalty": "l1"}, "penalty must be"),
        ({"X": [[1, 2, 3], [4, np.nan, 6], [7, 8, 8]]}, "'x1', row 1"),
        ({"X": [[1, 2, 3], [4, 1e200, 6], [7, 8, 8]]}, "'x1' are too large"),
        ({"y": [1, 2]}, "one value for each of 3 rows"),
        ({"y": [1, 2, np.inf]}, "'y', row 2"),
        ({"family": "binomial"}, "3 values"),
        ({"family": "gausian"}, "Did you mean 'gaussian'"),
        ({"alphas": [0.1, 0]}, "above zero"),
        ({"sample_weight": [1, -1, 1]}, "negative weight"),
        ({"max_gap": 0}, "max_gap"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        fit_path(**{"X": np.eye(3), "y": [1, 2, 4], "penalty": L1(), **change})


@pytest.mark.parametrize("options", [{}, {"fit_intercept": False}, {"standardize": False}])
@pytest.mark.parametrize("order", "CF")
def test_tall_data_gives_the_same_path_compressed(options, order, random, monkeypatch):
    X, y = sample(random, "gaussian", rows=6000)
    X[:, 4], X[:, 6], X[:, 8] = X[:, 2] - X[:, 3], 7, 1e-7 * X[:, 8]
    X, penalty = np.asarray(X, order=order), GroupL2(SCATTERED)
    options = options | {
        "sample_weight": random.poisson(2, 6000),
        "offset": random.normal(size=6000),
    }
    direct = fit_path(X, y, penalty, max_gap=1e-10, **options)  # too tight to be compressed
    grams, gram = [], Moments.of
    monkeypatch.setattr(Moments, "of", lambda *arguments: grams.append(1) or gram(*arguments))
    for max_gap in (1e-4, 1e-9):
        path = fit_path(X, y, penalty, max_gap=max_gap, **options)
        reference = Reference(X, y, group_norm(SCATTERED), **options)
        for point in (0, 30, 99):
            excess = reference.reached(path, point) - reference.reached(direct, point)
            assert (
                excess / reference.reached(direct, 0) <= path.gaps[point] + 1e-12 <= 1.01 * max_gap
            )
    assert len(grams) == 2


def test_a_near_miss_from_rounding_stays_in_single_precision(random, monkeypatch):
    """Double precision would have to be compiled too."""
    X, y = sample(random, "gaussian", rows=200)
    precisions = []

    def rounding(walk):
        precisions.append(walk.dtype)
        unused = 1.1e-4 * walk.problem.null.objective - walk.trail.gaps.max()
        return np.full(100, unused if len(precisions) == 1 else 0.0)

    monkeypatch.setattr(Walk, "_rounding", rounding)
    assert fit_path(X, y, L1()).gaps.max() <= 0.5e-4
    assert precisions == [np.float32, np.float32]
