"""DNML for LDA (Yamanishi et al. 2019), and the code lengths that are built on it."""

import math

import numpy as np
from numpy.random import default_rng
from scipy.special import entr

from dnml.arrays import Codes, Floats, Singles
from dnml.codes.multinomial import log_complexity, log_complexity_between
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.labels import LabelCounts, drawn_labels, likeliest_labels
from dnml.families.topics.model.posterior import Posterior
from dnml.numerics.stop import Stop

_TOKENS_DRAWN = 200_000
_MOST_DRAWS = 20


class Coder:
    """Code lengths of one corpus with `k` topics."""

    def __init__(self, counts: Counts, k: int) -> None:
        self._counts, self._k = counts, k
        lengths, documents = np.unique(counts.lengths, return_counts=True)
        self._label_complexity = float(documents @ [log_complexity(float(n), float(k)) for n in lengths])
        self._length_logs = _n_log_n(counts.lengths)

    def terms(self, tally: LabelCounts) -> dict[str, float]:
        """The parts of DNML."""
        sizes, words = tally.by_document.sum(axis=0, dtype=float), float(self._counts.vocabulary)
        return {
            "words given topics": _n_log_n(sizes) - _n_log_n(tally.by_word),
            "complexity of topics": sum(log_complexity(float(n), words) for n in sizes),
            "labels given documents": self._length_logs - _n_log_n(tally.by_document),
            "complexity of documents": self._label_complexity,
        }

    def lengths(self, posterior: Posterior, stop: Stop) -> tuple[dict[str, float], dict[str, float], int]:
        """Every code length by name, the terms of `dnml-soft`, and how many topics hold a token."""
        counts, k = self._counts, self._k
        likeliest = likeliest_labels(posterior)
        hard = self.terms(likeliest)
        draws = self._draws(posterior, stop)
        soft = {name: float(np.mean([draw[name] for draw in draws])) for name in draws[0]}
        # ln C(n, V) is concave in n, so equal topics have the largest sum, which bounds the normaliser of LSC.
        bound = k * log_complexity_between(counts.tokens / k, float(counts.vocabulary))
        lengths = {
            "dnml-soft": sum(soft.values()),
            "dnml-coarse": sum(soft.values()) + counts.tokens * coarse_toll(posterior.by_document()),
            "dnml": sum(hard.values()),
            "dnml-sampled": sum(draws[0].values()) - draws[0]["refund"],
            "lsc": sum(hard.values()) - hard["complexity of topics"] + bound,
        }
        soft["labels given documents"] += soft.pop("refund")
        return lengths, soft, int(np.count_nonzero(likeliest.by_document.any(axis=0)))

    def _draws(self, posterior: Posterior, stop: Stop) -> list[dict[str, float]]:
        """The stream is fixed, so that a fit has one score."""
        rng, draws = default_rng(self._k), []
        for _ in range(1 if self._k == 1 else draws_for(self._counts)):
            tally = drawn_labels(posterior, rng)
            draws.append(self.terms(tally) | {"refund": -tally.surprise if self._k > 1 else 0.0})
            if stop[0]:
                break
        return draws


def coarse_toll(by_document: Singles) -> float:
    """Nats per token, from the documents' expected topic counts. The constants were calibrated on labelled corpora.

    It rises with K, ever more slowly, and falls as the topics tell the documents apart.
    """
    shares = by_document.astype(float) + 1e-12
    shares /= shares.sum(axis=1, keepdims=True)
    information = float(entr(shares.mean(axis=0)).sum() - entr(shares).sum(axis=1).mean())
    return max(0.0, 1.5 - 1.6 * float(shares.shape[1] ** -0.25) - information / 4)


def draws_for(counts: Counts) -> int:
    return min(_MOST_DRAWS, math.ceil(_TOKENS_DRAWN / counts.tokens))


def _n_log_n(counts: Floats | Codes) -> float:
    large = counts[counts > 1].astype(float)
    return float(large @ np.log(large))
