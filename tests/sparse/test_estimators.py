import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import Lasso
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from finalist import DataWarning, InputError
from finalist.models.sparse import L1, GroupL2, SparseClassifier, SparseRegressor, fit_path


@pytest.fixture
def frame(random):
    columns = {name: random.normal(size=120) * 10.0**power for power, name in enumerate("abcd")}
    return pd.DataFrame({**columns, "site": random.choice(["north", "south", "west"], 120)})


@pytest.fixture
def y(frame, random):
    return (frame["a"] + 2 * (frame["site"] == "west") + random.normal(size=120)).to_numpy()


def test_cross_validation_equals_a_scikit_learn_pipeline(frame, y):
    X, folds = frame.drop(columns="site"), KFold(4)
    model = SparseRegressor(L1(), cv=folds, max_gap=1e-12).fit(X, y)
    pipeline = make_pipeline(StandardScaler(), Lasso(model.alpha_, tol=1e-12))
    errors = (y - cross_val_predict(pipeline, X, y, cv=folds)) ** 2
    assert model.selection_.estimate == pytest.approx(errors.mean())
    assert model.selection_.estimate == min(each.estimate for each in model.selection_.candidates)
    assert model.predict(X) == pytest.approx(pipeline.fit(X, y).predict(X), abs=1e-6)
    assert model.selection_.guarantee == "none"


def test_encoding_weights_and_offsets_are_each_folds_own(frame, y, random):
    frame.loc[[0, 1], "site"] = "rare"  # the first fold never sees it
    weights, offset, folds = random.uniform(0.5, 2, 120), random.normal(size=120), KFold(3)
    model = SparseRegressor(L1(), cv=folds, max_gap=1e-12).fit(frame, y, weights, offset)
    fixed, predicted = clone(model).set_params(alpha=model.alpha_), []
    with pytest.warns(DataWarning, match="never saw: 'rare'"):  # noqa: PT031
        for train, test in folds.split(frame):
            fixed.fit(frame.iloc[train], y[train], weights[train], offset[train])
            predicted.extend(fixed.predict(frame.iloc[test], offset[test]))
    assert model.selection_.estimate == pytest.approx(
        np.average((y - predicted) ** 2, weights=weights)
    )
    with pytest.raises(InputError, match="fitted with an offset"):
        model.predict(frame)


def test_a_text_column_is_one_group(frame, y):
    model = SparseRegressor(L1(), alpha=0.2, max_gap=1e-12).fit(frame, y)
    assert set(model.groups_) == {"a", "site"}
    assert list(model.groups_["site"]) == ["site=north", "site=south", "site=west"]
    dummies, groups = pd.get_dummies(frame), GroupL2([[0], [1], [2], [3], [4, 5, 6]])
    assert model.coef_ == pytest.approx(
        fit_path(dummies, y, groups, alphas=0.2, max_gap=1e-12).coefs[0]
    )


def test_categories_coded_as_numbers_need_a_categorical_type(frame, y):
    frame["site"] = pd.Categorical(frame["site"].map({"north": 1, "south": 2, "west": 10}))
    assert "site=10" in SparseRegressor(L1(), alpha=0.2).fit(frame, y).groups_["site"]


def test_one_stray_word_does_not_make_a_column_text(frame, y):
    frame["b"] = frame["b"].astype(str).where(frame.index != 5, "n/a")
    with pytest.raises(InputError, match=r"'b', row 5.*'n/a' is not a number"):
        SparseRegressor(L1()).fit(frame, y)


def test_the_first_candidate_has_no_features(frame, y):
    model = SparseRegressor(L1(), cv=KFold(2), tolerance=100).fit(frame, y)
    swapped_means = np.repeat([y[60:].mean(), y[:60].mean()], 60)
    assert (model.selection_.pick, model.groups_) == ("no features", {})
    assert model.selection_.estimate == pytest.approx(np.mean((y - swapped_means) ** 2))


def test_columns_are_matched_by_name(frame, y):
    model = SparseRegressor(L1()).fit(frame, y)
    other = pl.DataFrame({name: frame[name].tolist() for name in frame.columns[::-1]})
    assert np.array_equal(model.predict(other.with_columns(extra=1)), model.predict(frame))
    with pytest.raises(InputError, match="missing: 'b', 'site'"):
        model.predict(frame.drop(columns=["b", "site"]))
    with pytest.raises(InputError, match="'c', row 0"):
        model.predict(frame.assign(c=np.nan))


def test_dropped_columns_are_never_read(frame, y):
    penalty = GroupL2({"pair": ["a", "b"], "place": ["site"]}, ungrouped="drop")
    model = SparseRegressor(penalty).fit(frame.assign(c=y, d=np.nan), y)
    assert set(model.groups_) == {"pair", "place"}
    assert 0.3 < model.score(frame[["a", "b", "site"]], y) < 0.9


def test_held_out_rows_have_no_part_in_the_model_that_they_bound(frame, y):
    """Find the rows held out by their losses; then spoiling them must change nothing."""
    seen = []

    def recording(truth, predicted):
        seen.append(truth)
        return (truth - predicted) ** 2

    model = SparseRegressor(L1(), holdout=0.3, loss=recording).fit(frame, y)
    held = np.isin(y, seen[-1])
    assert held.sum() == model.holdout_.rows == 36
    assert model.holdout_.estimate == pytest.approx(np.mean((y - model.predict(frame))[held] ** 2))
    assert model.holdout_.guarantee == "asymptotic"
    spoilt = frame.assign(a=frame["a"] + 100 * held, site=frame["site"].where(~held, "elsewhere"))
    again = clone(model).fit(spoilt, y + 50 * held)
    assert (again.groups_, again.selection_) == (model.groups_, model.selection_)


def test_copies_of_a_row_do_not_flatter_the_fit(random):
    X, y = random.normal(size=(40, 100)).repeat(3, axis=0), random.normal(size=40).repeat(3)
    assert SparseRegressor(L1()).fit(X, y).selection_.estimate > 0.7 * y.var()
    leaky = SparseRegressor(L1(), cv=KFold(5, shuffle=True, random_state=0)).fit(X, y)
    assert leaky.selection_.estimate < 0.3 * y.var()


@pytest.mark.parametrize("loss", [None, "zero-one"])
def test_classifier(loss, frame, y):
    labels = np.where(y > 0.5, "ill", "well")
    model = SparseClassifier(L1(), holdout=0.25, loss=loss).fit(frame, labels)
    chances = model.predict_proba(frame)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(model.predict(frame), model.classes_[chances.argmax(axis=1)])
    assert model.groups_["a"]["a"] < 0
    assert model.score(frame, labels) > 0.7
    assert model.holdout_.guarantee == "finite-sample"


def test_a_class_of_one_row(frame):
    with pytest.raises(InputError, match="two or more distinct rows of each class"):
        SparseClassifier(L1()).fit(frame, np.arange(120) == 0)


def test_numbers_stored_as_text_are_numbers_and_names_are_refused(frame, y):
    model = SparseRegressor(L1(), alpha=0.1)
    assert clone(model).fit(frame.astype(str), y).groups_ == model.fit(frame, y).groups_
    with pytest.raises(InputError, match="'name' is text that differs on nearly every row"):
        model.fit(frame.assign(name=[f"rat{k}" for k in range(120)]), y)
    with pytest.warns(DataWarning, match="Identical to the target on every row: 'leak'"):
        model.fit(frame.assign(leak=y), y)


def test_codes_match_by_value_and_bins_are_categories(frame, y):
    codes = (frame["site"] == "west") * 1
    binned = frame.assign(site=pd.Categorical(codes), a=pd.cut(frame["a"], 3))
    model = SparseRegressor(L1(), alpha=0.1).fit(binned, y)
    assert len(model.groups_["a"]) == 3
    assert np.array_equal(model.predict(binned.assign(site=codes * 1.0)), model.predict(binned))


def test_a_numeric_loss_for_classes_ignores_how_they_are_coded(frame, y):
    first, second = (
        SparseClassifier(L1(), loss="absolute").fit(frame, (y > 0) + k) for k in (0, 1)
    )
    assert first.selection_ == second.selection_


def test_clusters_reach_the_splits(random):
    clusters = np.arange(120) // 3
    X = random.normal(size=(40, 100))[clusters] + 1e-6 * random.normal(size=(120, 100))
    y = random.normal(size=40)[clusters]
    for cv in (5, GroupKFold(5)):
        assert (
            SparseRegressor(L1(), cv=cv).fit(X, y, clusters=clusters).selection_.estimate
            > 0.7 * y.var()
        )


def test_a_random_hold_out_is_refused_beside_a_splitter(frame, y):
    with pytest.raises(InputError, match="may undo what your own cv keeps apart"):
        SparseRegressor(L1(), cv=TimeSeriesSplit(), holdout=0.2).fit(frame, y)
