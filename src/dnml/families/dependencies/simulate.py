"""Graphical models with a known answer."""

import numpy as np

from dnml.arrays import Floats


def make_ring(n: int = 400, d: int = 20, *, random_state: int | None = 0) -> tuple[Floats, Floats]:
    """Gaussian rows and their precision: the double ring, with 1/4 between variables 1 or 2 apart on a circle."""
    apart = np.abs(np.arange(d) - np.arange(d)[:, None])
    precision = np.eye(d) + 0.25 * np.isin(np.minimum(apart, d - apart), (1, 2))
    noise = np.random.default_rng(random_state).normal(size=(d, n))
    return np.linalg.solve(np.linalg.cholesky(precision).T, noise).T.astype(float), precision
