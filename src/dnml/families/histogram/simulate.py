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
    """Uniform within each bin."""
    ends, weights = np.asarray(edges, dtype=float), np.asarray(shares, dtype=float)
    if len(ends) != len(weights) + 1 or (np.diff(ends) <= 0).any() or (weights < 0).any() or not weights.any():
        raise InputError("edges must rise, and be one more than shares, which must not be negative or all 0.")
    rng = np.random.default_rng(random_state)
    bins = rng.choice(len(weights), n, p=weights / weights.sum())
    return rng.uniform(ends[bins], ends[bins + 1])
