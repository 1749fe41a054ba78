"""Penalties that a user writes in NumPy."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

from finalist.errors import ConvergenceWarning, InputError
from finalist.models.sparse import ProximalNorm, ProximalPenalty, SparseRegressor, fit_path
from tests.sparse.reference import FAMILIES, Reference, sample

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


class Lasso(ProximalNorm):
    def value(self, coefs):
        return np.abs(coefs).sum()

    def prox(self, coefs, level):
        coefs -= np.clip(coefs, -level, level)  # in place, as a user may
        return coefs


class Nuclear(ProximalNorm):
    def value(self, coefs):
        return np.linalg.norm(coefs, "nuc")

    def prox(self, coefs, level):
        left, values, right = np.linalg.svd(coefs, full_matrices=False)
        return left * np.maximum(values - level, 0) @ right


class RotatedLasso(Lasso):
    """Of the sums and differences of pairs, so a zero in can give a nonzero out."""

    rotation = np.kron(np.eye(6), [[0.8, 0.6], [0.6, -0.8]])

    def value(self, coefs):
        return super().value(self.rotation @ coefs)

    def prox(self, coefs, level):
        return self.rotation @ super().prox(self.rotation @ coefs, level)


class Smooth(ProximalPenalty):
    """½ Σ (βⱼ₊₁ − βⱼ)²."""

    def prox(self, coefs, level):
        differences = np.diff(np.eye(len(coefs)), axis=0)
        return np.linalg.solve(np.eye(len(coefs)) + level * differences.T @ differences, coefs)


class Simplex(ProximalPenalty):
    def prox(self, coefs, level):
        ranked = np.sort(coefs)[::-1]
        return np.maximum(coefs - ((ranked.cumsum() - 1) / np.arange(1, len(coefs) + 1)).max(), 0)


class Count(ProximalPenalty):
    def prox(self, coefs, level):
        return coefs * (coefs**2 > 2 * level)


@pytest.mark.parametrize(
    ("penalty", "norm", "family"),
    [
        *((Lasso(), lambda coefs: cp.sum(cp.abs(coefs)), family) for family in FAMILIES),
        (Nuclear(), cp.normNuc, "multi-task"),
        (RotatedLasso(), lambda coefs: cp.norm1(RotatedLasso.rotation @ coefs), "gaussian"),
    ],
)
def test_a_norm_gets_a_path_and_true_gaps(penalty, norm, family, random):
    X, y = sample(random, family)
    reference = Reference(X, y, norm, family)
    path = fit_path(X, y, penalty, family=family, max_gap=1e-3)
    null = reference.reached(path, 0)
    assert path.gaps.max() <= 1e-3
    for point in (0, 10, 60):
        excess = reference.reached(path, point) - reference.least(path.alphas[point])
        assert excess <= path.gaps[point] * null + 1e-6
    near = fit_path(X, y, penalty, family=family, alphas=path.alphas[0] * np.array([1, 0.9999]))
    assert near.coefs.reshape(2, -1).any(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("family", FAMILIES)
def test_any_other_penalty_is_solved_and_claims_no_gap(family, random):
    X, y = sample(random, family)
    X *= random.random(X.shape) < 0.4
    reference = Reference(X, y, lambda coefs: cp.sum_squares(cp.diff(coefs)) / 2, family)
    alphas = [0.01, 1, 0.1, 1]
    path = fit_path(sparse.csr_array(X), y, Smooth(), family=family, alphas=alphas, max_gap=1e-7)
    assert path.gaps is None
    for point in range(4):
        assert reference.reached(path, point) == pytest.approx(reference.least(alphas[point]))


def test_a_penalty_may_be_a_constraint_that_zero_breaks(random):
    X, y = sample(random, "gaussian")
    model = SparseRegressor(Simplex(), alpha=1, standardize=False, max_gap=1e-8).fit(X, y)
    coefs = cp.Variable(12, nonneg=True)
    loss = cp.sum_squares(y - X @ coefs - cp.Variable())
    cp.Problem(cp.Minimize(loss), [cp.sum(coefs) == 1]).solve(cp.CLARABEL)
    assert model.coef_ == pytest.approx(coefs.value, abs=1e-5)
    assert model.gap_ is None


def test_a_penalty_that_is_not_convex_reaches_a_stationary_point(random):
    X = random.normal(size=(100, 30))
    y = X[:, [3, 17]] @ [2, -3] + random.normal(size=100) / 2
    coefs = fit_path(X, y, Count(), alphas=0.3, max_gap=1e-9).coefs[0]
    assert np.flatnonzero(coefs).tolist() == [3, 17]
    kept = X[:, [3, 17]] - X[:, [3, 17]].mean(axis=0)
    assert coefs[[3, 17]] == pytest.approx(np.linalg.lstsq(kept, y, rcond=None)[0])


def test_a_prox_that_never_settles_is_reported(random):
    class Noisy(ProximalPenalty):
        def prox(self, coefs, level):
            return coefs + random.normal(size=coefs.shape) * level

    with pytest.warns(ConvergenceWarning, match="stationary point"):
        fit_path(*sample(random, "gaussian"), Noisy(), alphas=0.1)


def changed(kind, **methods):
    return type("Mine", (kind,), methods)()


@pytest.mark.parametrize(
    ("penalty", "message"),
    [
        (Smooth(), "alphas="),
        (changed(Lasso, prox=lambda _, coefs, level: coefs[1:]), r"Mine.prox gave shape \(11,\)"),
        (changed(Lasso, prox=lambda _, coefs, level: coefs * np.nan), "Mine.prox gave NaN"),
        (changed(Lasso, value=lambda _, coefs: 2 * np.abs(coefs).sum()), "Mine is not a norm"),
        (
            changed(Lasso, value=lambda _, c: c @ c / 2, prox=lambda _, c, level: c / (1 + level)),
            "Mine is not a norm",
        ),
        (
            changed(
                Lasso,
                value=lambda _, coefs: np.abs(coefs[1:]).sum(),
                prox=lambda _, c, level: np.append(c[0], Lasso().prox(c[1:], level)),
            ),
            "Mine is not a norm",
        ),
    ],
)
def test_mistakes_are_named(penalty, message, random):
    with pytest.raises(InputError, match=message):
        fit_path(*sample(random, "gaussian"), penalty)
