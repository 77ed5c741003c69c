"""Values from a density made of steps."""

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.errors import InputError


def make_histogram(
    n: int = 1000,
    edges: ArrayLike = (0, 4, 5, 12),
    shares: ArrayLike = (0.3, 0.5, 0.2),
    *,
    random_state: int | None = 0,
) -> Floats:
    """Values from a density that is uniform within each bin.

    Parameters
    ----------
    n : int, default 1000
        The number of values.
    edges : array_like, default (0, 4, 5, 12)
        The rising edges of the bins, one more than `shares`.
    shares : array_like, default (0.3, 0.5, 0.2)
        The bins' weights, which are scaled to add up to 1. They must not be negative or all 0.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n,)
        The values.

    Examples
    --------
    >>> from dnml.datasets import make_histogram
    >>> values = make_histogram(2000, edges=(0, 1, 10), shares=(0.8, 0.2))
    >>> round(float((values < 1).mean()), 1)
    0.8
    """
    ends, weights = np.asarray(edges, dtype=float), np.asarray(shares, dtype=float)
    if len(ends) != len(weights) + 1 or (np.diff(ends) <= 0).any() or (weights < 0).any() or not weights.any():
        raise InputError("edges must rise, and be one more than shares, which must not be negative or all 0.")
    rng = np.random.default_rng(random_state)
    bins = rng.choice(len(weights), n, p=weights / weights.sum())
    return rng.uniform(ends[bins], ends[bins + 1])
