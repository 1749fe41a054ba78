"""One table of penalty × family × design, against CVXPY. A new penalty is one more row."""

import cvxpy as cp
import numpy as np
import polars as pl
import pytest
from scipy import sparse

from finalist.models.sparse import (
    L1,
    GroupL2,
    GroupMCP,
    GroupSCAD,
    LatentGroupL2,
    OverlapGroupL2,
    TreeL2,
    fit_path,
)
from tests.sparse.reference import FAMILIES, SCATTERED, SINGLES, Reference, group_norm, sample

# Clarabel sometimes stops just short of its own 1e-8; the comparisons are at 1e-6.
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

OVERLAPPING = [[0, 1, 2, 3], [2, 3, 4, 5], [0, 5, 6, 7, 8], [8, 9, 10, 11], [3]]
WEIGHTS, SOME_FREE = [3, 1, 0.5, 1, 2], [3, 0, 0.5, 0, 2]
PARENTS = {1: 0, 2: 0, 3: [1, 2], 4: 3, 6: 5}
DESCENDANTS = [[0, 1, 2, 3, 4], [1, 3, 4], [2, 3, 4], [3, 4], [4], [5, 6], *SINGLES[6:]]
PENALISED = [0, 7, 11, 2, 3, 4, 9, 10, 6]


def total(*norms):
    return lambda coefs: sum(norm(coefs) for norm in norms)


def ridge(strength, features=slice(None)):
    return lambda coefs: strength / 2 * cp.sum_squares(coefs[features])


def positive(coefs):
    return (
        cp.transforms.indicator([coefs >= 0]) if coefs.variables() else 1e9 * cp.sum(cp.neg(coefs))
    )


def sparse_group(share):
    return lambda coefs: (1 - share) * group_norm(SCATTERED)(coefs) + share * cp.sum(cp.abs(coefs))


def latent(weights, strength=0.0):
    def norm(coefs):
        parts = [cp.Variable((len(group), coefs.shape[1])) for group in OVERLAPPING]
        whole = sum(np.eye(12)[:, g] @ part for g, part in zip(OVERLAPPING, parts, strict=True))
        return cp.transforms.indicator([whole == coefs]) + sum(
            weight * cp.norm(part, "fro") + (weight > 0) * strength / 2 * cp.sum_squares(part)
            for weight, part in zip(weights, parts, strict=True)
        )

    return norm


PENALTIES = {
    "lasso": (L1(), group_norm(SINGLES)),
    "weighted lasso": (L1(np.arange(12) / 6), group_norm(SINGLES, np.arange(12) / 6)),
    "elastic net": (L1(ridge=2), total(group_norm(SINGLES), ridge(2))),
    "positive lasso": (L1(positive=True), total(group_norm(SINGLES), positive)),
    "groups": (GroupL2(SCATTERED), group_norm(SCATTERED)),
    "weighted groups": (GroupL2(SCATTERED, WEIGHTS), group_norm(SCATTERED, WEIGHTS)),
    "free groups, ridge": (
        GroupL2(SCATTERED, SOME_FREE, ridge=0.7),
        total(group_norm(SCATTERED, SOME_FREE), ridge(0.7, PENALISED)),
    ),
    "sparse groups": (GroupL2(SCATTERED, l1_ratio=0.4), sparse_group(0.4)),
    "all l1": (GroupL2(SCATTERED, l1_ratio=1), sparse_group(1)),
    "positive sparse groups, ridge": (
        GroupL2(SCATTERED, l1_ratio=0.2, positive=True, ridge=0.3),
        total(sparse_group(0.2), positive, ridge(0.3)),
    ),
    "overlap": (OverlapGroupL2(OVERLAPPING, WEIGHTS), group_norm(OVERLAPPING, WEIGHTS)),
    "tree, ridge": (TreeL2(PARENTS, ridge=0.2), total(group_norm(DESCENDANTS), ridge(0.2))),
    "latent": (LatentGroupL2(OVERLAPPING), latent([len(g) ** 0.5 for g in OVERLAPPING])),
    "latent, free, ridge": (
        LatentGroupL2(OVERLAPPING, [2, 1, 3, 2, 0], ridge=0.5),
        latent([2, 1, 3, 2, 0], 0.5),
    ),
}
SETTINGS = ["default", "raw", "no intercept", "weights and offset", "wide", "sparse"]


def case(random, family, setting):
    """The matrix to fit, the same as an array, the target and the options."""
    X, y = sample(random, family, 11 if setting == "wide" else 170)
    offset = random.normal(size=(170, 3) if family.startswith("multi") else 170) / 2
    uneven = {"sample_weight": random.poisson(2, 170), "offset": offset}
    if setting == "sparse":
        X *= random.random(X.shape) < np.linspace(0.15, 1, 12)
        return sparse.csr_array(X), X, y, uneven
    options = {"raw": {"standardize": False}, "no intercept": {"fit_intercept": False}}
    return X, X, y, {**options, "weights and offset": uneven}.get(setting, {})


def rotation():
    """Each penalty meets each family and each setting, and each family meets each setting."""
    for row, name in enumerate(PENALTIES):
        for column, setting in enumerate(SETTINGS):
            family = FAMILIES[(row + column) % len(FAMILIES)]
            if not ("free" in name and setting == "wide"):  # free columns would fit it exactly
                yield name, family, setting


@pytest.mark.parametrize(("name", "family", "setting"), list(rotation()))
def test_objectives_and_gaps_agree_with_cvxpy(name, family, setting, random):
    penalty, norm = PENALTIES[name]
    X, dense, y, options = case(random, family, setting)
    reference = Reference(dense, y, norm, family, **options)
    tight = fit_path(X, y, penalty, family=family, max_gap=1e-9, **options)
    loose = fit_path(X, y, penalty, family=family, max_gap=1e-2, **options)
    assert tight.kept[1].sum() > tight.kept[0].sum() == np.sum(np.equal(penalty.weights, 0))
    null = reference.reached(tight, 0)
    for point in (0, 10, 50, 99):
        reached = reference.reached(tight, point)
        assert reached == pytest.approx(reference.least(tight.alphas[point]), rel=1e-6, abs=1e-6)
        assert reference.reached(loose, point) - reached <= loose.gaps[point] * null + 1e-7


def mcp_slope(length, strength):
    return max(strength - length / 3, 0)


def scad_slope(length, strength):
    return min(strength, max(3.7 * strength - length, 0) / 2.7)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("setting", ["weights and offset", "sparse"])
@pytest.mark.parametrize(("kind", "slope"), [(GroupMCP, mcp_slope), (GroupSCAD, scad_slope)])
def test_concave_points_minimise_their_own_tangent_problem(kind, slope, family, setting, random):
    X, dense, y, options = case(random, family, setting)
    path = fit_path(X, y, kind(SCATTERED, ridge=0.1), family=family, max_gap=1e-9, **options)
    assert path.gaps is None
    for point in (5, 15, 40):
        alpha, plain = path.alphas[point], Reference(dense, y, None, family, **options)
        scaled = plain.scales * path.coefs[point].reshape(12, -1)
        weights = [slope(np.linalg.norm(scaled[g]), alpha * len(g) ** 0.5) for g in SCATTERED]
        tangent = plain._replace(
            norm=total(group_norm(SCATTERED, np.divide(weights, alpha)), ridge(0.1))
        )
        assert tangent.reached(path, point) == pytest.approx(tangent.least(alpha), rel=1e-6)


@pytest.mark.parametrize(("kind", "slope"), [(GroupMCP, mcp_slope), (GroupSCAD, scad_slope)])
def test_concave_penalties_find_the_global_minimum_of_an_orthogonal_design(kind, slope, random):
    """Each group's length is then a problem in one variable, solved here on a fine grid."""
    X = np.linalg.qr(random.normal(size=(50, 12)))[0] * 50**0.5
    y = X @ (np.arange(12) / 8) + random.normal(size=50)
    path = fit_path(X, y, kind(SCATTERED), alphas=0.25, fit_intercept=False, max_gap=1e-12)
    grid = np.linspace(0, 4, 8001)
    for group in SCATTERED:
        slopes = np.array([slope(t, 0.25 * len(group) ** 0.5) for t in grid])
        objective = (grid - np.linalg.norm(y @ X[:, group] / 50)) ** 2 / 2 + slopes.cumsum() / 2000
        length = np.linalg.norm(path.coefs[0, group])
        assert length == pytest.approx(grid[objective.argmin()], abs=2e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_orthonormalising_penalises_each_groups_contribution(family, random):
    X, y = sample(random, family)
    X[:, 4] = X[:, 2] - 3 * X[:, 3]
    centred = (X - X.mean(axis=0)) / 60**0.5

    def norm(coefs):
        ranks = [np.linalg.matrix_rank(centred[:, g]) for g in SCATTERED]
        spreads = [cp.norm(centred[:, g] @ coefs[g], "fro") for g in SCATTERED]
        return np.sqrt(ranks) @ cp.hstack(spreads)

    path = fit_path(X, y, GroupL2(SCATTERED, orthonormalize=True), family=family, max_gap=1e-9)
    reference = Reference(X, y, norm, family, standardize=False)
    for point in (10, 50):
        least = reference.least(path.alphas[point])
        assert reference.reached(path, point) == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize(
    ("family", "target", "error"), [("gaussian", "bwt", 1e-3), ("binomial", "low", 0.02)]
)
def test_published_birth_weight_coefficients(family, target, error, data):
    """The published ones are rounded, and themselves optimal only to about this error."""
    frame = pl.read_csv(data / "birthwt.csv")
    groups = pl.read_csv(data / "birthwt_groups.csv").group_by("group").all()
    published = pl.read_csv(data / "birthwt_published.csv").filter(family=family)
    penalty = GroupL2(dict(groups.iter_rows()), orthonormalize=True)
    X, alpha = frame.drop("bwt", "low"), published["lambda"][0]
    path = fit_path(X, frame[target], penalty, family=family, alphas=alpha, max_gap=1e-10)
    assert published["term"][1:].to_list() == X.columns
    ours = np.append(path.intercepts, path.coefs)
    assert ours == pytest.approx(published["coefficient"].to_numpy(), rel=error, abs=5e-4)


def test_latent_groups_equal_the_group_lasso_on_copied_columns(data):
    frame = pl.read_parquet(data / "p53.parquet")
    named = pl.read_csv(data / "p53_groups.csv").group_by("group", maintain_order=True).all()
    X, y, groups = frame.drop("y"), frame["y"], dict(named.iter_rows())
    path = fit_path(X, y, LatentGroupL2(groups), family="binomial", max_gap=1e-10)
    place = {gene: position for position, gene in enumerate(X.columns)}
    copies = [place[gene] for genes in groups.values() for gene in genes]
    apart = np.split(np.arange(len(copies)), np.cumsum([*map(len, groups.values())])[:-1])
    options = {"family": "binomial", "alphas": path.alphas, "max_gap": 1e-10}
    copied = fit_path(X.to_numpy()[:, copies], y, GroupL2(apart), **options)
    for point in (10, 50, 99):
        assert np.array_equal(path.kept[point], copied.kept[point])
        summed = np.bincount(copies, copied.coefs[point])
        assert path.coefs[point] == pytest.approx(summed, rel=1e-2, abs=1e-6)
        union = {gene for k in np.flatnonzero(path.kept[point]) for gene in groups[path.groups[k]]}
        assert {X.columns[j] for j in np.flatnonzero(path.coefs[point])} == union
