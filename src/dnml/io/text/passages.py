"""Long documents as passages of about equal length."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from dnml.errors import InputError
from dnml.io.text.corpus import Corpus
from dnml.io.text.words import without_markup

_LEAST_WORDS = 10


def passages_of(corpus: Corpus, most_words: int | None) -> tuple[Corpus, Any]:
    """The passages, and a (documents, passages) array of the part that each is of its document, if any was cut."""
    if most_words is None:
        return corpus, None
    if not isinstance(most_words, Integral) or most_words < _LEAST_WORDS:
        raise InputError(f"A passage (--split) must have {_LEAST_WORDS} words or more; got {most_words!r}.")
    if corpus.texts is None:
        raise InputError(f"{corpus.name} holds counts, which have no order and cannot be split. Give the texts.")
    texts, names, pieces = [], [], []
    for row, text in enumerate(without_markup(corpus.texts)):
        words, name = text.split(), corpus.ids[row] if corpus.ids else str(row + 1)
        count = max(1, -(-len(words) // int(most_words)))
        texts += [" ".join(words[len(words) * p // count : len(words) * (p + 1) // count]) for p in range(count)]
        names += [f"{name}, passage {p + 1}" for p in range(count)] if count > 1 else [name]
        pieces.append(count)
    owners = np.repeat(np.arange(len(pieces)), pieces)
    parts = sparse.csr_array((1 / np.array(pieces)[owners], (owners, np.arange(len(owners)))))
    return replace(corpus, texts=pl.Series(texts, dtype=pl.String), ids=names), parts
