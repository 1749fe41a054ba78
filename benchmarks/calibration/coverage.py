"""Run a case many times."""

import numpy as np


def coverage(case, runs, seed=0):
    """The share of runs in which each of the case's statements held, by its name or position."""
    random = np.random.default_rng(seed)
    results = [case(random) for _ in range(runs)]
    keys = results[0] if isinstance(results[0], dict) else range(len(results[0]))
    return {key: float(np.mean([result[key] for result in results])) for key in keys}
