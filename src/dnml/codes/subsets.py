"""The nats that say how many, and which."""

import math


def count_length(k: float) -> float:
    """A complete code for k = 0, 1, 2 and so on."""
    return math.log((k + 1) * (k + 2))


def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def sparse_subset_length(n: int, k: int) -> float:
    """First the size, by a code that favours small ones, and then which k of the n."""
    return count_length(k) + log_choose(n, k)
