"""The bits-back code of a non-negative factorisation of counts. Its cost follows the cells that are not 0.

Entries have gamma priors and posteriors (Cemgil 2009). Counts that vary more than Poisson ones get a dispersion,
as in a quasi-likelihood, since their excess would otherwise pass for more components.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln

from dnml.arrays import Floats, Ints
from dnml.families.rank.model.cells import Factors, contract, leading, product_without
from dnml.families.rank.model.gaussian import FactorLength
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import (
    BLOCK,
    WIDTH,
    larger,
    load,
    load_block,
    log,
    padded,
    scratch,
    spread,
    store,
    store_block,
    total,
    zeros,
)
from dnml.numerics.stop import Stop

MOST_DEVIANCE = 1.2
"""No Poisson variable has a mean deviance above this, whatever its rate."""
LIKELIHOOD_SWEEPS, MOST_SWEEPS = 30, 150
_COUNT, _RATE = 0, 1


@dataclass(frozen=True, eq=False)
class CountCells:
    shape: tuple[int, ...]
    starts: Ints
    columns: Ints
    values: Floats
    blanks: Any
    observed: int
    saturated: float
    """The cost of the counts if each were its own rate."""
    log_factorials: float

    def allocate(self, factors: Factors) -> tuple[list[Floats], float]:
        """Share each count among the components. Returns the totals by mode, and the sum of count x ln rate."""
        left, right = padded(leading(factors).T, float), padded(factors[-1].T, float)
        parts = len(factors[0])
        by_row, by_column = zeros(len(left), parts, float), zeros(len(right), parts, float)
        fit = share_counts(self.starts, self.columns, self.values, left, right, by_row, by_column)
        grid, modes = (by_row * left).T[:parts].reshape(-1, *self.shape[:-1]), range(1, len(self.shape))
        totals = [grid.sum(axis=tuple(other for other in modes if other != mode)) for mode in modes]
        return [*totals, (by_column * right).T[:parts]], fit

    def exposure(self, factors: Factors, mode: int) -> Floats:
        """The expected count per unit of each entry of a mode."""
        whole = product_without([f.sum(axis=1, keepdims=True) for f in factors], mode)
        if self.blanks is None:
            return np.broadcast_to(whole + 1e-300, factors[mode].shape)
        is_last = mode == len(factors) - 1
        unseen = leading(factors) @ self.blanks if is_last else contract(factors[-1] @ self.blanks.T, factors, mode)
        return np.maximum(whole - unseen, 1e-12 * whole + 1e-300)

    def cost(self, factors: Factors, fit: float) -> float:
        return float((self.exposure(factors, 0) * factors[0]).sum()) - fit + self.log_factorials


def counts_of(shape: tuple[int, ...], unfolded: Any, blanks: Any, observed: int) -> CountCells:
    rows = sparse.csr_array(unfolded)
    x = rows.data
    factorials = float(gammaln(x + 1).sum())
    saturated = factorials + float(x.sum() - x @ np.log(x))
    starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
    return CountCells(shape, starts, columns, x, blanks, observed, saturated, factorials)


def fit_counts(
    counts: CountCells, start: Factors, tolerance: float, stop: Stop
) -> tuple[list[Floats], float, FactorLength]:
    """From a rough fit: the posterior means, their log-likelihood, and the code length."""
    # A multiplicative update cannot leave 0.
    means = [f + 0.02 * f.mean(axis=1, keepdims=True) for f in start]
    floor = 0.01 * counts.values.sum() / counts.observed
    means = [*(np.vstack([f[:-1], np.ones(f.shape[1])]) for f in means[:-1]), means[-1]]
    means[-1][-1] = max(math.prod(f[-1, 0] for f in start), floor)
    cost = math.inf
    for _ in range(LIKELIHOOD_SWEEPS):
        totals, fit = counts.allocate(means)
        previous, cost = cost, counts.cost(means, fit)
        if previous - cost < 5 * tolerance or stop[0]:
            break
        for mode, own in enumerate(totals):
            means[mode][:-1] = own[:-1] / counts.exposure(means, mode)[:-1] + 1e-30
        _fit_background(counts, means, totals)
    length = _infer(counts, means, _dispersed(counts, cost, 0.0).noise, tolerance, stop)
    return means, -counts.cost(means, counts.allocate(means)[1]), length


def _infer(counts: CountCells, means: list[Floats], dispersion: float, tolerance: float, stop: Stop) -> FactorLength:
    """The priors keep the first two moments of the likeliest fit, so a needless component has to be paid for."""
    centres = [f[:-1].mean(axis=1, keepdims=True) for f in means]
    variances = [(f[:-1] / c).var(axis=1, keepdims=True) for f, c in zip(means, centres, strict=True)]
    priors = [(a := 1 / (variance + 1e-4), a / centre) for variance, centre in zip(variances, centres, strict=True)]
    geometric, totals, best = [f.copy() for f in means], counts.allocate(means)[0], math.inf
    for _ in range(MOST_SWEEPS):
        divergence = 0.0
        for mode, (a, b) in enumerate(priors):
            shape, rate = a + totals[mode][:-1] / dispersion, b + counts.exposure(means, mode)[:-1] / dispersion
            psi = digamma(shape)
            means[mode][:-1], geometric[mode][:-1] = shape / rate, np.exp(psi) / rate
            each = (shape - a) * psi - gammaln(shape) + gammaln(a) + a * np.log(rate / b) + shape * (b / rate - 1)
            divergence += float(each.sum())
        _fit_background(counts, means, totals)
        geometric[-1][-1] = means[-1][-1]
        totals, fit = counts.allocate(geometric)
        length = _dispersed(counts, counts.cost(means, fit), divergence)
        dispersion, gain, best = length.noise, best - length.data - divergence, length.data + divergence
        if gain < tolerance or stop[0]:
            break
    return length


def _dispersed(counts: CountCells, cost: float, divergence: float) -> FactorLength:
    half_deviance, half_freedom = cost - counts.saturated, 0.5 * MOST_DEVIANCE * counts.observed
    dispersion = max(1.0, half_deviance / half_freedom)
    return FactorLength(
        counts.saturated + half_deviance / dispersion + half_freedom * math.log(dispersion), divergence, dispersion
    )


def _fit_background(counts: CountCells, means: list[Floats], totals: Factors) -> None:
    means[-1][-1] = totals[-1][-1].sum() / counts.observed + 1e-30


@kernel
def share_counts(
    starts: Ints, columns: Ints, values: Floats, left: Floats, right: Floats, by_row: Floats, by_column: Floats
) -> float:
    fit, width, lines = 0.0, left.shape[1], scratch(2 * BLOCK).reshape(-1, BLOCK)
    for row in range(len(starts) - 1):
        for first in range(starts[row], starts[row + 1], BLOCK):
            cells = min(BLOCK, starts[row + 1] - first)
            for i in range(cells):
                at, sums = np.uint64(first + i), spread(left, 0)
                for r in range(0, width, WIDTH):
                    sums += load(left, row, r) * load(right, columns[at], r)
                lines[_COUNT, i], lines[_RATE, i] = values[at], total(sums)
            for i in range(cells, BLOCK):
                lines[_COUNT, i], lines[_RATE, i] = 0.0, 1.0
            counts, rates = load_block(lines, _COUNT), larger(load_block(lines, _RATE), 1e-300)
            fit += total(counts * log(rates))
            store_block(lines, _COUNT, counts / rates)
            for r in range(0, width, WIDTH):
                own, sums = load(left, row, r), load(by_row, row, r)
                for i in range(cells):
                    column, ratio = columns[np.uint64(first + i)], lines[_COUNT, i]
                    sums += ratio * load(right, column, r)
                    store(by_column, column, r, load(by_column, column, r) + ratio * own)
                store(by_row, row, r, sums)
    return fit
