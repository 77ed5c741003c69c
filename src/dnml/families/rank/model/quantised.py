"""The two-part code of a factorisation: send its factors as whole numbers, then regress the data on their patterns."""

import math

import numpy as np

from dnml.arrays import Floats
from dnml.codes.subsets import count_length, log_choose

COARSENESS = (2.0, 3.5, 5.0, 7.0)
"""Steps of rounding to try, in standard deviations of the noise."""


def subset_length(n: float, k: float) -> float:
    return math.log(n + 1) + log_choose(n, k)


def integers_length(values: Floats) -> float:
    """Which entries are not 0, their sum, and how it divides among them."""
    used, total = int(np.count_nonzero(values)), float(values.sum())
    sizes = count_length(total - used) + log_choose(total - 1, used - 1) if used else 0.0
    return subset_length(values.size, used) + sizes


def regression_length(patterns: Floats, centred: Floats, least_share: float) -> float:
    """Relative to noise alone, with a g-prior on the amplitudes. `patterns` is (components, cells)."""
    patterns = patterns - patterns.mean(axis=1, keepdims=True)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 1e-300
    amplitudes, _, rank, _ = np.linalg.lstsq(patterns @ patterns.T, patterns @ centred, rcond=1e-12)
    left, g = centred - amplitudes @ patterns, 2.0 ** np.arange(65)
    share = max(float(left @ left / (centred @ centred)), least_share)
    lengths = (len(centred) - 1) * np.log((1 + g * share) / (1 + g)) + rank * np.log1p(g)
    return math.log(len(g)) + float(lengths.min()) / 2
