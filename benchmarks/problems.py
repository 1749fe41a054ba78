"""Seeded sparse regression problems, and the objective that judges every solver alike."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Problem:
    """Columns are standardised beforehand, so that no solver's own scaling is in play."""

    X: np.ndarray
    y: np.ndarray
    size: int
    family: str
    alphas: np.ndarray

    def objectives(self, coefs, intercepts):
        """The objective at each α, as a share of the null model's."""
        predictors = coefs @ self.X.T + intercepts[:, None]
        mean = self.y.mean()
        if self.family == "gaussian":
            losses, null = (self.y - predictors) ** 2 / 2, self.y.var() / 2
        else:
            losses = np.logaddexp(0, predictors) - self.y * predictors
            null = -mean * np.log(mean) - (1 - mean) * np.log(1 - mean)
        norms = np.linalg.norm(coefs.reshape(len(coefs), -1, self.size), axis=2).sum(axis=1)
        return (losses.mean(axis=1) + self.alphas * np.sqrt(self.size) * norms) / null


def make_problem(rows, columns, size, correlation, family="gaussian", seed=0):
    """100 true features in whole groups, a signal-to-noise ratio of 3, and α down to 1%.

    "AR" columns have correlation 0.5 with their neighbour, "equi" ones with all others.
    """
    random = np.random.default_rng(seed)
    X = random.standard_normal((columns, rows))
    if correlation == "AR":
        for column in range(1, columns):
            X[column] = 0.5 * X[column - 1] + np.sqrt(0.75) * X[column]
    else:
        X += random.standard_normal(rows)
    X = X.T
    X -= X.mean(axis=0)
    X /= X.std(axis=0)
    truth = np.zeros((columns // size, size))
    chosen = random.choice(len(truth), max(min(100, columns // 5) // size, 1), replace=False)
    truth[chosen] = random.standard_normal((len(chosen), size))
    signal = X @ truth.ravel()
    signal *= np.sqrt(3) / signal.std()
    if family == "gaussian":
        y = signal + random.standard_normal(rows)
    else:
        y = (random.logistic(size=rows) < signal).astype(float)
    gradient = X.T @ (y - y.mean()) / rows
    largest = np.linalg.norm(gradient.reshape(-1, size), axis=1).max() / np.sqrt(size)
    return Problem(X, y, size, family, largest * np.geomspace(1, 0.01, 100))
