import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import kl_div
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import Lasso
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from finalist import ConvergenceWarning, DataWarning, InputError, load, save
from finalist.models.sparse import (
    L1,
    GroupL2,
    KernelRegressor,
    LatentGroupL2,
    SparseClassifier,
    SparseRegressor,
    TreeL2,
    fit_path,
)
from finalist.risk.splits import Splits
from finalist.solver.blocks import sweeper
from tests.sparse.reference import FAMILIES, SCATTERED, sample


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


@pytest.mark.filterwarnings("ignore:There are . folds")
@pytest.mark.parametrize(
    "estimator",
    [SparseRegressor(L1()), SparseClassifier(L1()), SparseRegressor(L1(), family="poisson")],
    ids=["gaussian", "classes", "poisson"],
)
def test_the_checks_of_scikit_learn(estimator):
    check_estimator(estimator, on_skip=None)


def test_in_a_pipeline_and_a_grid_search():
    X, y = load_iris(return_X_y=True)
    X = np.column_stack([X, np.random.default_rng(0).normal(size=(150, 20))])
    chooser = SelectFromModel(SparseClassifier(GroupL2(), alpha=0.1), threshold=1e-12)
    pipeline = make_pipeline(chooser, SparseClassifier(L1(), alpha=0.01))
    grid = {"sparseclassifier__penalty": [L1(positive=True, ridge=100), L1()]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, y)
    assert search.best_params_ == {"sparseclassifier__penalty": L1()}
    assert {2, 3} <= set(search.best_estimator_[0].get_support(indices=True)) <= {0, 1, 2, 3}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("layout", ["dense", "sparse", "tall"])
def test_cross_validation_equals_refitting_each_fold(family, layout, random):
    """Weights and offsets must follow their rows, and tall folds share their moments."""
    rows = 6000 if layout == "tall" else 90
    X, y = sample(random, family, rows)
    X = sparse.csc_array(X * (random.random(X.shape) < 0.4)) if layout == "sparse" else X
    weights = random.poisson(2, rows)
    offset = random.normal(size=(rows, 3) if family.startswith("multi") else rows) / 3
    classes = family.endswith("nomial")
    folds, penalty = KFold(3, shuffle=True, random_state=0), GroupL2(SCATTERED, [1, 0, 2, 1, 1])
    kind = SparseClassifier if classes else SparseRegressor
    model = kind(penalty, family=family, cv=folds, max_gap=1e-9).fit(X, y, weights, offset)
    fixed, losses = clone(model).set_params(alpha=model.alpha_, max_gap=1e-12), np.empty(rows)
    for train, test in folds.split(y):
        fixed.fit(X[train], y[train], weights[train], offset[train])
        if classes:
            chances = fixed.predict_proba(X[test], offset[test])
            losses[test] = ((chances - (y[test, None] == fixed.classes_)) ** 2).sum(axis=1) / 2
        elif family == "poisson":
            losses[test] = 2 * kl_div(y[test], fixed.predict(X[test], offset[test]))
        else:
            errors = y[test] - fixed.predict(X[test], offset[test])
            losses[test] = (errors.reshape(len(test), -1) ** 2).mean(axis=1)
    assert model.selection_.estimate == pytest.approx(np.average(losses, weights=weights), rel=1e-4)
    assert model.selection_.candidates[0].name == "unpenalised features"


def test_a_class_missing_from_a_fold_gets_no_chance_there(random):
    X, y = sample(random, "multinomial")
    y[0] = 3
    chances = []

    def brier(truth, predicted):
        chances.extend(predicted[truth == 3, 3])
        return ((predicted - np.eye(4)[truth]) ** 2).sum(axis=1) / 2

    model = SparseClassifier(L1(), loss=brier).fit(X, y)
    assert chances == [0] * 100
    assert 0 < model.selection_.estimate < model.selection_.candidates[0].estimate
    assert model.predict_proba(X)[0, 3] > 0


def test_with_time_every_split_predicts_from_the_past(random):
    """The null model predicts its training rows' mean, and y is the time itself."""
    time, seen = random.permutation(240) // 2, []

    def recording(truth, predicted):
        if np.ptp(predicted) == 0:
            seen.append((truth.min(), truth.max(), round(2 * predicted[0])))
        return (truth - predicted) ** 2

    model = SparseRegressor(L1(), cv=2, holdout=0.25, loss=recording)
    model.fit(random.normal(size=(240, 3)), time, time=time)
    assert set(seen) == {(30, 59, 29), (60, 89, 59), (90, 119, 89)}
    assert model.holdout_.rows == 60
    assert any("time" in sentence for sentence in model.holdout_.assumptions)


def test_stability_is_the_share_of_half_samples_that_keep_a_group(random, monkeypatch):
    X, y = sample(random, "gaussian")
    clusters, halves, draw = np.arange(60) // 3, [], Splits.halves
    monkeypatch.setattr(Splits, "halves", lambda *given: halves.extend(draw(*given)) or halves)
    penalty = LatentGroupL2([[0, 1, 2], [2, 3, 4], [4, 5, 6, 7], [7, 8, 9, 10, 11]])
    model = SparseRegressor(penalty, alpha=0.3, subsamples=9).fit(X, y, clusters=clusters)
    kept = [fit_path(X[rows], y[rows], penalty, alphas=0.3).kept[0] for rows in halves]
    assert list(model.stability_.values()) == np.mean(kept, axis=0).tolist()
    assert any(0 < share < 1 for share in model.stability_.values())
    assert [np.bincount(clusters[rows]).tolist().count(3) for rows in halves] == [10] * 9


def test_a_tolerance_missed_in_a_fold_is_reported(random, monkeypatch):
    monkeypatch.setattr(sweeper, "_STALLED_PASSES", 3)
    X, y = sample(random, "gaussian")
    with pytest.warns(ConvergenceWarning) as caught:
        SparseRegressor(L1(ridge=1e-6), max_gap=1e-13).fit(X, y)
    assert sum("in a fold" in str(each.message) for each in caught) == 5


def test_log_loss_is_refused_when_a_fold_lacks_a_class(random):
    X, y = sample(random, "multinomial")
    y[0] = 3
    with pytest.raises(InputError, match="no row of the class '3'"):
        SparseClassifier(L1(), loss="log").fit(X, y)


@pytest.mark.parametrize(("name", "message"), [("clusters", "both sides"), ("time", "not before")])
def test_a_splitter_must_respect_clusters_and_time(name, message, frame, y):
    with pytest.raises(InputError, match=message):
        SparseRegressor(L1(), cv=KFold(3)).fit(frame, y, **{name: np.arange(120) % 40})


def test_stability_is_at_the_alpha_reported_when_nothing_is_kept(frame, y):
    model = SparseRegressor(L1(), tolerance=100, subsamples=10).fit(frame, y)
    assert model.groups_ == {}
    assert max(model.stability_.values()) > 0


def test_nan_in_any_row_of_tall_data_is_refused(random):
    X, y = sample(random, "gaussian", 8000)
    X[-1, 11] = np.nan
    with pytest.raises(InputError, match="'x11', row 7999"):
        SparseRegressor(L1(), alpha=1, holdout=0.1).fit(X, y, time=np.arange(8000))


def test_a_series_is_read_by_its_labels_and_settings_can_be_set(frame, y, tmp_path):
    weights = pd.Series({"site": 1e6, "d": 0, "c": 1e6, "b": 1e6, "a": 1e6})
    model = SparseRegressor(L1(), alpha=1).set_params(penalty__weights=weights).fit(frame, y)
    save(model, tmp_path / "m")
    assert list(model.groups_) == list(load(tmp_path / "m").fit(frame, y).groups_) == ["d"]


def test_a_saved_tree_tells_positions_from_names(random, tmp_path):
    X, y = sample(random, "gaussian")
    X = {str(position + 1): column for position, column in enumerate(X.T)}
    model = SparseRegressor(TreeL2({2: 1, 3: 2, "9": 0}), alpha=0.3).fit(X, y)
    save(model, tmp_path / "m")
    assert load(tmp_path / "m").penalty == model.penalty


def test_a_kernel_model_of_counts_predicts_their_mean(random, tmp_path):
    X, offset = random.normal(size=(200, 2)), random.uniform(0, 2, 200)
    counts = random.poisson(np.exp(np.sin(2 * X[:, 0]) + offset))
    model = KernelRegressor(family="poisson", landmarks=20, alpha=0.01)
    save(model.fit(X, counts, offset=offset), tmp_path / "m")
    loaded = load(tmp_path / "m")
    assert loaded.predict(X, offset).mean() == pytest.approx(counts.mean(), rel=1e-4)
    assert loaded.family == "poisson"
