"""Corpora with planted topics."""

from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
from scipy import sparse

from dnml.arrays import Floats


def make_topics(
    n_documents: int = 300,
    n_words: int = 400,
    n_topics: int = 4,
    *,
    length: int = 80,
    alpha: float = 0.1,
    beta: float = 0.1,
    random_state: int | Generator | None = 0,
) -> tuple[Any, Floats, Floats]:
    """Sparse (documents, words) counts drawn from LDA, the (documents, topics) shares, and the (topics, words) topics.

    `alpha` and `beta` are the Dirichlet parameters of the shares and the topics; larger ones make them overlap more.
    """
    rng = default_rng(random_state)
    topics = rng.dirichlet(np.full(n_words, beta), n_topics)
    shares = rng.dirichlet(np.full(n_topics, alpha), n_documents)
    taken = rng.multinomial(length, shares).T
    rows = np.concatenate([np.repeat(np.arange(n_documents), own) for own in taken])
    words = np.concatenate([rng.choice(n_words, own.sum(), p=topic) for own, topic in zip(taken, topics, strict=True)])
    return sparse.csr_array((np.ones(len(rows), np.int64), (rows, words)), (n_documents, n_words)), shares, topics


def make_texts(
    n_documents: int = 300, n_topics: int = 4, *, length: int = 80, random_state: int | Generator | None = 0
) -> tuple[list[str], Floats]:
    """The corpus of `make_topics` spelled out in made-up words, and the (documents, topics) shares."""
    syllables = [consonant + vowel for consonant in "bkmtz" for vowel in "aiou"]
    vocabulary = np.array([f"{first}{second}x" for first in syllables for second in syllables])
    counts, shares, _ = make_topics(n_documents, len(vocabulary), n_topics, length=length, random_state=random_state)
    return [" ".join(np.repeat(vocabulary, counts[[d]].toarray()[0])) for d in range(n_documents)], shares
