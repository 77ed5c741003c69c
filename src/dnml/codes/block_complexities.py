"""The normalisers that block models need, fast enough for a learner's inner loop."""

import math

import numpy as np
from scipy.special import gammaln, xlogy

from dnml.arrays import Floats
from dnml.numerics.kernel import kernel

MOST_SHAPES = 2_000_000
"""The exact LSC is summed over at most this many sets of block sizes."""

_TABULATED = 256


def _binary_table() -> Floats:
    """C(n, 2) is the sum over j of n (n - 1) ... (n - j + 1) / n^j."""
    return np.log([1 + np.cumprod(1 - np.arange(n) / max(n, 1)).sum() for n in range(_TABULATED)])


_BINARY = _binary_table()


@kernel
def log_binary_complexity(n: float) -> float:
    """ln C(n, 2) to 1e-10 in constant time. An expected count is interpolated."""
    if n < _TABULATED - 1:
        below = int(n)
        return _BINARY[below] + (n - below) * (_BINARY[below + 1] - _BINARY[below])
    s = 1 / n
    series = math.sqrt(math.pi * n / 2) * (1 + s * (1 / 12 + s * (1 / 288 - s * 139 / 51840)))
    return math.log(series + 2 / 3 - s * (4 / 135 - s * 8 / 2835))


@kernel
def log_binary_complexities(trials: Floats) -> float:
    total = 0.0
    for n in trials:
        total += log_binary_complexity(n)
    return total


@kernel
def quick_log_complexity(n: float, k: float) -> float:
    """ln C(n, k) to 0.003, for ranking moves: Laplace's method on E[(1 + X/n)^n] with X ~ Gamma(k - 1)."""
    if n == 0 or k == 1:
        return 0.0
    if k == 2:
        return log_binary_complexity(n)
    a = k - 1
    x = (a + math.sqrt(a * a + 4 * a * n)) / 2
    p = x / (n + x)
    h, v = 2 - p, p * (1 - p)
    third, fourth = h * h - v, h * h * h - 3 * h * v - v * (1 - 2 * p)
    correction = (5 * third * third / (24 * h) - fourth / 8) / (h * h) - 1 / 12
    return a * math.log(x / a) + a - x + n * math.log1p(x / n) - 0.5 * math.log(h) + correction / a


def log_block_latent_complexity(n: int, k: int, directed: bool, loops: bool) -> float | None:
    """The exact normaliser of LSC for the plain model, or None if there are too many sets of block sizes."""
    if _count_shapes(n, k) > MOST_SHAPES:
        return None
    sizes = np.arange(n + 1.0)
    inside = sizes * (sizes - 1) / (1 if directed else 2) + sizes * loops
    weights = xlogy(sizes, sizes / n) - gammaln(sizes + 1)
    rest = _sum_over_shapes(weights, inside, 2.0 if directed else 1.0, np.zeros((3, k + 1), np.int64), np.zeros(k + 1))
    return rest + math.lgamma(n + 1) + math.lgamma(k + 1)


def _count_shapes(n: int, k: int) -> float:
    """The partitions of n into at most k parts, or any number past the limit."""
    ways = np.ones(n + 1)
    for part in range(2, k + 1):
        for first in range(part):
            ways[first::part] = ways[first::part].cumsum()
        if ways[n] > MOST_SHAPES:
            break
    return float(ways[n])


@kernel
def _sum_over_shapes(weights: Floats, inside: Floats, ways: float, stack: np.ndarray, partial: Floats) -> float:
    """A depth-first walk over falling block sizes. Each run of equal sizes divides by its orderings."""
    n, k = len(weights) - 1, len(partial) - 1
    size, left, run = stack[0], stack[1], stack[2]
    peak, total, depth = -1e300, 0.0, 0
    size[0], left[0] = n + 1, n
    while depth >= 0:
        size[depth] -= 1
        own = size[depth]
        if own * (k - depth) < left[depth]:
            depth -= 1
            continue
        run[depth] = run[depth - 1] + 1 if depth and size[depth - 1] == own else 1
        value = partial[depth] + weights[own] + log_binary_complexity(inside[own]) - math.log(run[depth])
        for earlier in range(depth):
            value += ways * log_binary_complexity(float(own * size[earlier]))
        if depth < k - 1:
            depth += 1
            partial[depth], left[depth] = value, left[depth - 1] - own
            size[depth] = min(own, left[depth]) + 1
        elif value > peak:
            peak, total = value, total * math.exp(peak - value) + 1
        else:
            total += math.exp(value - peak)
    return peak + math.log(total)
