"""The bits-back code of a non-negative factorisation under Gaussian noise.

Its length is the variational free energy: the expected cost of the data given the factors, plus the divergence of
the factors' posterior from their prior. That holds for any posterior, so stopping early only lengthens it.
"""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.families.rank.model.cells import Cells, Factors, product_without
from dnml.families.rank.model.priors import adapt_prior, posterior, prior_terms, priors_of
from dnml.families.rank.model.squares import fit_background, sweep, unexplained
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop

MOST_SWEEPS = 60


class FactorLength(NamedTuple):
    data: float
    factors: float
    noise: float
    """The variance of Gaussian noise, or the dispersion of counts."""


def gaussian_length(
    cells: Cells, quick: Cells, factors: Factors, error: float, tolerance: float, stop: Stop
) -> FactorLength:
    """From a least-squares fit and its sum of squared errors. All sweeps but the last may use the sketch `quick`."""
    means, last = [f.copy() for f in factors], len(factors) - 1
    priors, grams = [priors_of(f[:-1]) for f in means], [f @ f.T for f in means]
    costs, flat = [0.0] * len(means), np.ones(cells.shape[-1])
    variance = max(error / cells.observed, cells.least_variance)

    def update(mode: int, products: Floats, gram: Floats) -> None:
        spreads = np.zeros(len(gram))
        costs[mode] = infer_rows(means[mode], products, gram, variance, priors[mode], spreads)
        if mode == last:
            fit_background(means[mode], products, gram, flat)
        grams[mode] = means[mode] @ means[mode].T + np.diag(spreads)

    def step(source: Cells) -> FactorLength:
        products, squares = sweep(source, means, grams, update)
        expected = squares - 2 * np.vdot(products, means[-1]) + np.vdot(product_without(grams, last), grams[last])
        return noise_length(cells, float(expected), sum(costs))

    previous = math.inf
    for _ in range(MOST_SWEEPS):
        length = step(quick)
        variance, gain, previous = length.noise, previous - length.data - length.factors, length.data + length.factors
        if gain < tolerance or stop[0]:
            break
    return step(cells)


def noise_length(cells: Cells, error: float, factors: float = 0.0) -> FactorLength:
    variance = max(error / cells.observed, cells.least_variance)
    return FactorLength(0.5 * (cells.observed * math.log(2 * math.pi * variance) + error / variance), factors, variance)


@kernel
def infer_rows(
    means: Floats, products: Floats, gram: Floats, variance: float, priors: Floats, spreads: Floats
) -> float:
    """Renew the posterior and then the prior of each row. Returns the KL cost; `spreads` gets the summed variances."""
    rest, cost = np.empty(means.shape[1]), 0.0
    for r in range(len(priors)):
        unexplained(means, products, gram, r, rest)
        terms, precision = prior_terms(priors[r]), gram[r, r] / variance
        count = total = squares = spread = 0.0
        for i in range(len(rest)):
            share, mean, second, divergence = posterior(rest[i] / variance, precision, terms)
            means[r, i] = mean
            count, total, squares = count + share, total + mean, squares + second
            spread, cost = spread + second - mean * mean, cost + divergence
        spreads[r] = spread
        adapt_prior(priors[r], count, total, squares, len(rest))
    return cost
