"""Regressions with a known answer."""

import numpy as np

from dnml.arrays import Floats


def make_regression(
    n: int = 100,
    d: int = 50,
    k: int = 5,
    *,
    signal: float = 3.0,
    correlation: float = 0.0,
    random_state: int | None = 0,
) -> tuple[Floats, Floats, Floats]:
    """X, y and the coefficients, of which `k` are Gaussian and the rest 0.

    The noise has deviation 1, and the signal `signal`. Neighbouring columns have this `correlation`.
    """
    rng = np.random.default_rng(random_state)
    coefficients, used = np.zeros(d), rng.choice(d, k, replace=False)
    values = rng.normal(size=k)
    coefficients[used] = signal * values / np.sqrt(values @ correlation ** np.abs(used - used[:, None]) @ values or 1)
    X = rng.normal(size=(n, d))
    for j in range(1, d if correlation else 0):
        X[:, j] = correlation * X[:, j - 1] + np.sqrt(1 - correlation**2) * X[:, j]
    return X, X @ coefficients + rng.normal(size=n), coefficients
