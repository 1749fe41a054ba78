"""Losses with known means."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr, ndtri

HEAVY_TAILS = {  # each has a mean of one
    "exponential": lambda random, shape: random.exponential(size=shape),
    "log-normal": lambda random, shape: random.lognormal(-0.5, size=shape),
    "squared t₅": lambda random, shape: 0.6 * random.standard_t(5, size=shape) ** 2,
}


def one_ahead(candidates, risk, lead):
    """The last is best by `lead`. A lead near the margin is the hardest case for regret."""
    return np.append(np.full(candidates - 1, risk + lead), risk)


def failures(random, rows, risks, correlation=0.0):
    """Pass/fail losses whose latent normal variables have this correlation between candidates."""
    shared, own = random.normal(size=(rows, 1)), random.normal(size=(rows, len(risks)))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own < ndtri(risks)


def clustered_normals(random, clusters, candidates):
    """Standard normal, with half of the variance shared within each cluster."""
    shared = random.normal(size=(clusters.max() + 1, candidates))[clusters]
    return (shared + random.normal(size=shared.shape)) / np.sqrt(2)


def autoregressive_normals(random, rows, candidates, correlation=0.5):
    """Standard normal AR(1) series."""
    shocks = random.normal(size=(rows + 100, candidates)) * np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], shocks, axis=0)[100:]


def as_exponential(normals):
    return -np.log(ndtr(normals))


def harder_when_large(random, candidates):
    """60 clusters of 2 rows at risk 0.1 and 20 of 19 at 0.4: losses, labels, and the row risk."""
    sizes, risks = np.repeat([2, 19], [60, 20]), np.repeat([0.1, 0.4], [60, 20])
    clusters = np.repeat(np.arange(80), sizes)
    losses = clustered_normals(random, clusters, candidates) < ndtri(risks[clusters, None])
    return losses, clusters, sizes @ risks / sizes.sum()


def harder_when_heavy(random, rows, candidates, share, weight):
    """A `share` of rows weigh `weight` and fail at 0.8, the rest at 0.1; also the weighted risk."""
    heavy = random.random(rows) < share
    losses = random.random((rows, candidates)) < np.where(heavy, 0.8, 0.1)[:, None]
    risk = np.average([0.8, 0.1], weights=[share * weight, 1 - share])
    return losses, np.where(heavy, weight, 1.0), risk
