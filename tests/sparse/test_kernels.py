"""Multiple kernel learning against its statement in kernel matrices."""

import json

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.linalg import sqrtm
from sklearn.metrics import pairwise
from sklearn.utils.estimator_checks import (
    check_estimator,
    check_sample_weight_equivalence_on_dense_data,
)

from finalist.errors import InputError
from finalist.files.kernel_record import from_record, to_record
from finalist.models.sparse import Kernel, KernelClassifier, KernelRegressor, tuning
from finalist.models.sparse.kernels.estimators import estimator_of

KERNELS = [
    Kernel("linear"),
    Kernel("polynomial", [0, 1], degree=3),
    Kernel("rbf", [1, 2], width=0.5),
    Kernel("exponential", [3], width=2),
]


def kernel_matrices(X, weights):
    """Of KERNELS on standardised columns, each with a centred trace of one for each row."""
    X = X - np.average(X, axis=0, weights=weights)
    X = X / np.sqrt(np.average(X**2, axis=0, weights=weights))
    grams = [
        pairwise.linear_kernel(X),
        pairwise.polynomial_kernel(X[:, :2], degree=3),
        pairwise.rbf_kernel(X[:, 1:3], gamma=1),
        pairwise.laplacian_kernel(X[:, 3:], gamma=0.5),
    ]
    return [gram / (gram.diagonal().mean() - gram.mean()) for gram in grams]


def wavy(random, rows):
    X = random.uniform(-2, 2, (rows, 4)) * [1, 1e8, 1e-8, 1] + [0, 0, 0, 1e6]
    return X, X[:, 0] + np.sin(2e-8 * X[:, 1]) * np.cos(1e8 * X[:, 2])


@pytest.mark.parametrize("kind", [KernelRegressor, KernelClassifier])
def test_the_fit_is_that_of_the_kernel_form(kind, random):
    X, y = wavy(random, 40)
    weights, alpha = random.uniform(0.5, 2, 40), 0.03
    grams, shares = kernel_matrices(X, weights), weights / weights.sum()
    duals = cp.Variable((4, 40))
    predictor = cp.Variable() + sum(gram @ duals[m] for m, gram in enumerate(grams))
    norms = cp.hstack([cp.norm(sqrtm(gram).real @ duals[m]) for m, gram in enumerate(grams)])
    if kind is KernelClassifier:
        y = (y > 0.3 * random.normal(size=40)) * 1
        losses = cp.logistic(predictor) - cp.multiply(y, predictor)
    else:
        losses = cp.square(predictor - y) / 2
    cp.Problem(cp.Minimize(shares @ losses + alpha * cp.sum(norms))).solve("CLARABEL")

    model = kind(KERNELS, alpha=alpha, max_gap=1e-10).fit(X, y, weights)
    ours = model.decision_function(X) if kind is KernelClassifier else model.predict(X)
    assert ours == pytest.approx(predictor.value, abs=1e-3)
    found = list(model.kernel_weights_.values())
    assert found == pytest.approx(norms.value / norms.value.sum(), abs=1e-3)
    assert 0 in found


def test_landmarks_serve_many_rows_and_the_right_kernels_are_kept(random):
    X, y = wavy(random, 1500)
    table = pd.DataFrame(X, columns=list("abcd")).assign(shop=random.choice(list("pqr"), 1500))
    y += table["shop"] == "q"
    kernels = {name: Kernel("rbf", name.split(), width=0.5) for name in ["a", "b c", "d", "shop"]}
    model = KernelRegressor(kernels, landmarks=60, tolerance=0.02, holdout=0.2)
    model.fit(table[:1000], y[:1000] + random.normal(size=1000) / 10)
    assert [name for name, weight in model.kernel_weights_.items() if weight == 0] == ["d"]
    assert model.fit_.basis.landmarks.shape == (60, 7)
    assert model.score(table.iloc[1000:, ::-1], y[1000:]) > 0.98
    assert model.holdout_.estimate < model.holdout_.bound < 0.05


def test_little_noise_gets_a_close_fit_from_few_rows(random):
    X = random.uniform(-3, 3, (250, 2))
    y = np.sin(X[:, 0]) * X[:, 1]
    assert KernelRegressor().fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.998


@pytest.mark.parametrize("arrangement", ["rows", "copies", "time"])
def test_held_out_rows_have_no_part_in_the_model(arrangement, random, monkeypatch):
    scored, path_losses = [], tuning.path_losses

    def note_rows(fitter, solution, rows, *rest):
        scored.append(rows)
        return path_losses(fitter, solution, rows, *rest)

    def fitted():
        model = KernelRegressor(landmarks=20, holdout=0.3, random_state=np.random.default_rng(1))
        return model.fit(X, y, time=np.arange(120) if arrangement == "time" else None)

    monkeypatch.setattr(tuning, "path_losses", note_rows)
    X, y = wavy(random, 120)
    if arrangement == "copies":
        X[60:], y[60:] = X[:60], y[:60]
    first, held_out = fitted(), scored[-1]
    if arrangement == "copies":
        assert set(held_out) == set((held_out + 60) % 120)
    X[held_out] *= 3
    y[held_out] += 5
    second = fitted()
    assert (first.predict(X) == second.predict(X)).all()
    assert second.holdout_.estimate > 10 * first.holdout_.estimate


def test_constant_columns_and_a_constant_target(random):
    X = np.column_stack([np.full(30, 0.1), random.normal(size=30)])
    kernels = [Kernel("linear", [0]), Kernel("rbf", [0]), Kernel("linear", [1])]
    weights = KernelRegressor(kernels).fit(X, X[:, 1] + 1).kernel_weights_
    assert weights == {"linear on 0": 0, "rbf 1 on 0": 0, "linear on 1": 1}
    flat = KernelRegressor(kernels).fit(X, np.full(30, 0.3))
    assert (flat.predict(X) == 0.3).all()
    assert not any(flat.kernel_weights_.values())


@pytest.mark.parametrize("kernels", [None, KERNELS, {"near": Kernel("rbf", np.arange(2))}])
def test_a_record_gives_the_same_model_back(kernels, random):
    X, y = wavy(random, 60)
    model = KernelClassifier(kernels, landmarks=15, holdout=0.2).fit(X, np.digitize(y, [-1, 1]))
    record, arrays = to_record(model.fit_)
    copy = estimator_of(from_record(json.loads(json.dumps(record)), arrays))
    assert copy.predict_proba(X) == pytest.approx(model.predict_proba(X), abs=1e-9)
    assert (copy.kernel_weights_, copy.holdout_) == (model.kernel_weights_, model.holdout_)


@pytest.mark.filterwarnings("ignore:There are . folds")
@pytest.mark.filterwarnings("ignore:The solver stalled in a fold")  # random labels, least alphas
@pytest.mark.parametrize("kind", [KernelRegressor, KernelClassifier])
def test_the_checks_of_scikit_learn(kind):
    weights = check_sample_weight_equivalence_on_dense_data
    reason = "It wants seven digits, which the default gap does not promise."
    check_estimator(kind(), expected_failed_checks={weights.__name__: reason}, on_skip=None)
    weights(kind.__name__, kind(max_gap=1e-10))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: KernelRegressor([Kernel("rfb")]), "Did you mean 'rbf'"),
        (lambda: KernelRegressor([Kernel(width=0)]), "width must be above zero"),
        (lambda: KernelRegressor([Kernel("polynomial", degree=1.5)]), "degree must be"),
        (lambda: KernelRegressor([Kernel("polynomial", degree=9999)]), "overflows"),
        (lambda: KernelRegressor([Kernel(columns=["x9"])]), "'x9', which is not a feature"),
        (lambda: KernelRegressor([Kernel(), Kernel()]), "more than once"),
        (lambda: KernelRegressor(["rbf"]), "one or more Kernels"),
        (lambda: KernelRegressor([]), "one or more Kernels"),
        (lambda: KernelRegressor(landmarks=1), "landmarks must be"),
    ],
)
def test_bad_settings_are_refused(make, message, random):
    with pytest.raises(InputError, match=message):
        make().fit(*wavy(random, 20))
