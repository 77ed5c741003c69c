"""The spike-and-tails prior (Miyaguchi and Yamanishi 2019): an atom at 0, a gap, then exponential tails.

The constants are our reconstruction. They give the published rate, but were not compared with the paper's.
"""

import math

import numpy as np

from dnml.arrays import Floats
from dnml.codes.cut_normal import cut_normal
from dnml.numerics.kernel import kernel


def best_gap(dimensions: int, reach: float) -> tuple[float, float]:
    """The gap with the least bound on the regret, and that bound. `reach` is the radius in units of the prior."""
    gaps = np.linspace(0.05, 8, 1591)
    bounds = gaps * reach + dimensions * np.log1p(np.exp(1 - gaps**2 / 2) / gaps**2)
    return float(gaps[bounds.argmin()]), float(bounds.min())


@kernel
def posterior(pull: float, precision: float, gap: float) -> tuple[float, float, float]:
    """Under the likelihood exp(pull u - precision u^2 / 2): the log evidence, the mean and the variance."""
    odds = math.exp(1 - gap * gap / 2) / (gap * gap)
    if precision < 1e-12:
        return 0.0, 0.0, odds / (1 + odds) * ((gap + 1 / gap) ** 2 + 1 / (gap * gap))
    root, top, total, first, second = math.sqrt(precision), 0.0, 1.0, 0.0, 0.0
    for sign in (1.0, -1.0):
        log_integral, mean, square = cut_normal((sign * pull - gap) / root - gap * root)
        log_weight = math.log(odds * gap / (2 * root)) + sign * pull * gap - precision * gap * gap / 2 + log_integral
        shrink, weight = math.exp(min(top - log_weight, 0.0)), math.exp(min(log_weight - top, 0.0))
        top, total = max(top, log_weight), total * shrink + weight
        first = first * shrink + weight * sign * (gap + mean / root)
        second = second * shrink + weight * (gap * gap + 2 * gap * mean / root + square / precision)
    return top + math.log(total / (1 + odds)), first / total, max(second / total - (first / total) ** 2, 0.0)


@kernel
def posteriors(pulls: Floats, precision: float, gap: float, means: Floats, variances: Floats) -> float:
    """Of independent coordinates. Returns the sum of their log evidences."""
    total = 0.0
    for j in range(len(pulls)):
        evidence, means[j], variances[j] = posterior(pulls[j], precision, gap)
        total += evidence
    return total


@kernel
def sweep(features: Floats, weights: Floats, residuals: Floats, gap: float, means: Floats, variances: Floats) -> None:
    """One mean-field pass over the coefficients. `features` is (coefficients, rows), with room for later rows."""
    for j in range(len(means)):
        a, precision, pull = features[j], 0.0, 0.0
        for i in range(len(weights)):
            precision, pull = precision + weights[i] * a[i] * a[i], pull + a[i] * residuals[i]
        _, mean, variances[j] = posterior(pull + precision * means[j], precision, gap)
        step, means[j] = mean - means[j], mean
        for i in range(len(weights)):
            residuals[i] -= step * weights[i] * a[i]
