"""The builders, in pipelines and on new rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import ndimage
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from finalist import load, save
from finalist.errors import InputError
from finalist.models.sparse import SparseRegressor, fit_path, interactions, runs, splines, tuning


@pytest.mark.parametrize("powers", [False, True])
def test_each_product_is_named_for_its_factors_and_enters_after_them(powers, random):
    X = random.normal(size=(80, 4))
    y = 3 * X[:, 0] * X[:, 1] * X[:, 2] + X[:, 3] ** 2 + random.normal(size=80)
    transformer, penalty = interactions(4, degree=3, powers=powers, centre=False)
    features = transformer.fit_transform(X)
    path = fit_path(features, y, penalty)
    terms = [tuple(int(factor[1]) for factor in name.split(" × ")) for name in path.groups]
    assert features == pytest.approx(np.column_stack([X[:, term].prod(axis=1) for term in terms]))
    for kept in path.kept:
        present = {term for term, used in zip(terms, kept, strict=True) if used} | {()}
        assert all(
            term[:k] + term[k + 1 :] in present for term in present for k in range(len(term))
        )
    assert path.kept[20, terms.index((0, 1, 2))]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_interactions_predict_new_rows_from_named_columns(frame, random):
    columns = {name: 10 + random.normal(size=400) for name in ["leak", "d", "c", "b", "a"]}
    y = (columns["a"] - 10) * (columns["b"] - 9) + random.normal(size=400) / 4
    X = frame({**columns, "leak": y})
    transformer, penalty = interactions(["a", "b", "c", "d"])
    model = make_pipeline(transformer, SparseRegressor(penalty, alpha=0.1))
    model = clone(model).fit(X[:300], y[:300])
    assert set(model[-1].groups_) == {"a", "b", "a × b"}
    assert all(list(coefs) == [term] for term, coefs in model[-1].groups_.items())
    assert model.score(X[300:], y[300:]) > 0.9


def test_splines_keep_the_columns_that_matter_and_predict_each_row_alone(random):
    X = random.uniform(-2, 2, size=(400, 6))
    X[:, 4], X[:, 5] = X[:, 4] > 0, 7.0
    y = np.sin(2 * X[:, 0]) + X[:, 2] ** 2 + X[:, 4] + random.normal(size=400) / 4
    transformer, penalty = splines(6, knots=6)
    model = make_pipeline(transformer, SparseRegressor(penalty, alpha=0.03)).fit(X[:300], y[:300])
    assert set(model[-1].groups_) == {"x0", "x2", "x4"}
    assert model.score(X[300:], y[300:]) > 0.9
    among_far_rows = model.predict(np.vstack([X[300:], 1000 * X]))
    assert among_far_rows[:100] == pytest.approx(model.predict(X[300:]))
    assert np.abs(among_far_rows).max() < 10


@pytest.mark.parametrize(
    "expansion", [splines(2, knots=[[-1, 0], [0, 1], [1, 2]]), interactions(2, centre=False)]
)
def test_some_transformers_learn_nothing_from_the_rows(expansion, random):
    X = random.normal(size=(30, 2))
    first, second = (clone(expansion.transformer).fit(rows) for rows in (X, 5 + 9 * X))
    assert np.array_equal(first.transform(X), second.transform(X))
    assert fit_path(first.transform(X), X[:, 0], expansion.penalty).kept[-1, 0]


@pytest.mark.parametrize("build", [splines, interactions])
def test_held_out_rows_have_no_part_in_an_expansion(build, random, monkeypatch):
    scored, path_losses = [], tuning.path_losses

    def note_rows(fitter, solution, rows, *rest):
        scored.append(rows)
        return path_losses(fitter, solution, rows, *rest)

    monkeypatch.setattr(tuning, "path_losses", note_rows)
    X = random.normal(size=(120, 3))
    y = X[:, 0] ** 2 + X[:, 1] * X[:, 2]
    # With time, the rows held out do not depend on their values.
    first = SparseRegressor(build(3), holdout=0.3).fit(X, y, time=np.arange(120))
    X[scored[-1]] += 5
    second = clone(first).fit(X, y, time=np.arange(120))
    assert first.groups_
    assert (first.predict(X) == second.predict(X)).all()
    assert second.holdout_.estimate > 2 * first.holdout_.estimate


@pytest.mark.parametrize(
    "penalty", [splines(4, knots=4), interactions(4, degree=3), runs((2, 2), 1)]
)
def test_a_saved_model_predicts_and_refits_alike(penalty, random, tmp_path):
    X = random.normal(size=(60, 4))
    y = np.column_stack([X[:, 0] ** 2, X[:, 1] * X[:, 2]]) + X[:, :2]
    model = SparseRegressor(penalty, alpha=0.05).set_params(penalty__ridge=0.5).fit(X, y)
    save(model, tmp_path / "m")
    for copy in load(tmp_path / "m"), clone(load(tmp_path / "m")).fit(X, y):
        assert copy.predict(X + 1) == pytest.approx(model.predict(X + 1))


def test_an_outlier_does_not_cost_a_column_its_spline(random):
    X = random.uniform(size=(200, 2))
    y = np.sin(6 * X[:, 0]) + random.normal(size=200) / 4
    X[0, 0] = 1000
    assert SparseRegressor(splines(2)).fit(X, y).selection_.estimate < 0.1


def test_a_text_column_has_a_slope_for_each_level_only_if_they_differ(random):
    X = {"shop": random.choice(list("pqr"), 600), "a": random.normal(size=600) + 5}
    X["b"] = random.normal(size=600)
    y = X["a"] + 2 * X["b"] * (X["shop"] == "q") + random.normal(size=600) / 4
    groups = SparseRegressor(interactions(X), alpha=0.02).fit(X, y).groups_
    assert "shop × a" not in groups
    slopes = [groups["b"]["b"] + groups["shop × b"][f"shop={level} × b"] for level in "pqr"]
    assert slopes == pytest.approx([0, 2, 0], abs=0.15)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda X: fit_path(X, X[:, 0], runs(3, 2)), "over 3 columns, but there are 4"),
        (lambda X: SparseRegressor(splines(3)).fit(X, X[:, 0]), "of 3 columns; X has 4"),
        (lambda X: interactions(3).transformer.fit(X), "of 3 columns; X has 4"),
        (lambda X: interactions(["age"]).transformer.fit(X), "X lacks: 'age'"),
        (lambda X: splines(["a"]).transformer.fit({"a": ["p", "q"]}), "numbers only"),
        (lambda X: interactions(5000), "over 50,000 features"),
    ],
)
def test_columns_that_do_not_suit_are_named(use, message, random):
    with pytest.raises(InputError, match=message) as refusal:
        use(random.normal(size=(20, 4)))
    assert "ungrouped" not in str(refusal.value)


@pytest.mark.parametrize(("shape", "length"), [(36, 4), ((4, 9), (2, 3)), ((6, 6), 2)])
def test_the_features_kept_are_a_union_of_boxes(shape, length, random):
    X = random.normal(size=(50, 36))
    y = X[:, 10:14].sum(axis=1) + 3 * X[:, 30] + random.normal(size=50)
    box = np.ones(np.broadcast_to(length, np.size(shape)))
    supports = (fit_path(X, y, runs(shape, length)).coefs != 0).reshape(100, *np.atleast_1d(shape))
    for support in supports:
        assert np.array_equal(ndimage.binary_opening(support, box), support)
    assert len({support.sum() for support in supports}) > 4


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: interactions(np.ones((5, 2))), "X.shape"),
        (lambda: interactions(["a", "a"]), "more than once"),
        (lambda: interactions(3, degree=0), "degree"),
        (lambda: splines(0), "columns"),
        (lambda: splines(3, knots=1), "knots"),
        (lambda: splines(3, knots=[0, 1, 2]), "one for each column"),
        (lambda: runs(5, 6), "does not fit"),
        (lambda: runs((5, 5), [2]), "does not fit"),
        (lambda: runs(5, 1.5), "whole number"),
    ],
)
def test_bad_settings_are_named(build, message):
    with pytest.raises(InputError, match=message):
        build()
