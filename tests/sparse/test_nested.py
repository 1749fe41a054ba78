"""Overlapping groups and hierarchies, against CVXPY and against their groups written out."""

import tracemalloc

import cvxpy as cp
import numpy as np
import polars as pl
import pytest
from scipy import sparse

import finalist
from finalist.errors import ConvergenceWarning, InputError
from finalist.models.sparse import GroupL2, OverlapGroupL2, SparseRegressor, TreeL2, fit_path
from finalist.solver.proximal import working_set
from finalist.solver.proximal.nested_norm import NestedNorm
from finalist.solver.proximal.nesting import descendant_groups
from tests.sparse.reference import FAMILIES, SCATTERED, Reference, group_norm, sample

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

WINDOWS = [list(range(start, start + 4)) for start in range(0, 9, 2)] + [[0, 11], [5]]
FOREST = {1: [0], 2: [0], 3: [1], 4: [1], 5: [4], 7: [6], 8: [6], 9: [8]}
GRAPH = {2: [0, 1], 3: [1], 4: [2, 3], 5: [4], 6: [4, 0], 8: [7, 6], 9: [8], 10: [9, 3]}
SOME_ZERO = [0, 1, 0, 2, 1, 0.5, 1, 1, 0, 1, 3, 0]


def ancestry(parents, node):
    return {node}.union(*(ancestry(parents, parent) for parent in parents.get(node, [])))


def descendants(parents, nodes=12):
    lines = [ancestry(parents, node) for node in range(nodes)]
    return [[below for below in range(nodes) if node in lines[below]] for node in range(nodes)]


def with_ridge(norm, features=slice(None)):
    return lambda coefs: norm(coefs) + 0.35 * cp.sum_squares(coefs[features])


def if_positive(norm):
    def constrained(coefs):
        barred = cp.transforms.indicator([coefs >= 0]) if coefs.variables() else 0
        return norm(coefs) + barred + 1e3 * cp.sum(cp.neg(coefs)) * (not coefs.variables())

    return constrained


PENALTIES = {
    "overlap": (OverlapGroupL2(WINDOWS), group_norm(WINDOWS)),
    "positive overlap": (OverlapGroupL2(WINDOWS, positive=True), if_positive(group_norm(WINDOWS))),
    "tree": (TreeL2(FOREST), group_norm(descendants(FOREST))),
    "tree, free, ridge": (
        TreeL2(FOREST, SOME_ZERO, ridge=0.7),
        with_ridge(group_norm(descendants(FOREST), SOME_ZERO), [1, *range(3, 11)]),
    ),
    "graph": (TreeL2(GRAPH), group_norm(descendants(GRAPH))),
    "nodes of several columns": (
        TreeL2([None, 0, 0, [1, 2], -1], groups=SCATTERED),
        group_norm([[*range(6), *range(7, 12)], [1, 5, 8], [2, 3, 4, 9, 10, 5, 8], [5, 8], [6]]),
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("name", PENALTIES)
def test_objectives_and_gaps_agree_with_cvxpy(name, family, random):
    penalty, norm = PENALTIES[name]
    X, y = sample(random, family)
    given, options = X, {"sample_weight": random.poisson(2, len(X))}
    if (list(PENALTIES).index(name) + FAMILIES.index(family)) % 2:
        X *= random.random(X.shape) < np.linspace(0.3, 1, 12)
        given = sparse.csc_array(X)
    reference = Reference(X, y, norm, family, **options)
    loose = fit_path(given, y, penalty, family=family, max_gap=1e-2, **options)
    points = [0, 8, 40]
    alphas = loose.alphas[points]
    tight = fit_path(given, y, penalty, family=family, alphas=alphas, max_gap=1e-8, **options)
    null = reference.reached(tight, 0)
    for place, point in enumerate(points):
        reached = reference.reached(tight, place)
        assert reached == pytest.approx(reference.least(alphas[place]), rel=1e-6, abs=1e-6)
        assert reference.reached(loose, point) - reached <= loose.gaps[point] * null + 1e-9


@pytest.mark.parametrize("name", ["overlap", "tree", "graph"])
def test_the_path_starts_at_the_dual_norm(name, random):
    penalty, norm = PENALTIES[name]
    X, y = sample(random, "gaussian")
    coefs, pull = cp.Variable((12, 1)), (y - y.mean()) @ X / len(y)
    dual = cp.Problem(cp.Maximize(pull @ coefs), [norm(coefs) <= 1]).solve(cp.CLARABEL)
    path = fit_path(X, y, penalty, standardize=False)
    assert dual * (1 - 1e-7) <= path.alphas[0] <= dual * (1 + 1e-5)
    assert not path.coefs[0].any()


@pytest.mark.parametrize("max_gap", [1e-2, 1e-4, 1e-9])
def test_the_zeros_are_a_union_of_groups(max_gap, random):
    X = random.normal(size=(80, 60))
    y = X[:, 10:20].sum(axis=1) + X[:, 40:44].sum(axis=1) + random.normal(size=80)
    windows = [list(range(start, start + 6)) for start in range(0, 55, 2)]
    chains = {node: [node - 1, max(node - 7, 0)] for node in range(1, 60)}
    for penalty, groups in [
        (OverlapGroupL2(windows), windows),
        (TreeL2(chains, np.ones(60)), [range(node, 60) for node in range(60)]),
    ]:
        coefs = fit_path(X, y, penalty, max_gap=max_gap).coefs
        for point in coefs:
            dropped = {feature for group in groups if not point[group].any() for feature in group}
            assert set(np.flatnonzero(point == 0)) == dropped
        assert len({np.count_nonzero(point) for point in coefs}) > 5


def test_groups_that_should_be_zero_are_exactly_so(random):
    X = random.normal(size=(80, 40))
    y = X[:, 10:20].sum(axis=1) + random.normal(size=80)
    windows = [list(range(start, start + 6)) for start in range(0, 35, 2)]
    path = fit_path(X, y, OverlapGroupL2(windows), standardize=False, max_gap=1e-10)
    for point in (3, 12, 20):
        coefs = cp.Variable((40, 1))
        loss = cp.sum_squares(y[:, None] - X @ coefs - cp.Variable()) / 160
        objective = loss + path.alphas[point] * group_norm(windows)(coefs)
        cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11)
        assert np.array_equal(path.coefs[point] != 0, np.abs(coefs.value[:, 0]) > 1e-7)


@pytest.mark.parametrize("seed", range(20))
def test_the_forest_of_a_random_graph_has_its_groups(seed):
    random = np.random.default_rng(seed)
    parents = {n: set(random.integers(n, size=random.integers(4)).tolist()) for n in range(1, 14)}
    children = [[child for child in parents if node in parents[child]] for node in range(14)]
    forest, nodes = descendant_groups(children, range(13, -1, -1))
    weights, coefs = random.random(14), random.normal(size=(14, 2))
    norm = NestedNorm.of(forest._replace(weights=weights[nodes]), 2, positive=False)
    written_out = group_norm(descendants(parents, 14), weights)
    assert norm.value(coefs) == pytest.approx(written_out(cp.Constant(coefs)).value)
    point = cp.Variable(coefs.shape)
    objective = cp.sum_squares(point - coefs) / 2 + 0.8 * written_out(point)
    cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    assert norm.prox(coefs, 0.8, 0.0) == pytest.approx(point.value, abs=2e-4)


@pytest.mark.parametrize("links", [[1], [1, 2], [2, 3]], ids=["chain", "shortcuts", "ladder"])
def test_a_long_chain_takes_linear_memory(links, random):
    nodes = 4000
    X, y = random.normal(size=(10, nodes)), random.normal(size=10)
    parents = {node: [node - link for link in links if link <= node] for node in range(nodes)}
    fit_path(X[:, :2], y, TreeL2([None, 0]), alphas=0.1)
    tracemalloc.start()
    path = fit_path(X, y, TreeL2(parents), alphas=1e6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not path.coefs.any()
    assert peak < 2000 * nodes  # the groups written out would take 16,000 bytes a node


def test_a_lattice_converges_where_hundreds_of_nodes_enter_at_once(random):
    X = random.normal(size=(200, 400))
    y = X[:, :20].sum(axis=1) + random.normal(size=200)
    parents = {n: [n - 1] * (n % 20 > 0) + [n - 20] * (n >= 20) for n in range(400)}
    path = fit_path(X, y, TreeL2(parents, np.ones(400)), alphas=0.01)
    assert path.gaps[0] <= 1e-4
    assert np.count_nonzero(path.coefs) > 200


@pytest.mark.parametrize("few_cells", [0, np.inf], ids=["growing", "whole"])
@pytest.mark.parametrize("options", [{}, {"ridge": 0.7}, {"positive": True}], ids=str)
def test_compiled_steps_lead_where_those_in_python_do(few_cells, options, random, monkeypatch):
    X, y = sample(random, "gaussian")
    settings = {"sample_weight": random.poisson(2, len(X)), "offset": X[:, 3], "max_gap": 1e-10}
    monkeypatch.setattr(working_set, "_FEW_CELLS", few_cells)
    compiled = fit_path(X, y, TreeL2(FOREST, **options), **settings)
    monkeypatch.setattr(working_set, "_MOST_CELLS_COMPILED", -1)
    interpreted = fit_path(X, y, TreeL2(FOREST, **options), **settings)
    assert compiled.coefs == pytest.approx(interpreted.coefs, abs=1e-6)
    assert compiled.intercepts == pytest.approx(interpreted.intercepts, abs=1e-6)


def test_groups_that_do_not_overlap_give_the_group_lasso(random):
    """On tall data, which the solver gets in compressed form."""
    X, y = sample(random, "multi-task", rows=5000)
    weights = [1, 0, 2, 1, 3]
    ours = fit_path(X, y, OverlapGroupL2(SCATTERED, weights), max_gap=1e-9)
    blocks = fit_path(X, y, GroupL2(SCATTERED, weights), alphas=ours.alphas, max_gap=1e-9)
    assert ours.coefs == pytest.approx(blocks.coefs, abs=1e-4)
    assert ours.intercepts == pytest.approx(blocks.intercepts, abs=1e-4)


def test_nodes_go_by_name_or_position_and_may_be_text(random):
    X = pl.DataFrame(random.normal(size=(90, 3)), schema=["dose", "age", "leak"])
    X = X.with_columns(site=pl.Series(["north", "south", "west"] * 30))
    y = X["dose"] + (X["site"] == "west") + random.normal(size=90)
    nodes = {7: ["site"], 0: ["dose"], "age": ["age"]}
    spellings = [
        (X.drop("leak"), TreeL2({"dose": "site", "age": ["dose"]})),
        (X.drop("leak"), TreeL2([2, 0, None])),
        (X.drop("leak"), TreeL2({0: 2, 1: 0})),
        (X, TreeL2({0: 7, "age": 0}, ungrouped="drop", groups=nodes)),
        (X, TreeL2([None, 7, 0], ungrouped="drop", groups=nodes)),
    ]
    models = [SparseRegressor(penalty, max_gap=1e-8).fit(data, y) for data, penalty in spellings]
    for model, (data, _) in zip(models, spellings, strict=True):
        assert model.predict(data) == pytest.approx(models[0].predict(X), abs=1e-3)
    assert {"dose", "site"} <= set(models[0].groups_)


@pytest.mark.parametrize("name", ["positive overlap", "graph", "nodes of several columns"])
def test_a_saved_penalty_fits_the_same_model_again(name, random, tmp_path):
    X, y = sample(random, "gaussian")
    model = SparseRegressor(PENALTIES[name][0], alpha=0.05).fit(X, y)
    finalist.save(model, tmp_path / "model")
    assert np.array_equal(finalist.load(tmp_path / "model").fit(X, y).coef_, model.coef_)


def test_degenerate_data_give_plain_answers(random):
    X, y = sample(random, "gaussian")
    X[:, 0], X[:, 3] = 5.0, X[:, 2]
    for penalty in OverlapGroupL2(WINDOWS), TreeL2(GRAPH):
        assert not fit_path(X, np.full(60, 2.5), penalty).coefs.any()
        path, scaled = (fit_path(X * s, y, penalty) for s in (1, np.geomspace(1e-8, 1e8, 12)))
        assert not path.coefs[:, 0].any()
        assert scaled.coefs * np.geomspace(1e-8, 1e8, 12) == pytest.approx(path.coefs, abs=1e-2)
    X, y = sample(random, "gaussian")
    free = fit_path(X, y, TreeL2(FOREST, np.zeros(12)), alphas=1.0)
    assert free.coefs[0] == pytest.approx(np.linalg.lstsq(X - X.mean(axis=0), y, rcond=None)[0])


def test_a_stall_is_reported(random):
    X, y = sample(random, "gaussian")
    X[:, 5] *= 1e9
    with pytest.warns(ConvergenceWarning, match="standardize"):
        path = fit_path(X, y, TreeL2({}), alphas=0.01, standardize=False)
    assert path.gaps[0] > 1e-4


@pytest.mark.parametrize(
    ("penalty", "message"),
    [
        (TreeL2({0: 1, 1: 2, 2: 0}), "cycle.*'x0', 'x1', 'x2', 'x0'"),
        (TreeL2({3: 3}), "cycle.*'x3', 'x3'"),
        (TreeL2({1: 12}), "12, which is not a node. Positions run from 0 to 11"),
        (TreeL2({1: -2}), "-2, which is not a node"),
        (TreeL2({"x1": "x_0"}), "Did you mean 'x0'"),
        (TreeL2([None, 0]), "2 entries, for 12 nodes"),
        (TreeL2("x0"), "a list or a mapping"),
        (TreeL2({1: 0}, ungrouped="drop"), "groups="),
        (TreeL2({1: 0}, groups=[[0], [1]]), "in no group"),
        (TreeL2(FOREST, SOME_ZERO, positive=True), "free to be negative"),
        (OverlapGroupL2(WINDOWS, ridge=-1), "ridge"),
        (OverlapGroupL2(WINDOWS[:2]), "in no group"),
    ],
)
def test_bad_structures_are_named(penalty, message, random):
    with pytest.raises(InputError, match=message):
        fit_path(*sample(random, "gaussian"), penalty)
