"""Seeded sparse regression problems, and the objective that judges every solver alike."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax, xlogy

OUTPUTS = 5


@dataclass(frozen=True)
class Problem:
    """Columns are standardised beforehand, so that no solver's own scaling is in play.

    Group g holds the columns from `starts[g]` up to `starts[g + 1]`.
    """

    X: Any
    y: np.ndarray
    """For a multinomial problem, rows × classes of zeros and ones."""
    starts: np.ndarray
    family: str
    alphas: np.ndarray

    @classmethod
    def of(cls, X, y, starts, family):
        """With 100 values of α, down to 1% of the largest."""
        problem = cls(X, y, starts, family, np.ones(1))
        pulls = X.T @ (y - y.mean(axis=0)) / len(y)
        largest = (problem.lengths(pulls[None]) / problem.weights).max()
        return replace(problem, alphas=largest * np.geomspace(1, 0.01, 100))

    @property
    def weights(self):
        return np.sqrt(np.diff(self.starts))

    def lengths(self, coefs):
        """Points × groups."""
        squares = (coefs.reshape(*coefs.shape[:2], -1) ** 2).sum(axis=2)
        return np.sqrt(np.add.reduceat(squares, self.starts[:-1], axis=1))

    def loss(self, predictor):
        y = self.y
        match self.family:
            case "binomial":
                losses = np.logaddexp(0, predictor) - y * predictor
            case "multinomial":
                losses = logsumexp(predictor, axis=1) - (y * predictor).sum(axis=1)
            case "poisson":
                losses = np.exp(predictor) - y - y * predictor + xlogy(y, y)
            case _:
                losses = (y - predictor) ** 2 / 2
        return losses.sum() / len(y)

    def objectives(self, coefs, intercepts):
        """The objective at each α, as a share of the null model's."""
        mean = self.y.mean(axis=0)
        if self.family == "binomial":
            mean = np.log(mean / (1 - mean))
        elif self.family in ("multinomial", "poisson"):
            mean = np.log(mean)
        losses = [self.loss(self.X @ c + b) for c, b in zip(coefs, intercepts, strict=True)]
        penalties = self.alphas * (self.lengths(coefs) @ self.weights)
        return (losses + penalties) / self.loss(mean + 0 * self.y)


def make_problem(rows, columns, size, kind, family="gaussian", seed=0):
    """100 true features in whole groups, and a signal of variance 3 (for counts, 0.5).

    "AR" columns have correlation 0.5 with their neighbour, "equi" ones with all others.
    "sparse" ones are independent, with 1% of their cells nonzero.
    """
    random = np.random.default_rng(seed)
    X = _columns(rows, columns, kind, random)
    outputs = (OUTPUTS,) if family.startswith("multi") else ()
    truth = np.zeros((columns // size, size, *outputs))
    chosen = random.choice(len(truth), max(min(100, columns // 5) // size, 1), replace=False)
    truth[chosen] = random.standard_normal((len(chosen), size, *outputs))
    signal = X @ truth.reshape(columns, *outputs)
    signal *= np.sqrt(3) / signal.std()
    match family:
        case "binomial":
            y = random.logistic(size=rows) < signal
        case "multinomial":
            y = random.multinomial(1, softmax(signal, axis=1))
        case "poisson":
            y = random.poisson(np.exp(1 + signal / np.sqrt(6)))
        case _:
            y = signal + random.standard_normal(signal.shape)
    return Problem.of(X, y.astype(float), np.arange(0, columns + 1, size), family)


def _columns(rows, columns, kind, random):
    if kind == "sparse":
        X = sparse.random_array((rows, columns), density=0.01, format="csc", rng=random)
        X.data = 10 * random.standard_normal(X.nnz)
        return sparse.csc_matrix(X)
    X = random.standard_normal((columns, rows))
    if kind == "AR":
        for column in range(1, columns):
            X[column] = 0.5 * X[column - 1] + np.sqrt(0.75) * X[column]
    else:
        X += random.standard_normal(rows)
    return standardised(X.T)


def standardised(X):
    X = np.asfortranarray(X, dtype=float)
    X -= X.mean(axis=0)
    X /= X.std(axis=0)
    return X
