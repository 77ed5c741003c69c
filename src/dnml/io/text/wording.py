"""How a fit turned texts into words, kept so that new texts are read in the same way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dnml.arrays import Flags
from dnml.io.text.corpus import Corpus
from dnml.io.text.languages import stems_of, stop_words_of
from dnml.io.text.words import LETTER, NUMBER, cleaned, count_words, regrouped
from dnml.records import stored


@stored("wording")
@dataclass(frozen=True)
class Wording:
    """The defaults read as release 0.2.0 did."""

    cleans: bool = False
    removed: Sequence[str] | None = None
    """Stop words, and words that were too common."""
    phrases: Sequence[str] = ()
    stemmer: str = ""
    """Its language."""

    def count(self, corpus: Corpus, vocabulary: Sequence[str]) -> tuple[Any, int]:
        """Counts of these words, and the number of tokens that are neither among them nor removed on purpose."""
        counts, words = corpus.counts, list(corpus.words or ())
        if corpus.texts is not None:
            texts = cleaned(corpus.texts) if self.cleans else corpus.texts
            counts, words = count_words(texts, corpus.name, self.phrases)
        removed = stop_words_of("english") if self.removed is None else set(self.removed)
        is_removed = np.array([word.lower() in removed for word in words], bool)
        known = {key: place for place, key in enumerate(self._keys(vocabulary))}
        places = np.array([known.get(key, -1) for key in self._keys(words)], np.int64)
        if self.stemmer:
            places[is_removed] = -1
        is_unknown = (places < 0) & ~is_removed & ~matches(words, f"{NUMBER}|{LETTER}")
        return regrouped(counts, places, len(vocabulary)), int(counts.sum(axis=0)[is_unknown].sum())

    def _keys(self, words: Sequence[str]) -> Sequence[str]:
        return stems_of(words, self.stemmer) if self.stemmer else words


def matches(words: Sequence[str], pattern: str) -> Flags:
    whole = re.compile(pattern).fullmatch
    return np.array([bool(whole(word)) for word in words], bool)
