"""Codes for the spectrum of a matrix, or of two views, with k leading values sent apart from the noise.

Both are derived for this library. Singular vectors cost the same at every rank, so they do not appear.
"""

import math

import numpy as np
from scipy.special import gammaln

from dnml.arrays import Floats, Ints
from dnml.codes.subsets import count_length


def wishart_lengths(values: Floats, q: int, top: int) -> Floats:
    """For ranks 0 to `top`, relative to isotropic noise. `values` are the squared singular values, falling, of a
    matrix whose longer side is `q`. Each leading value is sent apart, and the rest as noise of a smaller size.
    """
    p, e = len(values), np.maximum(values / values[0], 1e-16)
    i, tails = np.arange(top + 1), np.cumsum(e[::-1])[::-1][: top + 1]
    short, long, power = p - i, q - i, (q - p - 1) / 2
    own = gammaln(short * long / 2) - (short * power + short * (short - 1) / 2) * np.log(tails)
    gaps = np.array([np.log(np.maximum(e[r] - e[r + 1 :], 1e-3 * e[r] / math.sqrt(q))).sum() for r in range(top)])
    short, long, e = short[:-1], long[:-1], e[:top]
    steps = -np.diff(own) + math.log(math.pi) / 2 - gammaln(short / 2) - gammaln(long / 2) + power * np.log(e) + gaps
    steps += (short - 2) * np.diff(np.log(tails)) + share_lengths(e / tails[:-1], tails[1:] / tails[:-1], short, long)
    # Noise avoids ties, so a tie alone would pass for structure. A value inside the bulk may save nothing.
    inside = e * short / tails[:-1] < 1 + np.sqrt(short / long)
    return np.log((i + 1) * (i + 2)) + np.append(0, np.cumsum(np.where(inside, np.maximum(steps, 0), steps)))


def share_lengths(share: Floats, rest: Floats, short: Ints, long: Ints) -> Floats:
    """Minus the log density of a leading value's share; `rest` is 1 - `share`, with its digits.

    The log of the value over the mean of the rest has a heavy tail, which starts at the edge that noise reaches.
    """
    edge = 2 * np.log1p(np.sqrt(short / long))
    beyond = np.log(share / rest * (short - 1)) - edge
    return np.log(share * rest / np.where(beyond > 0, 0.95 * 2 / (2 + np.abs(beyond)) ** 2, 0.05 / edge))


def jacobi_lengths(squared_correlations: Floats, q: int, degrees: int) -> Floats:
    """For ranks 0 to p, relative to independent views of p <= `q` columns. The correlations come falling."""
    x = np.clip(squared_correlations, 1e-12, 1 - 1e-12)
    p, lengths = len(x), []
    gaps = np.array([np.log(np.maximum(x[r] - x[r + 1 :], 0.1 / degrees)).sum() for r in range(p)])

    def log_density(k: int) -> float:
        j, rest = np.arange(p - k), x[k:]
        constant = gammaln((degrees - k - j) / 2) - gammaln((p - k - j) / 2) - gammaln((q - k - j) / 2)
        constant += math.log(math.pi) / 2 - gammaln((degrees - q - j) / 2)
        powers = (q - p - 1) / 2 * np.log(rest) + (degrees + k - p - q - 1) / 2 * np.log1p(-rest)
        return float(constant.sum() + powers.sum() + gaps[k:].sum())

    densities = [log_density(k) for k in range(p + 1)]
    for k, density in enumerate(densities):
        lengths.append(count_length(k) - math.lgamma(k + 1) + densities[0] - density)
    # An exact 0 is no evidence of a correlation, however unlikely noise makes it.
    steps = np.diff(lengths)
    return lengths[0] + np.append(0, np.cumsum(np.where(x * degrees < 1, np.maximum(steps, 1), steps)))
