"""The textbook bounds, and the bounds on fitted models."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from finalist import bounds
from finalist.models.sparse import L1, SparseClassifier, SparseRegressor


def finite_list(random):
    risks = np.linspace(0.45, 0.5, 50)
    means = random.binomial(200, risks) / 200
    uniform = np.abs(means - risks).max() <= bounds.hoeffding(200, 50)
    return {"bound": uniform, "regret": risks[means.argmin()] - 0.45 <= bounds.agnostic(200, 50)}


def realizable(random):
    """Every candidate's risk is just past the bound, so any that makes no error breaks it."""
    risk = 1.001 * bounds.realizable(500, 50, sample_error=0)
    return {"bound": random.binomial(500, risk, 50).min() > 0}


def thresholds(random):
    """The events x ≤ t have VC dimension one; their largest deviation is Kolmogorov's."""
    above = np.arange(1, 501) / 500 - np.sort(random.random(500))
    return {"bound": max(above.max(), 1 / 500 - above.min()) <= bounds.uniform_convergence(500, 1)}


def rademacher(random):
    losses = random.random((200, 50)) < 0.5
    return {"bound": 0.5 - losses.mean(axis=0).min() <= bounds.rademacher(losses, draws=100)}


def structural(random):
    sizes = [1, 10, 100, 1000]
    least = np.minimum.accumulate(random.binomial(200, 0.5, 1000) / 200)[np.subtract(sizes, 1)]
    return {"bound": min(bounds.structural_risk(least, 200, sizes=sizes).bounds) >= 0.5}


def held_out_regression(random):
    truth = np.array([1.0, -1, 0.5, 0, 0, 0])
    X = random.normal(size=(500, 6))
    model = SparseRegressor(L1(), alpha=0.05, holdout=0.4, random_state=random)
    model.fit(X, X @ truth + random.normal(size=500))
    risk = 1 + np.sum((model.coef_ - truth) ** 2) + model.intercept_**2
    return {"bound": risk <= model.holdout_.bound}


def held_out_classification(random):
    """The true risk is taken from 20,000 fresh rows' exact chances of error."""
    X, fresh = random.normal(size=(120, 6)), random.normal(size=(20_000, 6))
    model = SparseClassifier(L1(), cv=2, holdout=0.4, loss="zero-one", random_state=random)
    model.fit(X, random.random(120) < expit(2 * X[:, 0]))
    risk = np.abs(model.predict(fresh) - expit(2 * fresh[:, 0])).mean()
    return {"bound": risk <= model.holdout_.bound}


def held_out_end_of_a_series(random):
    """x and the noise are AR(1) at 0.5, with variance one."""
    x, noise = lfilter([0.75**0.5], [1, -0.5], random.normal(size=(2, 1250)))[:, 50:]
    model = SparseRegressor(L1(), alpha=0.05, holdout=0.5, random_state=random)
    model.fit(x[:, None], x + noise, time=np.arange(1200))
    risk = 1 + (model.coef_[0] - 1) ** 2 + model.intercept_**2
    return {"bound": risk <= model.holdout_.bound}


def held_out_with_blank_rows(random):
    """A fifth of the rows are blank, with labels by chance, so they look like copies of two."""
    x, blank = random.choice([-1, 1], 400) * random.uniform(1, 2, 400), random.random(400) < 0.2
    y = np.where(blank, random.random(400) < 0.5, x > 0)
    model = SparseClassifier(L1(), alpha=0.01, holdout=0.3, loss="zero-one", random_state=random)
    return {"bound": model.fit((x * ~blank)[:, None], y).holdout_.bound >= 0.1}


TEXTBOOK = {
    "Hoeffding and agnostic, 50 candidates": finite_list,
    "realizable, 50 candidates": realizable,
    "uniform convergence, thresholds": thresholds,
    "Rademacher, 50 candidates": rademacher,
    "structural risk, 4 classes": structural,
}
HOLD_OUTS = {
    "SparseRegressor, squared error (asymptotic)": held_out_regression,
    "SparseRegressor, the end of a series (asymptotic)": held_out_end_of_a_series,
    "SparseClassifier, zero-one loss": held_out_classification,
    "SparseClassifier, many blank rows": held_out_with_blank_rows,
}
