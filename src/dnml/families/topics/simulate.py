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
    """Word counts drawn from latent Dirichlet allocation (LDA).

    Parameters
    ----------
    n_documents : int, default 300
        The number of documents.
    n_words : int, default 400
        The size of the vocabulary.
    n_topics : int, default 4
        The number of topics.
    length : int, default 80
        The number of words in each document.
    alpha : float, default 0.1
        The Dirichlet parameter of the shares. A larger one makes them overlap more.
    beta : float, default 0.1
        The Dirichlet parameter of the topics. A larger one makes them overlap more.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    counts : sparse array of shape (n_documents, n_words)
        How often each document holds each word.
    shares : ndarray of shape (n_documents, n_topics)
        Each document's shares of the topics.
    topics : ndarray of shape (n_topics, n_words)
        Each topic's probabilities of the words.

    Examples
    --------
    >>> from dnml.datasets import make_topics
    >>> counts, shares, topics = make_topics(20, 50, 3, length=10)
    >>> counts.shape, int(counts.sum()), shares.shape, topics.shape
    ((20, 50), 200, (20, 3), (3, 50))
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
    """The corpus of `make_topics` spelled out in 400 made-up words.

    Parameters
    ----------
    n_documents : int, default 300
        The number of documents.
    n_topics : int, default 4
        The number of topics.
    length : int, default 80
        The number of words in each document.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    texts : list of str
        The documents, with spaces between the words.
    shares : ndarray of shape (n_documents, n_topics)
        Each document's shares of the topics.

    Examples
    --------
    >>> from dnml.datasets import make_texts
    >>> texts, shares = make_texts(10, 2, length=5)
    >>> len(texts), len(texts[0].split()), shares.shape
    (10, 5, (10, 2))
    """
    syllables = [consonant + vowel for consonant in "bkmtz" for vowel in "aiou"]
    vocabulary = np.array([f"{first}{second}x" for first in syllables for second in syllables])
    counts, shares, _ = make_topics(n_documents, len(vocabulary), n_topics, length=length, random_state=random_state)
    return [" ".join(np.repeat(vocabulary, counts[[d]].toarray()[0])) for d in range(n_documents)], shares
