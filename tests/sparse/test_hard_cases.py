"""Awkward data give the right answer or a clear error, whatever the penalty."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from numba.experimental import jitclass
from scipy import sparse

from benchmarks.problems import make_problem
from finalist import DataWarning, InputError
from finalist.models.sparse import (
    L1,
    GroupL2,
    GroupMCP,
    LatentGroupL2,
    OverlapGroupL2,
    TreeL2,
    fit_path,
    fit_subsets,
)
from finalist.models.sparse.families import family_named
from finalist.solver.blocks import sweeper
from tests.sparse.reference import FAMILIES, SCATTERED, Reference, group_norm, sample

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
WINDOWS = [list(range(start, start + 4)) for start in range(0, 9, 2)]
PENALTIES = {
    "free group": GroupL2(SCATTERED, [1, 1, 0, 1, 1]),
    "sparse groups": GroupL2(SCATTERED, l1_ratio=0.5),
    "orthonormal": GroupL2(SCATTERED, orthonormalize=True),
    "latent": LatentGroupL2(WINDOWS),
    "mcp": GroupMCP(SCATTERED, ridge=0.5),
    "overlap": OverlapGroupL2(WINDOWS),
    "tree": TreeL2([None, *(child // 2 for child in range(11))]),
}
every_penalty = pytest.mark.parametrize("penalty", PENALTIES.values(), ids=PENALTIES)


def predictors(X, path):
    return np.array([X @ c + b for c, b in zip(path.coefs, path.intercepts, strict=True)])


@every_penalty
@pytest.mark.parametrize("family", ["gaussian", "multinomial", "poisson"])
def test_units_constants_and_copies_leave_predictions_alone(penalty, family, random):
    X, y = sample(random, family)
    X[:, 8], X[:, 3], X[:, 4] = 0, X[:, 2], X[:, 2] - X[:, 9]
    moved = (X + 5) * 10.0 ** random.choice([-8, 0, 8], 12)
    plain = fit_path(X, y, penalty, family=family, alphas=[0.3, 0.05], max_gap=1e-11)
    other = fit_path(moved, y, penalty, family=family, alphas=[0.3, 0.05], max_gap=1e-11)
    assert not other.coefs[:, 8].any()
    mean = family_named(family).mean
    assert mean(predictors(moved, other)) == pytest.approx(mean(predictors(X, plain)), abs=1e-3)


@every_penalty
@pytest.mark.parametrize(("family", "level"), [("gaussian", 0.3), ("poisson", np.log(0.3))])
def test_a_constant_target_keeps_nothing(penalty, family, level, random):
    path = fit_path(sample(random, family)[0], np.full(60, 0.3), penalty, family=family)
    assert np.abs(path.coefs).max() < 1e-14
    assert path.intercepts == pytest.approx(level)


@every_penalty
def test_separable_classes_are_fitted_with_finite_coefficients(penalty, random):
    X = random.normal(size=(60, 12))
    y = np.digitize(X[:, 0], [-0.5, 0.5])
    path = fit_path(X, y, penalty, family="multinomial")
    assert np.isfinite(path.coefs).all()
    assert np.array_equal(predictors(X, path)[-1].argmax(axis=1), y)


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("family", FAMILIES)
def test_sparse_equals_dense(layout, family, random):
    X, y = sample(random, family)
    X *= random.random(X.shape) < 0.3
    X[:, 0], X[:, 1], X[:, 6] = X[:, 0] + 1e7, 0, 0.1
    options = {"family": family, "max_gap": 1e-12, "sample_weight": random.poisson(2, 60)}
    dense, other = (fit_path(each, y, GroupL2(SCATTERED), **options) for each in (X, layout(X)))
    assert other.alphas == pytest.approx(dense.alphas)
    assert other.coefs[:50] == pytest.approx(dense.coefs[:50], abs=1e-4)


def test_cells_that_a_sparse_matrix_lists_twice_are_summed_in_a_copy():
    X = sparse.csr_array(([1, 2, 5, 1], [0, 0, 0, 0], [0, 2, 3, 4, 4]), shape=(4, 1))
    path = fit_path(X, [3, 5, 1, 0], L1(), alphas=1e-9)
    assert (path.coefs.item(), X.nnz) == (pytest.approx(1), 4)


def test_collinear_indicators_may_be_unpenalised(data):
    frame = pl.read_csv(data / "splice.csv")
    X, y = frame.drop("y").to_numpy(), frame["y"].to_numpy()
    groups, weights = np.arange(28).reshape(7, 4).tolist(), [0, 2, 2, 2, 2, 2, 0]
    path = fit_path(X, y, GroupL2(groups, weights), family="binomial", max_gap=1e-9)
    reference = Reference(X, y, group_norm(groups, weights), "binomial")
    assert reference.reached(path, 30) == pytest.approx(reference.least(path.alphas[30]), rel=1e-6)


def test_with_every_group_unpenalised_it_is_least_squares(random):
    X, y = sample(random, "gaussian")
    expected = np.linalg.lstsq(np.column_stack([X, np.ones(60)]), y, rcond=None)[0]
    assert fit_path(X, y, L1([0] * 12)).coefs[-1] == pytest.approx(expected[:-1])


def peak_bytes(function):
    function()  # compiles
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_standardising_leaves_a_sparse_matrix_sparse(random):
    X = sparse.random_array((20_000, 20_000), density=5e-4, format="csr", rng=random)
    y = X[:, :20].sum(axis=1) + random.normal(size=20_000) / 10
    assert peak_bytes(lambda: fit_path(X, y, L1(), alphas=0.002)) < 0.01 * 8 * 20_000**2


def test_latent_groups_do_not_copy_their_columns(random):
    X = random.normal(size=(4000, 60))
    y = X[:, :9].sum(axis=1) + random.logistic(size=4000) > 0
    windows = LatentGroupL2([list(range(start, start + 20)) for start in range(41)])
    assert peak_bytes(lambda: fit_path(X, y, windows, family="binomial")) < 2.5 * X.nbytes


def test_a_path_in_short_turns_is_the_same_path(monkeypatch):
    """Python sees Ctrl-C between turns of the kernel, so on large data they end inside a point."""
    problem, legs, follow = make_problem(60, 1000, 1, "equi"), [], sweeper.follow
    whole = fit_path(problem.X, problem.y, L1(ridge=1e-6), max_gap=1e-9)
    monkeypatch.setattr(sweeper, "follow", lambda *given: legs.append(given[-2]) or follow(*given))
    monkeypatch.setattr(sweeper, "_WORK_PER_TURN", 1)
    in_turns = fit_path(problem.X, problem.y, L1(ridge=1e-6), max_gap=1e-9)
    assert in_turns.coefs == pytest.approx(whole.coefs, abs=1e-4)
    assert {leg.most_passes for leg in legs} == {10}
    assert sum(leg.resumed for leg in legs) > 100


SEPARATING = np.column_stack([np.arange(6), [1, 0, 0, 1, 1, 0], [3, 1, 4, 1, 5, 9]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"penalty": L1([0, 1, 1]), "family": "binomial"}, "unpenalised columns separate"),
        ({"penalty": L1([0, 1, 1], positive=True)}, "free to be negative"),
        ({"penalty": L1({"x3": 0})}, "weight for 'x3', but no group"),
        ({"penalty": L1(ridge=-1)}, "ridge must be a number, at least 0"),
        ({"penalty": GroupL2(l1_ratio=2)}, "l1_ratio must be a number, from 0 to 1"),
        ({"penalty": GroupL2(l1_ratio=0.5, orthonormalize=True)}, "no signs or zeros"),
        ({"penalty": GroupMCP(gamma=0.5)}, "gamma must be"),
        ({"penalty": LatentGroupL2([[0, 1, 1], [1, 2]])}, "'x1' is listed more than once in"),
        ({"penalty": LatentGroupL2({"a": [0, 1], "b": ["x1", "z"]})}, "'b' names 'z'"),
        ({"X": sparse.csr_array(SEPARATING), "penalty": GroupL2(orthonormalize=True)}, "dense"),
        ({"X": sparse.csr_array(np.where(SEPARATING == 9, np.nan, 1))}, "'x2', row 5"),
        ({"y": [0, 1, 2, 3, -1, 0], "family": "poisson"}, "row 4.*not a count"),
        ({"y": [0] * 6, "family": "poisson"}, "Every count"),
        ({"y": np.arange(6) / 7, "family": "multinomial"}, "continuous"),
        ({"y": [0, 1, 2] * 2, "family": "multinomial", "offset": [1] * 6}, "each of 3 classes"),
        ({"y": np.where(SEPARATING == 4, np.nan, 1)}, "'y0', row 4"),
        ({"sample_weight": [0] * 6}, "every weight is zero"),
        ({"sample_weight": [0, 0, 0, 1, 1, 1], "family": "binomial"}, "only one class"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        fit_path(**{"X": SEPARATING, "y": [0, 0, 0, 1, 1, 1], "penalty": L1(), **change})


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_an_unpenalised_indicator_that_separates_some_rows_is_pointed_out(family, random):
    X, y = sample(random, family)
    X[:, 0], y[:4] = np.arange(60) < 4, 0
    with pytest.warns(DataWarning, match="predict some rows with certainty"):
        path = fit_path(X, y, L1({"x0": 0}), family=family, alphas=0.05)
    rest = fit_path(X[4:], y[4:], L1({"x0": 0}), family=family, alphas=1e-9)
    assert path.coefs[0, 0] < -20
    assert rest.coefs[0, 0] == 0  # without those rows it is constant, and nothing is said


def test_a_concave_penalty_that_separates_the_classes_says_so(random):
    X = random.normal(size=(40, 3))
    with pytest.warns(DataWarning, match="classes are separated"):
        fit_path(X, X[:, 0] > 0, GroupMCP(), family="binomial", alphas=0.1)


def test_a_start_that_overflows_is_tried_again(random, monkeypatch):
    X, y = sample(random, "poisson")
    expected, follow = fit_path(X, y, L1(), family="poisson", max_gap=1e-10), sweeper.follow

    def reckless(task, *rest):
        return follow(task._replace(carry=1e9), *rest)

    monkeypatch.setattr(sweeper, "follow", reckless)
    path = fit_path(X, y, L1(), family="poisson", max_gap=1e-10)
    assert path.coefs == pytest.approx(expected.coefs, abs=1e-4)


@pytest.mark.parametrize("rows", [500, 20_000])
@pytest.mark.parametrize("weights", [None, [0, 1]])
def test_powers_of_a_year_fit_as_well_as_centred_ones(rows, weights, random):
    years, noise = random.integers(2010, 2021, rows) * 1.0, random.normal(size=(rows, 2))
    y = ((years - 2015) / 3) ** 3 + noise[:, 0]
    penalty, fits = GroupL2([[0, 1, 2], [3]], weights, orthonormalize=True), []
    for base in years, years - 2015:
        X = np.column_stack([base, base**2, base**3, noise[:, 1]])
        fits.append(predictors(X, fit_path(X, y, penalty, alphas=0.02, max_gap=1e-9)))
    assert fits[0] == pytest.approx(fits[1], abs=1e-3)


def test_no_subset_is_called_exact_beside_a_faint_direction(random):
    start, length = 1.7e9 + random.uniform(0, 3e7, 200), random.exponential(60, 200)
    X = np.column_stack([start, start + length, random.normal(size=200)])
    assert not fit_subsets(X, length).exact[1:].any()
    assert fit_subsets(X[:, [0, 0, 2]], length).exact.all()


def test_other_programs_can_still_compile_classes():
    """The notice about compiling hears of every function that Numba compiles, anyone's."""

    @jitclass
    class Counter:
        count: int

        def __init__(self):
            self.count = 3

    assert Counter().count == 3
