"""Time series of a known order."""

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.errors import InputError


def make_autoregression(n: int = 300, coefficients: ArrayLike = (0.6, -0.5), *, random_state: int | None = 0) -> Floats:
    """A stationary series with these coefficients for lag 1, lag 2 and so on, driven by standard normal noise."""
    from scipy.signal import lfilter

    polynomial = np.concatenate([[1.0], -np.asarray(coefficients, dtype=float)])
    if (np.abs(np.roots(polynomial)) >= 1).any():
        raise InputError("These coefficients give a series that is not stationary. Make them smaller.")
    return lfilter([1.0], polynomial, np.random.default_rng(random_state).normal(size=n + 1000))[1000:]
