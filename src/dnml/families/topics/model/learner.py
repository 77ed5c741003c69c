"""Latent Dirichlet allocation, as the search sees it."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.codes.criteria import classical_scores
from dnml.families.topics.model import evidence
from dnml.families.topics.model.data import Counts, prepare
from dnml.families.topics.model.diagnostics import coherence, dispersion
from dnml.families.topics.model.lengths import Coder
from dnml.families.topics.model.moves import merges, random_start, splits
from dnml.families.topics.model.posterior import Posterior, posterior_of, shares_under
from dnml.families.topics.model.variational import TopicFit, learn
from dnml.numerics.stop import Stop, never_stop
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner
from dnml.search.resampling import four_fifths

FINE, COARSE = "dnml-soft", "dnml-coarse"
BURSTY = 1.1
"""Above this dispersion, words repeat within documents more than LDA allows."""

_SWEEPS = (12, 300)
_TOLERANCE = 1e-4
_EVERY_SIZE_UP_TO = 8


class Topics(IterativeLearner[TopicFit]):
    criteria = nats(FINE, COARSE, "dnml", "dnml-sampled", "lsc") | deviances("aic", "bic") | nats("laplace", "elbo")
    watched = (FINE, "dnml")
    survivors = (1,)

    def __init__(self, counts: Counts, only: int | None = None) -> None:
        """With `only`, that size is fitted once, from one random start."""
        self.counts, self._only = counts, only
        self.largest = min(counts.documents, counts.vocabulary)
        self.tie = max(0.01, 2e-4 * counts.tokens)
        if only and only <= self.largest:
            self.smallest = self.largest = only

    def starts(self, size: Size) -> int:
        """Beyond a few topics, a random start seldom beats one grown from the size below."""
        return 2 if size.k <= 6 else 0

    def next_size(self, k: int) -> int:
        return k + 1 if k < _EVERY_SIZE_UP_TO else math.ceil(1.25 * k)

    def start(self, size: Size, number: int, rng: Generator) -> TopicFit:
        return random_start(self.counts, size.k, rng)

    def adapt(self, fit: TopicFit, size: Size, rng: Generator) -> list[TopicFit]:
        if size.k < fit.size.k:
            return merges(fit, size.k, 1)
        return splits(self.counts, fit, size.k, 2 if size.k <= _EVERY_SIZE_UP_TO else 1, rng)

    def improve(self, fit: TopicFit, round_: int, stop: Stop) -> TopicFit:
        return learn(self.counts, fit, _SWEEPS[round_], _TOLERANCE, stop)

    def assess(self, fit: TopicFit, stop: Stop) -> FitScores:
        counts, k = self.counts, fit.size.k
        posterior = posterior_of(counts, fit)
        scores, terms, occupied = Coder(counts, k).lengths(posterior, stop)
        expected, parameters = posterior.expected(), evidence.parameters(counts, k)
        log_likelihood = evidence.log_likelihood(counts, expected)
        scores |= classical_scores(log_likelihood, parameters, counts.tokens)
        scores["laplace"] = evidence.laplace(counts, expected)
        scores["elbo"] = evidence.negative_elbo(counts, expected)
        details = {"coherence": float(coherence(counts, fit.by_word).mean()), "dispersion": dispersion(posterior)}
        return FitScores(scores, log_likelihood, parameters, occupied, terms, details)

    def subdivide(self, fit: TopicFit, k: int, rng: Generator) -> TopicFit:
        """`k` topics grown from those of `fit` by splits alone, so that they tend to nest inside them."""
        while fit.size.k < k:
            (start,) = splits(self.counts, fit, min(k, math.ceil(1.5 * fit.size.k)), 1, rng)
            fit = self.improve(start, int(start.size.k == k), never_stop())
        return fit

    def folds(self, count: int, rng: Generator) -> Iterator[tuple["Topics", Callable[[TopicFit], float]]]:
        """Tokens are held out, not documents, so every document keeps topic shares to predict with."""
        counts = self.counts
        left = counts.values.astype(np.int64)
        for fold in range(count):
            held = rng.binomial(left, 1 / (count - fold))
            left -= held
            cells = held.astype(np.float32)
            training, held_out = (prepare(counts.matrix(part)) for part in (counts.values - cells, cells))
            yield Topics(training, self._only), partial(_held_out_loss, held_out)

    def subsample(self, rng: Generator) -> "Topics":
        """Four fifths of the documents."""
        return self.of_rows(four_fifths(self.counts.documents, rng))

    def of_rows(self, rows: Ints) -> "Topics":
        return Topics(prepare(self.counts.matrix()[rows]), self._only)

    def overlap(self, fit: TopicFit, other: IterativeLearner[TopicFit], other_fit: TopicFit) -> Floats:
        """Documents of this corpus, by their main topic under each fit. The rows come largest topic first."""
        ours = shares_under(self.counts, fit.topics()[:, np.argsort(-fit.sizes, kind="stable")])
        theirs = shares_under(self.counts, other_fit.topics())
        table = np.zeros((fit.size.k, other_fit.size.k))
        np.add.at(table, (ours.argmax(axis=1), theirs.argmax(axis=1)), 1)
        return table


def _held_out_loss(held_out: Counts, fit: TopicFit) -> float:
    return -Posterior(held_out, fit.shares(), fit.topics()).log_likelihood
