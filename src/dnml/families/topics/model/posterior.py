"""Tokens shared among topics in proportion to a document's factor times a word's factor."""

import numpy as np

from dnml.arrays import Floats, Singles
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.sweeps import add_product, add_transposed_product, fill_products, fold_in
from dnml.families.topics.model.variational import ALPHA, TopicFit, weighted_logs
from dnml.numerics.simd import padded, zeros

_DOCUMENTS_PER_CALL = 2_000


class Posterior:
    """q(topic k | document d, word w) = left[d, k] * right[w, k] / norm. Nothing is cells x topics."""

    def __init__(self, counts: Counts, left: Singles, right: Singles) -> None:
        self.counts, self.k = counts, left.shape[1]
        self.left, self.right = padded(left), padded(right)
        self.norms = np.empty_like(counts.values)
        fill_products(counts.starts, counts.words, self.left, self.right, self.norms)
        self._ratios = counts.values / self.norms

    @property
    def log_likelihood(self) -> float:
        """If the factors are topic shares and word probabilities."""
        return weighted_logs(self.counts, self.norms)

    def by_document(self, weights: Singles | None = None) -> Singles:
        """Expected counts, with each token weighted by its entry of (words, topics) `weights`."""
        right = self.right if weights is None else self.right * padded(weights)
        sums = zeros(*self.left.shape)
        add_product(self.counts.starts, self.counts.words, self._ratios, right, sums)
        return (sums * self.left)[:, : self.k]

    def by_word(self, weights: Singles | None = None) -> Singles:
        """Expected counts, with each token weighted by its entry of (documents, topics) `weights`."""
        left = self.left if weights is None else self.left * padded(weights)
        sums = zeros(*self.right.shape)
        add_transposed_product(self.counts.starts, self.counts.words, self._ratios, left, sums)
        return (sums * self.right)[:, : self.k]

    def expected(self) -> TopicFit:
        return TopicFit(self.by_document(), self.by_word())


def posterior_of(counts: Counts, fit: TopicFit) -> Posterior:
    return Posterior(counts, fit.shares(), fit.topics())


def shares_under(counts: Counts, topics: Singles) -> Floats:
    """Each document's shares of fixed (words, topics) `topics`. They depend on that document alone."""
    k = topics.shape[1]
    by_document = padded(np.broadcast_to(counts.lengths[:, None] / k, (counts.documents, k)))
    weights = padded(topics)
    # Short calls let Ctrl-C through.
    for first in range(0, counts.documents, _DOCUMENTS_PER_CALL):
        starts = counts.starts[first : first + _DOCUMENTS_PER_CALL + 1]
        fold_in(starts, counts.words, counts.values, weights, ALPHA, by_document[first:], zeros(2, k))
    smoothed = by_document[:, :k].astype(float) + ALPHA
    return smoothed / smoothed.sum(axis=1, keepdims=True)
