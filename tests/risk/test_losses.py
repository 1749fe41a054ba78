import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from finalist import (
    DataWarning,
    InputError,
    LossTable,
    PredictorError,
    cost_matrix,
    evaluate,
    pinball,
)
from finalist.risk.losses import LOSSES

source = np.random.default_rng(0)
BINARY, THREE, COUNTS = (
    source.integers(2, size=50),
    source.integers(3, size=50),
    source.poisson(3, 50),
)
CHANCES, POSITIVE = source.random(50), source.gamma(3, size=50)
SPREAD = source.dirichlet([1, 1, 1], size=50)

CASES = [
    ("zero-one", THREE, SPREAD.argmax(axis=1), metrics.zero_one_loss),
    ("squared", COUNTS, POSITIVE, metrics.mean_squared_error),
    ("absolute", COUNTS, POSITIVE, metrics.mean_absolute_error),
    ("log", BINARY, CHANCES, metrics.log_loss),
    ("log", THREE, SPREAD, metrics.log_loss),
    ("brier", BINARY, CHANCES, metrics.brier_score_loss),
    ("brier", THREE, SPREAD, lambda y, p: ((np.eye(3)[y] - p) ** 2).sum(axis=1).mean() / 2),
    ("hinge", BINARY, POSITIVE - 3, metrics.hinge_loss),
    ("pinball", COUNTS, POSITIVE, metrics.mean_pinball_loss),
    ("pinball:0.9", COUNTS, POSITIVE, lambda y, p: metrics.mean_pinball_loss(y, p, alpha=0.9)),
    (pinball(0.2), COUNTS, POSITIVE, lambda y, p: metrics.mean_pinball_loss(y, p, alpha=0.2)),
    ("poisson", COUNTS, POSITIVE, metrics.mean_poisson_deviance),
    (
        cost_matrix([[0, 1], [5, 0]]),
        BINARY,
        CHANCES.round(),
        lambda y, p: (metrics.confusion_matrix(y, p) * [[0, 1], [5, 0]]).sum() / 50,
    ),
    (lambda y, p: (y - p) ** 4, COUNTS, POSITIVE, lambda y, p: np.mean((y - p) ** 4)),
]


def test_every_loss_has_a_case():
    assert set(LOSSES) <= {case[0] for case in CASES}


@pytest.mark.parametrize(("loss", "y", "predicted", "reference"), CASES)
def test_against_scikit_learn(loss, y, predicted, reference):
    direct = LossTable.from_predictions(y, {"model": predicted}, loss=loss)
    evaluated = evaluate([lambda X: predicted], None, y, loss=loss)
    assert direct.values.mean() == pytest.approx(reference(y, predicted))
    assert np.array_equal(direct.values, evaluated.values)


def test_ruling_out_what_happens_costs_infinity():
    assert LossTable.from_predictions([1, 0], {"a": [0.0, 0.5]}, loss="log").values[0] == math.inf


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_frames(frame):
    table = LossTable.from_predictions(["x", "y"], frame({"a": ["x", "x"], "b": ["x", "y"]}))
    assert (table.names, table.values.tolist()) == (("a", "b"), [[0, 0], [1, 0]])


def test_an_estimator_is_asked_for_what_the_loss_reads():
    X, y = POSITIVE[:, None], np.array(["no", "yes"])[BINARY]
    model = LogisticRegression().fit(X, y)
    expected = {
        "log": metrics.log_loss(y, model.predict_proba(X)),
        "hinge": metrics.hinge_loss(y, model.decision_function(X)),
        "zero-one": 1 - model.score(X, y),
    }
    for loss, value in expected.items():
        assert evaluate([model], X, y, loss=loss).values.mean() == pytest.approx(value)


def test_a_failing_predictor_stops_the_run_with_its_name():
    models = {"sound": lambda X: COUNTS, "broken": lambda X: 1 / 0}
    with pytest.raises(PredictorError, match="'broken' failed: ZeroDivisionError"):
        evaluate(models, None, COUNTS, loss="squared")


@pytest.mark.parametrize(
    ("predicted", "loss", "message"),
    [
        ([0.5, math.nan], "squared", "'model', row 1"),
        ([0.5], "squared", "'model' must predict each of 2 rows"),
        ([0.5, 1.2], "brier", "'model', row 1.*not a probability"),
        ([0.5, -1], "poisson", "'model', row 1.*negative"),
        ([0, 2], cost_matrix([[0, 1], [1, 0]]), "'model', row 1"),
        ([0, 1], "sqared", "Did you mean 'squared'"),
    ],
)
def test_bad_predictions_are_named(predicted, loss, message):
    with pytest.raises(InputError, match=message):
        evaluate({"model": lambda X: predicted}, None, [0, 1], loss=loss)


@pytest.mark.parametrize("options", [{}, {"threshold": 0.5}])
def test_a_lone_probability_is_never_matched_to_a_class_by_guess(options):
    def error(y, **more):
        return LossTable.from_predictions(y, {"m": [1.0, 0.01]}, **options, **more).values.mean()

    with pytest.raises(InputError, match="either class: 'fraud', 'ok'"):
        error(["fraud", "ok"])
    assert error(["fraud", "ok"], positive="fraud") < 0.001 < error(["fraud", "ok"], positive="ok")
    assert max(error(["Pass", "fail"]), error([2, 1]), error([0, 1], positive=0)) < 0.001
    assert (
        LossTable.from_predictions(["fraud", "ok"], {"m:fraud": [1, 0.01]}, **options).values.max()
        < 0.001
    )


def test_evaluate_thresholds_an_estimators_probabilities():
    X, y = POSITIVE[:, None], np.array(["no", "yes"])[(POSITIVE + BINARY > 3) * 1]
    model = LogisticRegression().fit(X, y)
    wrong = (model.predict_proba(X)[:, 1] >= 0.9) != (y == "yes")
    assert np.array_equal(
        evaluate([model], X, y, loss="zero-one", threshold=0.9).values[:, 0], wrong
    )


def test_letter_case_and_row_order_are_pointed_out():
    with pytest.warns(DataWarning, match="letter case is ignored in 'Yes'"):
        assert not LossTable.from_predictions(["yes", "no"], {"m": ["Yes", "no"]}).values.any()
    with pytest.warns(DataWarning, match="indexes differ"):
        LossTable.from_predictions(pd.Series([0, 1])[::-1], pd.DataFrame({"m": [0, 1]}))
