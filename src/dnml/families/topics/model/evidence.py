"""The criteria that people compare DNML with: likelihood, Laplace's approximation and the ELBO."""

import math

import numpy as np
from scipy.special import digamma, gammaln

from dnml.arrays import Codes, Ints, Singles
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.posterior import Posterior, posterior_of
from dnml.families.topics.model.variational import ALPHA, BETA, TopicFit
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import WIDTH, load, spread, store, total, zeros

_STEPS = 2
"""From the collapsed fit toward each criterion's own optimum."""


def parameters(counts: Counts, k: int) -> int:
    return k * (counts.vocabulary - 1) + counts.documents * (k - 1)


def log_likelihood(counts: Counts, expected: TopicFit) -> float:
    """Without priors, after steps of EM."""
    if expected.size.k == 1:
        seen = counts.frequencies[counts.frequencies > 0]
        return float(seen @ np.log(seen / counts.tokens))
    for step in range(_STEPS):
        shares = (expected.by_document / np.maximum(counts.lengths, 1)[:, None]).astype(np.float32)
        posterior = Posterior(counts, shares, expected.by_word / (expected.sizes + np.float32(1e-9)))
        expected = posterior.expected() if step + 1 < _STEPS else expected
    return posterior.log_likelihood


def negative_elbo(counts: Counts, expected: TopicFit) -> float:
    """The bound of Blei, Ng and Jordan (2003), after steps of variational Bayes."""
    for step in range(_STEPS):
        left, from_documents = _dirichlet_factors(expected.by_document, ALPHA)
        right, from_topics = _dirichlet_factors(expected.by_word.T, BETA)
        posterior = Posterior(counts, left, right.T)
        expected = posterior.expected() if step + 1 < _STEPS else expected
    return from_documents + from_topics - posterior.log_likelihood


def laplace(counts: Counts, expected: TopicFit) -> float:
    """Minus the log evidence, with the Hessian cut to a block per document and per word as in Taddy (2012).

    The parameters are in the softmax basis, where the mode is the smoothed estimate.
    """
    k, words = expected.size.k, counts.vocabulary
    at = posterior_of(counts, expected)
    log_prior = counts.documents * _log_normaliser(k, ALPHA) + ALPHA * np.log(at.left[:, :k]).sum(dtype=float)
    log_prior += k * _log_normaliser(words, BETA) + BETA * np.log(at.right[:, :k]).sum(dtype=float)
    scratch = zeros(k + 1, k)
    curvature = _log_determinants(*counts.cells, at.left, at.right, ALPHA, scratch)
    curvature += _log_determinants(*counts.transposed.cells, at.right, at.left, BETA, scratch)
    # Each distribution sums to one, which takes a dimension out of its block.
    curvature -= np.log(counts.lengths + k * ALPHA).sum() + np.log(expected.sizes + words * BETA).sum(dtype=float)
    volume = (parameters(counts, k) * math.log(2 * math.pi) - curvature) / 2
    return -float(at.log_likelihood + log_prior + volume + math.lgamma(k + 1))


def _log_normaliser(size: int, prior: float) -> float:
    return math.lgamma(size * prior) - size * math.lgamma(prior)


def _dirichlet_factors(expected: Singles, prior: float) -> tuple[Singles, float]:
    """exp E[ln p] under each row's Dirichlet, and the sum of their divergences from the prior."""
    totals = expected.sum(axis=1, dtype=float) + prior * expected.shape[1]
    logs = digamma(expected + np.float32(prior)) - digamma(totals)[:, None]
    divergence = gammaln(totals).sum() - gammaln(expected + np.float32(prior)).sum(dtype=float)
    divergence += (expected * logs).sum() - len(expected) * _log_normaliser(expected.shape[1], prior)
    # The floor keeps products within single precision.
    return np.exp(np.maximum(logs, -40)).astype(np.float32), float(divergence)


@kernel
def _log_determinants(
    starts: Ints, columns: Codes, values: Singles, left: Singles, right: Singles, prior: float, block: Singles
) -> float:
    """The sum over rows of ln det(prior I + the sum of count x q q'). The last row of `block` holds q."""
    k, width, result = len(block) - 1, block.shape[1], 0.0
    for row in range(len(starts) - 1):
        for a in range(k):
            for j in range(0, width, WIDTH):
                store(block, a, j, spread(block, 0))
            block[a, a] = prior
        for cell in range(starts[row], starts[row + 1]):
            sums = spread(block, 0)
            for j in range(0, width, WIDTH):
                share = load(left, row, j) * load(right, columns[cell], j)
                store(block, k, j, share)
                sums = sums + share
            norm = total(sums)
            weight, least = values[cell] / norm / norm, np.float32(2e-3) * norm / values[cell]
            for a in range(k):
                if block[k, a] > least:
                    factor = block[k, a] * weight
                    for j in range(a - a % WIDTH, width, WIDTH):
                        store(block, a, j, load(block, a, j) + factor * load(block, k, j))
        for a in range(k):
            pivot = max(block[a, a], prior)
            result += math.log(pivot)
            for b in range(a + 1, k):
                if abs(block[a, b]) > 1e-6:
                    factor = block[a, b] / pivot
                    for j in range(b - b % WIDTH, width, WIDTH):
                        store(block, b, j, load(block, b, j) - factor * load(block, a, j))
    return result
