"""Splines, interactions and runs from the command line, against features made elsewhere."""

import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from finalist import load
from finalist.models import sparse

NAMES = ["age", "dose", "mass", "noise"]


@pytest.fixture
def X(random):
    return pl.DataFrame(random.uniform(1, 5, (150, 4)), NAMES)


@pytest.fixture
def y(X, random):
    signal = np.sin(2 * X["age"]) + (X["dose"] - 2) * (X["mass"] - 2)
    return signal.to_numpy() + random.normal(size=150) / 4


@pytest.fixture
def fit(write, run, run_json, tmp_path):
    """The result as JSON, and the saved model's predictions for `new`."""

    def fit(X, y, new, options):
        table, saved = write({**X.to_dict(), "y": y}), tmp_path / "saved.model"
        result = run_json("fit", table, "--target", "y", *options.split(), "--save", saved)
        out = run("predict", saved, write(new[:, ::-1].to_dict(), "new.csv")).stdout
        return result, pl.read_csv(io.StringIO(out))["prediction"].to_numpy()

    return fit


@pytest.mark.parametrize(("knots", "degree"), [(5, 3), (7, 1)])
def test_splines_are_those_of_scikit_learn(knots, degree, X, y, fit):
    new = X * 1.5 - 1  # beyond both ends
    options = f"--expand splines --knots {knots} --degree {degree} --max-gap 1e-12"
    result, predictions = fit(X, y, new, options)
    basis = SplineTransformer(knots, degree, knots="quantile").fit(X.to_numpy())
    features = basis.transform(X.to_numpy())
    groups = dict(zip(NAMES, np.arange(features.shape[1]).reshape(4, -1), strict=True))
    penalty = sparse.GroupL2(groups, orthonormalize=True)
    expected = sparse.SparseRegressor(penalty, max_gap=1e-12).fit(features, y)
    inside = new.to_numpy().clip(X.min().to_numpy(), X.max().to_numpy())
    assert predictions == pytest.approx(expected.predict(basis.transform(inside)), abs=1e-4)
    assert list(result["groups"]) == list(result["curves"]) == list(expected.groups_)

    curve, rows = result["curves"]["age"], np.full((knots, 4), 3.0)
    rows[:, 0] = curve["knots"]
    along = expected.predict(basis.transform(rows))
    assert curve["heights"] == pytest.approx(along - along[0], abs=1e-4)


def test_interactions_are_those_of_scikit_learn(X, y, fit):
    result, predictions = fit(X, y, X + 1, "--expand interactions --max-gap 1e-10")
    products = PolynomialFeatures(interaction_only=True, include_bias=False).fit(X.to_numpy())
    means = X.mean().to_numpy()
    parents = [np.flatnonzero(powers).tolist() for powers in products.powers_[4:]]
    expected = sparse.SparseRegressor(sparse.TreeL2([None] * 4 + parents, [1] * 10), max_gap=1e-10)
    expected.fit(products.transform(X.to_numpy() - means), y)
    new = products.transform(X.to_numpy() + 1 - means)
    assert predictions == pytest.approx(expected.predict(new), abs=1e-4)
    assert result["groups"]["dose × mass"] == {"dose × mass": pytest.approx(1, abs=0.15)}
    assert result["centres"]["dose"] == pytest.approx(X["dose"].mean())


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        ("--runs 3", {"age to mass": [0, 1, 2], "dose to noise": [1, 2, 3]}),
        ("--runs 2x1 --grid 2x2", {"age to mass": [0, 2], "dose to noise": [1, 3]}),
        (
            "--runs 2 --unpenalised dose",
            {"age to mass": [0, 2], "mass to noise": [2, 3], "dose": [1]},
        ),
    ],
)
def test_runs_are_latent_groups(options, groups, X, y, fit):
    result, predictions = fit(X, y, X + 1, options)
    weights = {"dose": 0} if "dose" in groups else None
    expected = sparse.SparseRegressor(sparse.LatentGroupL2(groups, weights)).fit(X, y)
    assert result["groups"] == expected.groups_
    assert predictions == pytest.approx(expected.predict(X + 1))


@pytest.mark.parametrize("kind", ["splines", "interactions"])
def test_text_and_classes_in_python_and_in_a_new_process(kind, X, y, write, run, tmp_path, random):
    X = X.with_columns(shop=random.choice(["p", "q", "r"], 150), smoke=random.integers(2, size=150))
    y = np.where(y + 3 * (X["shop"] == "q").to_numpy() > 2, "high", "low")
    table, saved = write({**X.to_dict(), "y": y}), tmp_path / "saved.model"
    text = run("fit", table, "--target", "y", "--expand", kind, "--holdout", 0.2, "--save", saved)
    assert "  shop=q\n" in text.stdout
    command = [sys.executable, "-X", "importtime", "-m", "finalist", "predict", saved, table]
    done = subprocess.run(command, capture_output=True, check=True)
    assert b"sklearn" not in done.stderr
    chances = pl.read_csv(done.stdout)[:, 1:].to_numpy()
    expected = sparse.SparseClassifier(getattr(sparse, kind)(X.columns), holdout=0.2).fit(X, y)
    for model in expected, load(saved), clone(load(saved)).fit(X, y):
        assert model.predict_proba(X) == pytest.approx(chances)


def test_the_text_shows_curves_and_products(X, y, write, run):
    table = write({**X.to_dict(), "y": y})
    curves = run("fit", table, "--target", "y", "--expand", "splines").stdout
    assert ["0", "at", f"{X['age'].min():.5g}"] in map(str.split, curves.splitlines())
    products = run("fit", table, "--target", "y", "--expand", "interactions").stdout
    assert "  dose × mass\n" in products
    assert f"dose {X['dose'].mean():.5g}" in products


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("--expand interactions --penalty subset --max-size 3", ["dose", "mass", "dose × mass"]),
        ("--expand interactions --unpenalised noise --tolerance 99", ["noise"]),
        ("--expand splines --penalty mcp --unpenalised noise --tolerance 99", ["noise"]),
    ],
)
def test_other_settings_apply_to_the_terms(options, kept, X, y, fit):
    assert list(fit(X, y, X, options)[0]["groups"]) == kept


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--expand splines --runs 2", "Drop --expand or --runs"),
        ("--expand splines --groups g.csv", "Drop --groups or --expand"),
        ("--runs 2 --ungrouped keep", "Drop --ungrouped or --runs"),
        ("--expand splines --penalty kernels", "Drop --penalty"),
        ("--expand splines --non-negative", "either sign"),
        ("--expand splines --knots 1", "knots must be a whole number, 2 or more"),
        ("--expand interactions --knots 4", "Only splines have knots"),
        ("--expand interactions --degree 0", "degree must be"),
        ("--expand interactions --unpenalised age×dose", "Did you mean 'age × dose'"),
        ("--degree 2", "Give --expand"),
        ("--grid 2x2", "Give --runs"),
        ("--runs 2x2", "Give --grid"),
        ("--runs two", "not a length"),
        ("--runs 5", "A run of 5 does not fit in 4 columns"),
        ("--runs 2 --grid 3x3", "over 3 × 3 columns, but there are 4"),
    ],
)
def test_bad_options(options, message, X, y, write, run):
    table = write({**X.to_dict(), "y": y})
    assert message in run("fit", table, "--target", "y", *options.split(), status=2).stderr
