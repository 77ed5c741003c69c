"""Collapsed variational inference (CVB0) that keeps only the expected counts."""

from dataclasses import dataclass

import numpy as np

from dnml.arrays import Singles
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.sweeps import BATCH, collapsed_sweep, extrapolate
from dnml.numerics.simd import WIDTH, padded, zeros
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import Size

ALPHA = 0.1
BETA = 0.05
"""The Dirichlet priors of documents and topics. They steer the learner, and are no part of DNML."""

_MOMENTUM = 0.8
_CHECK_EVERY = 4


@stored("topic fit")
@dataclass(frozen=True, eq=False)
class TopicFit:
    by_document: Singles
    """(documents, topics) expected token counts."""
    by_word: Singles
    """(words, topics) likewise."""
    loss: float = np.inf
    """Minus the log probability of each token given all the others."""
    converged: bool = False

    @property
    def size(self) -> Size:
        return Size(self.by_word.shape[1])

    @property
    def losses(self) -> tuple[float, ...]:
        return (self.loss,)

    @property
    def sizes(self) -> Singles:
        return self.by_word.sum(axis=0, dtype=float).astype(np.float32)

    def shares(self) -> Singles:
        smoothed = self.by_document + np.float32(ALPHA)
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    def topics(self) -> Singles:
        """(words, topics) probabilities."""
        return (self.by_word + np.float32(BETA)) / (self.sizes + np.float32(BETA * len(self.by_word)))


def learn(counts: Counts, fit: TopicFit, sweeps: int, tolerance: float, stop: Stop) -> TopicFit:
    """Up to `sweeps` sweeps with momentum, until one gains less than `tolerance` nats per token."""
    k = fit.size.k
    last = [padded(fit.by_document), padded(fit.by_word)]
    ahead, new = [padded(part) for part in last], [zeros(*part.shape) for part in last]
    sizes = padded(fit.sizes[None])
    scales, norms = np.zeros_like(sizes), np.empty_like(counts.values)
    scratch = zeros(BATCH, k), zeros(BATCH, 2 * WIDTH)
    constant = float(counts.lengths @ np.log(np.maximum(counts.lengths - 1, 0) + k * ALPHA))
    loss, converged = np.inf, False
    for sweep in range(1, sweeps + 1):
        scales[:, :k] = 1 / (sizes[:, :k] + BETA * counts.vocabulary)
        collapsed_sweep(
            *counts.cells, ahead[0], ahead[1], scales, ALPHA, BETA, new[0], new[1], scratch[0], scratch[1], norms
        )
        for side in range(2):
            extrapolate(new[side], last[side], min(_MOMENTUM, (sweep - 1) / (sweep + 1)), ahead[side], sizes)
        new, last = last, new
        if sweep % _CHECK_EVERY == 0 or sweep == sweeps:
            before, loss = loss, constant - weighted_logs(counts, norms)
            converged = abs(before - loss) < _CHECK_EVERY * tolerance * counts.tokens
        if converged or stop[0]:
            break
    return TopicFit(last[0][:, :k].copy(), last[1][:, :k].copy(), loss, converged)


def weighted_logs(counts: Counts, numbers: Singles) -> float:
    """The sum over cells of count x ln number."""
    return float((counts.values * np.log(numbers)).sum(dtype=float))
