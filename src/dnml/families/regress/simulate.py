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
    """A linear regression in which `k` coefficients are Gaussian and the rest 0.

    Parameters
    ----------
    n : int, default 100
        The number of rows.
    d : int, default 50
        The number of columns.
    k : int, default 5
        The number of coefficients that are not 0.
    signal : float, default 3.0
        The standard deviation of the signal. That of the noise is 1.
    correlation : float, default 0.0
        The correlation of neighbouring columns.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    X : ndarray of shape (n, d)
        Standard normal regressors.
    y : ndarray of shape (n,)
        The target.
    coefficients : ndarray of shape (d,)
        The true coefficients.

    Examples
    --------
    >>> from dnml.datasets import make_regression
    >>> X, y, coefficients = make_regression(40, 10, 3)
    >>> X.shape, y.shape, int((coefficients != 0).sum())
    ((40, 10), (40,), 3)
    """
    rng = np.random.default_rng(random_state)
    coefficients, used = np.zeros(d), rng.choice(d, k, replace=False)
    values = rng.normal(size=k)
    coefficients[used] = signal * values / np.sqrt(values @ correlation ** np.abs(used - used[:, None]) @ values or 1)
    X = rng.normal(size=(n, d))
    for j in range(1, d if correlation else 0):
        X[:, j] = correlation * X[:, j - 1] + np.sqrt(1 - correlation**2) * X[:, j]
    return X, X @ coefficients + rng.normal(size=n), coefficients
