"""DNML of latent classes from tables of counts, at fixed labels or averaged over uncertain ones."""

import math

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.codes.multinomial import log_complexity, log_complexity_between
from dnml.numerics.kernel import kernel


def dnml_terms(counts: Floats, bounds: Ints, variances: Floats | None = None) -> dict[str, float]:
    """The parts of the code. With the `variances` of uncertain counts, their means over the labels."""
    spread = np.zeros_like(counts) if variances is None else variances
    answered = np.add.reduceat(counts, bounds[:-1], axis=1)
    answered_spread = np.minimum(answered, spread[:, :1] * answered / np.maximum(counts[:, :1], 1e-300))
    n = float(counts[:, 0].sum())
    labels = n * math.log(n) - _mean_h_log_h(counts[:, 0], spread[:, 0])
    return {
        "fit": _mean_h_log_h(answered, answered_spread) - _mean_h_log_h(counts[:, 1:], spread[:, 1:]),
        "complexity": _mean_complexity(answered, answered_spread, np.diff(bounds).astype(float)),
        "labels": labels + log_complexity(float(round(n)), float(len(counts))),
    }


@kernel
def complexity(counts: Floats, bounds: Ints) -> float:
    """The sum of ln C over all classes and items, at the nearest whole counts. For ranking runs."""
    total = 0.0
    for k in range(len(counts)):
        value, known = 0.0, (-1, 0)
        for item in range(len(bounds) - 1):
            answered = 0.0
            for column in range(bounds[item], bounds[item + 1]):
                answered += counts[k, column]
            wanted = (int(answered + 0.5), bounds[item + 1] - bounds[item])
            if wanted != known:
                value, known = log_complexity(float(wanted[0]), float(wanted[1])), wanted
            total += value
    return total


def _mean_h_log_h(mean: Floats, variance: Floats) -> float:
    """The sum of E[h ln h] over counts h that are sums of independent coin tosses.

    E[h ln h] = E[h] E[ln g], where g is h weighted by its own size. As g >= 1, a second-order expansion
    of ln g stays accurate for rare answers, where an expansion of h ln h itself would not.
    """
    seen = mean > 1e-9
    mean, variance = mean[seen], np.maximum(variance[seen], 0)
    biased_mean = mean + variance / mean
    biased_variance = variance * np.maximum(biased_mean - 1, 0) / mean
    return float(mean @ (np.log(biased_mean) - biased_variance / (2 * biased_mean**2)))


@kernel
def _mean_complexity(answered: Floats, variances: Floats, levels: Floats) -> float:
    """The sum of E[ln C(h, levels)], each from two points with the mean and variance of h."""
    total = 0.0
    for k in range(len(answered)):
        value = 0.0
        for item in range(len(levels)):
            mean = answered[k, item]
            if item == 0 or mean != answered[k, item - 1] or levels[item] != levels[item - 1]:
                step = min(mean, math.sqrt(max(variances[k, item], 0.0)))
                value = log_complexity_between(mean - step, levels[item])
                if step > 0:
                    value = (value + log_complexity_between(mean + step, levels[item])) / 2
            total += value
    return total
