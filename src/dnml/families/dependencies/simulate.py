"""Graphical models with a known answer."""

import numpy as np

from dnml.arrays import Floats


def make_ring(n: int = 400, d: int = 20, *, random_state: int | None = 0) -> tuple[Floats, Floats]:
    """Gaussian rows whose precision is the double ring.

    Parameters
    ----------
    n : int, default 400
        The number of rows.
    d : int, default 20
        The number of variables.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    rows : ndarray of shape (n, d)
        Draws with mean 0.
    precision : ndarray of shape (d, d)
        1 on the diagonal, 1/4 between variables 1 or 2 apart on a circle, and 0 elsewhere.

    Examples
    --------
    >>> from dnml.datasets import make_ring
    >>> rows, precision = make_ring(100, 7)
    >>> rows.shape, precision[0].tolist()
    ((100, 7), [1.0, 0.25, 0.25, 0.0, 0.0, 0.25, 0.25])
    """
    apart = np.abs(np.arange(d) - np.arange(d)[:, None])
    precision = np.eye(d) + 0.25 * np.isin(np.minimum(apart, d - apart), (1, 2))
    noise = np.random.default_rng(random_state).normal(size=(d, n))
    return np.linalg.solve(np.linalg.cholesky(precision).T, noise).T.astype(float), precision
