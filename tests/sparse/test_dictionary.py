import cvxpy as cp
import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from finalist.errors import ConvergenceWarning, InputError
from finalist.models.sparse import TreeDictionary
from tests.sparse.reference import group_norm

PARENTS = [None, 0, 0, 1, 1, 2, 2]
GROUPS = [[0, 1, 2, 3, 4, 5, 6], [1, 3, 4], [2, 5, 6], [3], [4], [5], [6]]


@pytest.fixture
def X(random):
    """Each row mixes the atoms from the root to one leaf."""
    atoms = np.linalg.qr(random.normal(size=(20, 7)))[0].T
    leaves = random.integers(3, 7, size=300)
    used = np.array([[leaf in group for group in GROUPS] for leaf in leaves])
    return random.normal(size=(300, 7)) * used @ atoms + random.normal(size=(300, 20)) / 50


def test_codes_agree_with_cvxpy_and_follow_the_tree(X):
    weights = [0, 1, 2, 1, 0.5, 1, 1]
    model = TreeDictionary(PARENTS, alpha=0.2, weights=weights).fit(X[:200])
    codes = model.transform(X[200:])
    for row, code in zip(X[200:204], codes, strict=False):
        best = cp.Variable((7, 1))
        loss = cp.sum_squares(row[:, None] - model.components_.T @ best) / 2
        cp.Problem(cp.Minimize(loss + 0.2 * group_norm(GROUPS, weights)(best))).solve(cp.CLARABEL)
        assert code == pytest.approx(best.value[:, 0], abs=2e-4)
    assert (codes[:, PARENTS[1:]] != 0)[codes[:, 1:] != 0].all()
    assert 0.2 < np.mean(codes == 0) < 0.8


def test_learning_lowers_the_stated_objective_and_finds_the_signal(X):
    model = TreeDictionary(PARENTS, alpha=0.05, tol=1e-6).fit(X)
    codes = model.transform(X)
    errors = ((X - model.inverse_transform(codes)) ** 2).sum(axis=1)
    norms = sum(np.linalg.norm(codes[:, group], axis=1) for group in GROUPS)
    assert model.objectives_[-1] == pytest.approx(np.mean(errors / 2 + 0.05 * norms), rel=1e-4)
    assert (np.diff(model.objectives_) < 0).all()
    assert np.linalg.norm(model.components_, axis=1) == pytest.approx(1)
    assert errors.sum() < 0.02 * (X**2).sum()


def test_rows_of_zeros_get_codes_of_zeros():
    assert not TreeDictionary(PARENTS).fit_transform(np.zeros((3, 2))).any()


def test_running_out_of_rounds_is_reported(X):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        TreeDictionary(PARENTS, max_iter=2).fit(X)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    check_estimator(TreeDictionary([None, 0, 0]))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TreeDictionary([None, None, [0, 1]]), "several parents"),
        (TreeDictionary([1, 0]), "cycle"),
        (TreeDictionary(7), "each atom's parent"),
        (TreeDictionary(PARENTS, weights=[1]), "7 penalty weights"),
        (TreeDictionary(PARENTS, alpha=-1), "alpha"),
        (TreeDictionary(PARENTS, max_iter=0), "max_iter"),
    ],
)
def test_bad_settings_are_named(model, message, X):
    with pytest.raises(InputError, match=message):
        model.fit(X)
