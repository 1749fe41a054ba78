"""Seeded sparse regression problems, and the objective that judges every solver alike."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import logsumexp, softmax, xlogy

OUTPUTS = 5
DATA = Path(__file__).parents[2] / "shared" / "data"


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
    latent: tuple | None = None
    """For overlapping groups, which X has copies for: the original matrix, and their members."""

    @classmethod
    def of(cls, X, y, starts, family):
        """With 100 values of α, down to 1% of the largest."""
        problem = cls(X, y, starts, family, np.ones(1))
        pulls = X.T @ (y - y.mean(axis=0)) / len(y)
        largest = (problem.lengths(pulls[None]) / problem.weights).max()
        return replace(problem, alphas=largest * np.geomspace(1, 0.01, 100))

    def with_groups(self, groups):
        starts = np.cumsum([0, *map(len, groups)])
        copied = np.asfortranarray(self.X[:, np.concatenate(groups)])
        problem = self.of(copied, self.y, starts, self.family)
        return (
            replace(problem, latent=(self.X, groups)) if starts[-1] > self.X.shape[1] else problem
        )

    @property
    def original(self):
        return self.latent[0] if self.latent else self.X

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

    def gaps(self, coefs, intercepts):
        """For least squares: the objective less the dual's, at the residual shrunk to fit."""
        y = self.y - self.y.mean()
        residuals = y - coefs @ self.X.T
        pulls = (self.lengths(residuals @ self.X / len(y)) / self.weights).max(axis=1)
        duals = residuals * np.minimum(self.alphas / pulls, 1)[:, None]
        return self.objectives(coefs, intercepts) - (2 * duals * y - duals**2).sum(axis=1) / (y @ y)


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


def windowed(problem, length, step):
    """With latent groups that slide along the columns."""
    firsts = range(0, problem.X.shape[1] - length + 1, step)
    return problem.with_groups([list(range(first, first + length)) for first in firsts])


def real_problem(name, family):
    table = next(DATA.glob(f"{name}.*"))
    frame = pl.read_csv(table) if table.suffix == ".csv" else pl.read_parquet(table)
    X, y = standardised(frame.drop("y").to_numpy()), frame["y"].to_numpy().astype(float)
    place = {column: position for position, column in enumerate(frame.drop("y").columns)}
    named = pl.read_csv(DATA / f"{name}_groups.csv").group_by("group", maintain_order=True).all()
    groups = [[place[column] for column in group] for group in named["feature"]]
    return Problem.of(X, y, np.arange(len(place) + 1), family).with_groups(groups)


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
