"""A topic for every token, tallied by document and by word."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Ints, Singles
from dnml.families.topics.model.posterior import Posterior
from dnml.numerics.kernel import kernel


class LabelCounts(NamedTuple):
    by_document: Codes
    by_word: Codes
    surprise: float = 0.0
    """Minus the log probability of drawing these labels."""


def likeliest_labels(posterior: Posterior) -> LabelCounts:
    tally = _empty(posterior)
    _tally_likeliest(*posterior.counts.cells, posterior.left, posterior.right, tally.by_document, tally.by_word)
    return tally


def drawn_labels(posterior: Posterior, rng: Generator) -> LabelCounts:
    by_document, by_word, _ = _empty(posterior)
    factors = posterior.left, posterior.right, posterior.norms
    return LabelCounts(by_document, by_word, _tally_drawn(*posterior.counts.cells, *factors, rng, by_document, by_word))


def _empty(posterior: Posterior) -> LabelCounts:
    counts, k = posterior.counts, posterior.k
    return LabelCounts(np.zeros((counts.documents, k), np.int32), np.zeros((counts.vocabulary, k), np.int32))


@kernel
def _tally_likeliest(
    starts: Ints, words: Codes, values: Singles, left: Singles, right: Singles, by_document: Codes, by_word: Codes
) -> None:
    for d in range(len(starts) - 1):
        for cell in range(starts[d], starts[d + 1]):
            w, label, most = words[cell], 0, np.float32(0)
            for k in range(by_word.shape[1]):
                weight = left[d, k] * right[w, k]
                if weight > most:
                    label, most = k, weight
            by_document[d, label] += int(values[cell])
            by_word[w, label] += int(values[cell])


@kernel
def _tally_drawn(
    starts: Ints, words: Codes, values: Singles, left: Singles, right: Singles, norms: Singles, rng: Generator,
    by_document: Codes, by_word: Codes,
) -> float:  # fmt: skip
    # One logarithm serves a long run of tokens.
    surprise, chance = 0.0, 1.0
    for d in range(len(starts) - 1):
        for cell in range(starts[d], starts[d + 1]):
            w = words[cell]
            for _ in range(int(values[cell])):
                # The margin keeps rounding from reaching a last topic that has no weight.
                point, label, below = np.float32(rng.random() * 0.999999 * norms[cell]), 0, np.float32(0)
                for k in range(by_word.shape[1] - 1):
                    below += left[d, k] * right[w, k]
                    label += below <= point
                by_document[d, label] += 1
                by_word[w, label] += 1
                chance *= max(left[d, label] * right[w, label] / norms[cell], 1e-30)
                if chance < 1e-200:
                    surprise, chance = surprise - math.log(chance), 1.0
    return surprise - math.log(chance)
