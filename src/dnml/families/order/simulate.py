"""Time series of a known order."""

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.errors import InputError


def make_autoregression(n: int = 300, coefficients: ArrayLike = (0.6, -0.5), *, random_state: int | None = 0) -> Floats:
    """A stationary autoregressive series, driven by standard normal noise.

    Parameters
    ----------
    n : int, default 300
        The length of the series.
    coefficients : array_like, default (0.6, -0.5)
        For lag 1, lag 2 and so on. Those of a series that is not stationary are refused.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n,)
        The series.

    Examples
    --------
    >>> from dnml.datasets import make_autoregression
    >>> make_autoregression(100, [0.8]).shape
    (100,)
    """
    from scipy.signal import lfilter

    polynomial = np.concatenate([[1.0], -np.asarray(coefficients, dtype=float)])
    if (np.abs(np.roots(polynomial)) >= 1).any():
        raise InputError("These coefficients give a series that is not stationary. Make them smaller.")
    return lfilter([1.0], polynomial, np.random.default_rng(random_state).normal(size=n + 1000))[1000:]
