"""The objective written out plainly for CVXPY, and samples to try it on."""

from collections.abc import Callable
from typing import NamedTuple

import cvxpy as cp
import numpy as np
from scipy.special import softmax

FAMILIES = ["gaussian", "binomial", "multinomial", "poisson", "multi-task"]
SCATTERED = [[0, 7, 11], [1], [2, 3, 4, 9, 10], [5, 8], [6]]
SINGLES = [[j] for j in range(12)]


def sample(random, family, rows=60):
    X = random.normal(size=(rows, 12)) + random.normal(size=(rows, 1))
    X *= random.uniform(0.3, 3, 12)
    signal = X[:, :4] @ [1, -1, 0.5, 0.3]
    signals = np.column_stack([signal, X[:, 5] - signal, X[:, 6]])
    match family:
        case "gaussian":
            y = 3 + signal + random.logistic(size=rows)
        case "binomial":
            y = (signal + random.logistic(size=rows) > 0) * 1.0
        case "multinomial":
            y = random.multinomial(1, softmax(signals, axis=1)).argmax(axis=1)
            y[:3] = 0, 1, 2
        case "poisson":
            y = random.poisson(np.exp(1 + 0.7 * signal / signal.std()))
        case _:
            y = 3 + signals + random.logistic(size=(rows, 3))
    return X + random.normal(size=12), y


def group_norm(groups, weights=None):
    weights = [len(group) ** 0.5 for group in groups] if weights is None else weights
    pairs = list(zip(groups, weights, strict=True))
    return lambda coefs: sum(weight * cp.norm(coefs[group], "fro") for group, weight in pairs)


class Reference(NamedTuple):
    """`norm` takes the standardised coefficients, as features × outputs."""

    X: np.ndarray
    y: np.ndarray
    norm: Callable
    family: str = "gaussian"
    fit_intercept: bool = True
    standardize: bool = True
    sample_weight: np.ndarray | None = None
    offset: np.ndarray | None = None

    @property
    def outputs(self):
        return 3 if self.family in ("multinomial", "multi-task") else 1

    @property
    def shares(self):
        weights = np.ones(len(self.y)) if self.sample_weight is None else self.sample_weight
        return weights / weights.sum()

    @property
    def scales(self):
        centred = self.X - self.shares @ self.X * self.fit_intercept
        return np.sqrt(self.shares @ centred**2)[:, None] ** self.standardize

    def loss(self, coefs, intercepts):
        rows = len(self.y)
        predictor = self.X @ coefs + np.full((rows, 1), self.fit_intercept * 1.0) @ intercepts
        predictor += 0 if self.offset is None else self.offset.reshape(rows, -1)
        y = self.y.reshape(rows, -1)
        match self.family:
            case "binomial":
                losses = cp.logistic(predictor) - cp.multiply(y, predictor)
            case "multinomial":
                own = cp.sum(cp.multiply(y == np.arange(3), predictor), axis=1)
                losses = cp.log_sum_exp(predictor, axis=1) - own
            case "poisson":
                losses = cp.exp(predictor) - y - cp.multiply(y, predictor - np.log(y + (y == 0)))
            case _:
                losses = cp.square(y - predictor) / 2
        return cp.sum(self.shares @ losses)

    def least(self, alpha):
        coefs = cp.Variable((self.X.shape[1], self.outputs))
        loss = self.loss(coefs, cp.Variable((1, self.outputs)))
        return _minimum(loss + alpha * self.norm(cp.multiply(self.scales, coefs)))

    def reached(self, path, point):
        coefs = path.coefs[point].reshape(-1, self.outputs)
        loss = self.loss(coefs, path.intercepts[point].reshape(1, -1)).value
        norm = self.norm(cp.Constant(self.scales * coefs))
        return loss + path.alphas[point] * (_minimum(norm) if norm.variables() else norm.value)


def _minimum(objective):
    return cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
