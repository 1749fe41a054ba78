import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from finalist import InputError, PredictorError, Search

X, Y = load_iris(return_X_y=True)
FOLDS = KFold(5, shuffle=True, random_state=0)


@parametrize_with_checks(
    [Search([Ridge(10.0), Ridge(1.0)], cv=2), Search(LogisticRegression(), {"C": [0.1, 1.0]}, cv=2)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_against_grid_search(n_jobs):
    grid = {"n_neighbors": [60, 1, 11, 30]}
    theirs = GridSearchCV(KNeighborsClassifier(), grid, cv=FOLDS).fit(X, Y)
    ours = Search(KNeighborsClassifier(), grid, cv=FOLDS, n_jobs=n_jobs).fit(X, Y)
    errors = [candidate.estimate for candidate in ours.selection_.candidates]
    assert errors == pytest.approx(1 - theirs.cv_results_["mean_test_score"])
    assert ours.best_params_ == theirs.best_params_
    assert np.array_equal(ours.predict_proba(X), theirs.predict_proba(X))
    assert (ours.selection_.bound, ours.holdout_) == (None, None)


def test_a_precomputed_kernel_matches_its_own_kind():
    def errors(kernel, data):
        search = Search(SVC(kernel=kernel), {"C": [0.01, 1]}, cv=FOLDS).fit(data, Y)
        return [candidate.estimate for candidate in search.selection_.candidates]

    assert errors("precomputed", X @ X.T) == errors("linear", X)


def test_a_tolerance_prefers_the_earlier():
    models = {"coarse": KNeighborsClassifier(60), "fine": KNeighborsClassifier(11)}
    assert [Search(models, tolerance=t).fit(X, Y).selection_.pick for t in (0, 0.3)] == [
        "fine",
        "coarse",
    ]


def test_the_bound_is_of_a_model_that_never_saw_those_rows(random):
    noise, labels = random.random((200, 2)), random.integers(2, size=200)
    search = Search(KNeighborsClassifier(1), holdout=0.25).fit(noise, labels)
    assert search.best_estimator_.n_samples_fit_ == 150
    assert (search.holdout_.rows, search.holdout_.guarantee) == (50, "finite-sample")
    assert 50 * search.holdout_.estimate == pytest.approx((search.predict(noise) != labels).sum())


@pytest.mark.parametrize("form", ["array", "frame", "sparse", "lists", "text", "clusters"])
def test_related_rows_cannot_flatter_a_memoriser(form, random):
    rows, labels = random.random((60, 3)).repeat(3, axis=0), random.integers(2, size=60).repeat(3)
    model, options = KNeighborsClassifier(1), {}
    if form == "text":
        model, rows = make_pipeline(CountVectorizer(), model), [f"word{k // 3}" for k in range(180)]
    elif form == "clusters":
        rows, options = rows + 1e-6 * random.random((180, 3)), {"clusters": np.arange(180) // 3}
    else:
        kinds = {"frame": pd.DataFrame, "sparse": sparse.coo_array, "lists": np.ndarray.tolist}
        rows = kinds.get(form, np.asarray)(rows)
    selection = Search(model).fit(rows, labels, **options).selection_
    assert selection.units == 60
    assert selection.estimate > 0.3


def test_failures_are_named():
    with pytest.raises(PredictorError, match=r"n_neighbors=500\)' failed"):
        Search(KNeighborsClassifier(), {"n_neighbors": [1, 500]}).fit(X, Y)
    with pytest.raises(InputError, match="'SVC' has no method predict_proba"):
        Search(SVC(), loss="log").fit(X, Y)
    with pytest.raises(InputError, match="is a classifier"):
        Search([SVC(), Ridge()]).fit(X, Y)
