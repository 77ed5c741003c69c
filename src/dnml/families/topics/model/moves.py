"""Starts: from nothing, by splitting topics, and by merging them."""

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints, Singles
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.posterior import Posterior, posterior_of
from dnml.families.topics.model.variational import TopicFit

_SPLIT_STEPS = 8


def random_start(counts: Counts, k: int, rng: Generator) -> TopicFit:
    """Only documents get random numbers, so the order of the vocabulary does not matter."""
    shares = rng.exponential(size=(counts.documents, k)).astype(np.float32) ** 2 + np.float32(1e-6)
    return Posterior(counts, shares, np.ones((counts.vocabulary, k), np.float32)).expected()


def splits(counts: Counts, fit: TopicFit, k: int, most: int, rng: Generator) -> list[TopicFit]:
    """Up to `most` starts with `k` topics, which split the topics that promise most."""
    extra = min(k - fit.size.k, fit.size.k)
    posterior = posterior_of(counts, fit)
    whole = posterior.expected()
    sides = _sides(posterior, whole, rng)
    first = TopicFit(whole.by_document * sides, posterior.by_word(sides))
    second = TopicFit(whole.by_document - first.by_document, np.maximum(whole.by_word - first.by_word, 0))
    order = np.argsort(_spread(first.by_word) + _spread(second.by_word) - _spread(whole.by_word), kind="stable")
    starts = []
    for last in range(extra - 1, min(extra - 1 + most, len(order))):
        chosen = np.append(order[: extra - 1], order[last])
        start = TopicFit(
            _replaced(whole.by_document, chosen, first.by_document, second.by_document),
            _replaced(whole.by_word, chosen, first.by_word, second.by_word),
        )
        starts += [start] if start.size.k == k else splits(counts, start, k, 1, rng)
    return starts


def merges(fit: TopicFit, k: int, most: int) -> list[TopicFit]:
    """Up to `most` starts with `k` topics, which merge the topics that are most alike."""
    while fit.size.k > k + 1:
        fit = _merged(fit, _closest_pairs(fit)[0])
    return [_merged(fit, pair) for pair in _closest_pairs(fit)[:most]]


def _sides(posterior: Posterior, whole: TopicFit, rng: Generator) -> Singles:
    """For every topic at once, how far each document leans to one half of it.

    This is the power iteration of correspondence analysis on the topic's own tokens. Saturating the documents'
    scores keeps a few odd documents from making a half of their own.
    """
    weights = whole.by_document / (whole.by_document.sum(axis=0) + np.float32(1e-9))
    per_word, per_document = 1 / (whole.by_word + 2), 1 / (whole.by_document + 5)
    scores = rng.standard_normal(weights.shape, np.float32)
    for step in range(_SPLIT_STEPS + 1):
        scores -= np.einsum("dk,dk->k", weights, scores)
        scores = np.tanh(scores / np.sqrt(np.einsum("dk,dk,dk->k", weights, scores, scores) + np.float32(1e-30)))
        if step < _SPLIT_STEPS:
            scores -= np.einsum("dk,dk->k", weights, scores)
            leanings = (posterior.by_word(scores) * per_word).astype(np.float32, copy=False)
            scores = posterior.by_document(leanings) * per_document
    return (1 + np.tanh(3 * scores)) / 2


def _spread(by_word: Singles) -> Floats:
    """Each topic's size times the entropy of its words."""
    sizes = by_word.sum(axis=0, dtype=float)
    return sizes * np.log(sizes + 1e-30) - (by_word * np.log(by_word + np.float32(1e-30))).sum(axis=0, dtype=float)


def _replaced(whole: Singles, chosen: Ints, first: Singles, second: Singles) -> Singles:
    columns = np.hstack([whole, second[:, chosen]])
    columns[:, chosen] = first[:, chosen]
    return columns


def _closest_pairs(fit: TopicFit) -> Ints:
    """By Ward's cost on the Hellinger distance."""
    roots, sizes = np.sqrt(fit.topics()), fit.sizes + 1e-9
    costs = (1 - roots.T @ roots) / np.add.outer(1 / sizes, 1 / sizes)
    pairs = np.triu_indices(len(sizes), 1)
    return np.transpose(pairs)[np.argsort(costs[pairs], kind="stable")]


def _merged(fit: TopicFit, pair: Ints) -> TopicFit:
    parts = [np.delete(part, pair[1], axis=1) for part in (fit.by_document, fit.by_word)]
    parts[0][:, pair[0]] += fit.by_document[:, pair[1]]
    parts[1][:, pair[0]] += fit.by_word[:, pair[1]]
    return TopicFit(parts[0], parts[1])
