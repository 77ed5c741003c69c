"""Topics as sparse departures from one background, with one topic per document.

A word counts once in a document, so a burst is no evidence. Topic k uses word w at its background rate times a factor,
which is gamma with mean 1. The gamma's shape is the word's own: a large one ties the word to the background, and a
small one lets it belong to a few topics. The factors and shapes are summed out, and the prior of the shapes is learned.
"""

import math
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from dnml.arrays import Codes, Floats, Ints, Singles
from dnml.families.topics.model.data import Counts, prepare
from dnml.families.topics.model.mixture import AXES, TopicMixture, TopicMixtureFit, label_length, one_hot
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop

SHAPES = np.array([0.02, 0.06, 0.2, 0.6, 2.0, 8.0, 40.0, 1000.0])

_FIRMEST = 50.0
"""The largest shape that the learner uses: a word that could not move would never show that it should."""
_SHORT = 30
_LEAST_SPREAD, _LEAST_SHARE = 5, 0.002
"""Of the documents, for a word that is not rare."""
_LONGEST_CORRECTED = 32
_SETTLED = 4e-3
_SWEEPS = 5
"""Between two updates of the shapes."""
_ROUNDS = 3
_PRIOR_STEPS = 10
_POWER_STEPS = 4
_FACTORS_PER_LOG = 24


class WordMixture(TopicMixture):
    averaged = 0.75

    def __init__(self, counts: Counts) -> None:
        self.counts = Counts(counts.starts, counts.words, np.ones_like(counts.values), counts.vocabulary)
        self._tokens = counts
        self._presence, self._lengths = self.counts.matrix(), np.diff(counts.starts)
        spread = self.counts.frequencies
        # A word that a sample lacks must stay possible.
        self.background = (spread + 1e-3) / (spread + 1e-3).sum()
        self._rates, self._rate_of = np.unique(self.background, return_inverse=True)
        whole = np.arange(spread.max() + 2)[:, None]
        self._rising = gammaln(SHAPES + whole) - gammaln(SHAPES) - whole * np.log(SHAPES)
        rarity = np.log((counts.documents + 1) / np.maximum(spread, 1))
        super().__init__(self._scaled(1 / np.sqrt(self._presence @ rarity**2 + 1e-30), rarity))
        self.largest = min(counts.documents, counts.vocabulary)
        self.is_short = bool(np.median(counts.lengths) < _SHORT)
        self._is_rare = spread < max(min(_LEAST_SPREAD, counts.documents / 30), _LEAST_SHARE * counts.documents)

    @cached_property
    def coordinates(self) -> Singles:
        """Correspondence analysis with rare words damped, by subspace iteration."""
        spread = self.counts.frequencies
        scaled = self._scaled(np.maximum(self._lengths, 1) ** -0.5, (spread + spread.mean()) ** -0.5)
        shape = self.documents, min(AXES, self.largest)
        basis = np.random.default_rng(0).standard_normal(shape, np.float32)
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(scaled @ (scaled.T @ (scaled @ (scaled.T @ basis))))[0]
        words = scaled.T @ basis
        variances, axes = np.linalg.eigh(words.T @ words)
        return (basis @ axes * np.sqrt(variances.clip(0)))[:, ::-1]

    def of_rows(self, rows: Ints) -> "WordMixture":
        return WordMixture(prepare(self._tokens.matrix()[rows]))

    def learn(self, members: Singles, is_brief: bool, stop: Stop) -> TopicMixtureFit:
        members, scores = np.array(members, np.float32, order="C"), np.empty(members.shape)
        settled = _SETTLED * self.documents
        for _ in range(1 if is_brief else _ROUNDS):
            tally = self._tally(members)
            shapes = self._shapes(tally)[0]
            moves = (self._sweep(members, tally, shapes, scores, True) for _ in range(_SWEEPS))
            if next((sweep for sweep, moved in enumerate(moves) if moved < settled or stop[0]), None) == 0:
                break
        return TopicMixtureFit(members, sum(self.terms(members).values()), not is_brief)

    def terms(self, members: Singles) -> dict[str, float]:
        tally = self._tally(members)
        shapes, evidence = self._shapes(tally)
        # The words of a document all differ, so no length is spent on the chance that they repeat.
        lengths = np.minimum(self._lengths, _LONGEST_CORRECTED)
        distinct = np.zeros((lengths.max() + 1, members.shape[1]))
        fill_chances_of_no_repeat(self._topics(tally, shapes), distinct)
        refund = float((members * np.log(distinct + 1e-300)[lengths]).sum())
        plain = -float(self.counts.frequencies @ np.log(self.background))
        return {"words given topics": plain - evidence + refund, "labels": label_length(members)}

    def plain_length(self) -> float:
        """Long documents hold more of the rare words, and a division by length is no division by topic."""
        ranks = np.argsort(np.argsort(self._lengths, kind="stable"))
        return min(sum(self.terms(one_hot(ranks * k // len(ranks), k)).values()) for k in (1, 2, 3, 5, 8))

    def closeness(self, members: Singles) -> Floats:
        """The nats that each topic saves over the background.

        Rare words are held to the background here. They tie a few documents to one story, and not to a theme.
        """
        members, scores = np.ascontiguousarray(members, np.float32), np.empty(members.shape)
        tally = self._tally(members)
        self._sweep(members, tally, np.where(self._is_rare, 1e6, self._shapes(tally)[0]), scores, False)
        return scores

    def topics(self, members: Singles, shape: float | None = None) -> Singles:
        """(words, topics) probabilities, under the learned shapes or under one for all words."""
        tally = self._tally(members)
        return self._topics(tally, np.full(len(tally), shape) if shape else self._shapes(tally)[0]).astype(np.float32)

    def _scaled(self, by_document: Floats, by_word: Floats) -> sparse.csr_array:
        return self.counts.matrix(
            (np.repeat(by_document, self._lengths) * by_word[self.counts.words]).astype(np.float32)
        )

    def _tally(self, members: Singles) -> Singles:
        return np.ascontiguousarray(self._presence.T @ members, np.float32)

    def _topics(self, tally: Singles, shapes: Floats) -> Floats:
        expected = np.outer(self.background, tally.sum(axis=0, dtype=float))
        rates = self.background[:, None] * (tally + shapes[:, None]) / (expected + shapes[:, None])
        return rates / rates.sum(axis=0)

    def _shapes(self, tally: Singles) -> tuple[Floats, float]:
        """Each word's likely shape, and the nats that the departures save over the background."""
        sizes = tally.sum(axis=0, dtype=float)
        growth = np.log1p(np.multiply.outer(np.outer(self._rates, sizes), 1 / SHAPES))
        evidence = (np.outer(self._rates, sizes.sum()) - growth.sum(axis=1) * SHAPES)[self._rate_of]
        _add_evidence(tally, self._rate_of, self._rising, growth, evidence)
        most = evidence.max(axis=1)
        chances, prior = np.exp(evidence - most[:, None]), np.full(len(SHAPES), 1 / len(SHAPES))
        for _ in range(_PRIOR_STEPS):
            prior = (prior * (1 / (chances @ prior) @ chances) + 0.5) / (len(chances) + len(SHAPES) / 2)
        totals = chances @ prior
        shapes = np.exp(chances @ (prior * np.log(np.minimum(SHAPES, _FIRMEST))) / totals)
        return shapes, float((most + np.log(totals)).sum())

    def _sweep(self, members: Singles, tally: Singles, shapes: Floats, scores: Floats, moves: bool) -> float:
        scratch = np.zeros((4, members.shape[1]))
        cells = self.counts.starts, self.counts.words
        return _sweep_documents(*cells, self.background, shapes, members, tally, scores, scratch, moves)


@kernel
def _add_evidence(tally: Singles, rate_of: Ints, rising: Floats, growth: Floats, evidence: Floats) -> None:
    """The negative binomial's terms in the count. Between whole counts a straight line still bounds their mean."""
    for w in range(len(tally)):
        rate = rate_of[w]
        for k in range(tally.shape[1]):
            count = tally[w, k]
            if count > 1e-4:
                below = min(int(count), len(rising) - 2)
                for g in range(len(SHAPES)):
                    rise = rising[below, g] + (count - below) * (rising[below + 1, g] - rising[below, g])
                    evidence[w, g] += rise - count * growth[rate, k, g]


@kernel
def fill_chances_of_no_repeat(topics: Floats, chances: Floats) -> None:
    """chances[n, k], zeros at first, becomes the probability that n draws from topic k all differ."""
    for k in range(topics.shape[1]):
        chances[0, k] = 1
    for w in range(len(topics)):
        topic = topics[w]
        for n in range(min(len(chances) - 1, w + 1), 0, -1):
            more, fewer = chances[n], chances[n - 1]
            for k in range(len(topic)):
                more[k] += n * topic[k] * fewer[k]


@kernel
def _sweep_documents(
    starts: Ints, words: Codes, background: Floats, shapes: Floats, members: Singles, tally: Singles, scores: Floats,
    scratch: Floats, moves: bool,
) -> float:  # fmt: skip
    """Score each document under the topics of all the others and, if it `moves`, update its membership at once."""
    topics, moved = members.shape[1], 0.0
    sizes, documents, norms, odds = scratch[0], scratch[1], scratch[2], scratch[3]
    for d in range(len(members)):
        for k in range(topics):
            sizes[k] += (starts[d + 1] - starts[d]) * members[d, k]
            documents[k] += members[d, k]
    for w in range(len(tally)):
        rate, shape, used = background[w], shapes[w], tally[w]
        for k in range(topics):
            norms[k] += rate * (used[k] + shape) / (sizes[k] * rate + shape)
    for k in range(topics):
        norms[k] = math.log(norms[k])
    for d in range(len(members)):
        length, own, score = starts[d + 1] - starts[d], members[d], scores[d]
        for k in range(topics):
            sizes[k] = max(sizes[k] - length * own[k], 0.0)
            documents[k] = max(documents[k] - own[k], 0.0)
            score[k] = -length * norms[k]
        for first in range(starts[d], starts[d + 1], _FACTORS_PER_LOG):
            for k in range(topics):
                odds[k] = 1.0
            for cell in range(first, min(first + _FACTORS_PER_LOG, starts[d + 1])):
                w = words[cell]
                rate, shape, used = background[w], shapes[w], tally[w]
                for k in range(topics):
                    odds[k] *= (max(used[k] - own[k], np.float32(0)) + shape) / (sizes[k] * rate + shape)
            for k in range(topics):
                score[k] += math.log(odds[k])
        if moves:
            most, total = -1e300, 0.0
            for k in range(topics):
                most = max(most, score[k])
            for k in range(topics):
                odds[k] = (documents[k] + 0.5) * math.exp(score[k] - most) if score[k] > most - 16 else 0.0
                total += odds[k]
            for k in range(topics):
                change = np.float32(odds[k] / total) - own[k]
                if abs(change) > 1e-6:
                    own[k] = odds[k] / total
                    moved += abs(change)
                    for cell in range(starts[d], starts[d + 1]):
                        tally[words[cell], k] += change
        for k in range(topics):
            sizes[k] += length * own[k]
            documents[k] += own[k]
    return moved
