"""The prior of a factor's entries: 0, or a normal variable cut off at 0. And their posterior under Gaussian noise.

A prior adapts its shape to the posterior, but keeps the mean square of the least-squares fit and cannot become much
sparser or flatter than that. So a needless component cannot fade away: it stays, and has to be paid for.
"""

import math
from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.codes.cut_normal import cut_normal
from dnml.codes.subsets import count_length
from dnml.numerics.kernel import kernel

SHARE, CENTRE, SPREAD, LEAST_SHARE, MOST_CENTRE, MEAN_SQUARE = range(6)
"""The columns of an array of priors. The centre is that of the normal variable, in units of its spread."""


def priors_of(rows: Floats) -> Floats:
    priors = np.zeros((len(rows), 6))
    for prior, row in zip(priors, rows, strict=True):
        top = max(float(row.max()), 1e-30)
        positive = row[row > 1e-6 * top] / top if row.max() > 1e-30 else np.ones(1)
        squares = positive * positive
        count, total = float(len(positive)), float(squares.sum())
        prior[LEAST_SHARE] = min(2 * total**2 / (squares @ squares), count) / (len(row) + 1)
        prior[MOST_CENTRE], prior[MEAN_SQUARE] = 30.0, total * top**2 / len(row)
        adapt_prior(prior, count, float(positive.sum()), total, len(row))
        prior[MOST_CENTRE] = max(1.0, 1.5 * prior[CENTRE])
    return priors


def header_length(k: int, sizes: Sequence[int]) -> float:
    """The rank, and each component's priors: two numbers of shape per mode and a scale. Their order is free."""
    each = sum(math.log(size + 1) for size in sizes) + 0.5 * math.log(max(sizes))
    return count_length(k) + k * each - math.lgamma(k + 1)


@kernel
def adapt_prior(prior: Floats, count: float, total: float, squares: float, size: int) -> None:
    """Match the moments of the entries that are not 0."""
    prior[SHARE] = min(max(count / size, prior[LEAST_SHARE]), size / (size + 1.0))
    ratio, low, high = squares * count / (total * total + 1e-300), -6.0, prior[MOST_CENTRE]
    second = 1.0
    for _ in range(12):
        prior[CENTRE] = 0.5 * (low + high)
        _, mean, second = cut_normal(prior[CENTRE])
        if second > ratio * mean * mean:
            low = prior[CENTRE]
        else:
            high = prior[CENTRE]
    prior[SPREAD] = math.sqrt(prior[MEAN_SQUARE] / (prior[SHARE] * second))


@kernel
def prior_terms(prior: Floats) -> tuple[float, float, float, float]:
    """What `posterior` needs: the prior's pull, its precision, and the log weights of the two branches."""
    spread = prior[SPREAD]
    log_weight = math.log(prior[SHARE] / spread) - cut_normal(prior[CENTRE])[0]
    return prior[CENTRE] / spread, 1 / (spread * spread), log_weight, math.log1p(-prior[SHARE])


@kernel
def posterior(
    pull: float, precision: float, terms: tuple[float, float, float, float]
) -> tuple[float, float, float, float]:
    """Under the likelihood exp(pull x - precision x^2 / 2): P(x > 0), the mean, the mean square and the KL cost."""
    spread = 1 / math.sqrt(precision + terms[1])
    log_integral, mean, second = cut_normal((pull + terms[0]) * spread)
    odds = terms[2] + math.log(spread) + log_integral - terms[3]
    if odds > 30:
        share, log_evidence = 1.0, odds + terms[3]
    else:
        ratio = math.exp(odds)
        share, log_evidence = ratio / (1 + ratio), math.log(1 + ratio) + terms[3]
    mean, second = share * spread * mean, share * spread * spread * second
    return share, mean, second, pull * mean - 0.5 * precision * second - log_evidence
