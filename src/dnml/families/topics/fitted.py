"""Fitted topics, and what they say about documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from dnml.arrays import Floats, Ints, Singles
from dnml.errors import InputError, counted, listing
from dnml.families.topics.model.data import prepare
from dnml.families.topics.model.posterior import shares_under
from dnml.io.reading import Reading
from dnml.io.text.corpus import Corpus, read_corpus
from dnml.io.text.words import count_words
from dnml.records import stored
from dnml.report.assignment import Assignment


@stored("topics")
@dataclass(frozen=True, eq=False)
class FittedTopics:
    topics: Singles
    """(words, topics) probabilities."""
    shares: Floats
    """Of all tokens, largest first."""
    words: Sequence[str]
    places: Ints | None = None
    """If it was fitted to a matrix: the column of each word, among `width` columns."""
    width: int = 0
    text_column: str | None = None
    all_words: Sequence[str] = ()
    """The names of all the matrix's columns, if it had any."""

    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        corpus = read_corpus(file, reading, id_name=id_name, usual=self.text_column)
        counts, notes = self.encode(corpus)
        if corpus.text_column not in (None, self.text_column):
            notes.append(f"The text was taken from column {corpus.text_column}.")
        return self.assignment(corpus, counts, self.transform(counts), notes).noting(corpus.remarks)

    def encode(self, corpus: Corpus) -> tuple[Any, list[str]]:
        """Counts of the model's words, and a note on the tokens that are left out."""
        counts, words = (
            (corpus.counts, corpus.words) if corpus.texts is None else count_words(corpus.texts, corpus.name)
        )
        if words is not None:
            known = {word: place for place, word in enumerate(self.words)}
            pairs = np.array([(w, known[word]) for w, word in enumerate(words) if word in known], int).reshape(-1, 2)
            own = counts @ sparse.csr_array((np.ones(len(pairs), np.int32), pairs.T), (len(words), len(self.words)))
        elif counts.shape[1] == (self.width or len(self.words)):
            own = counts if self.places is None else counts[:, self.places]
        else:
            raise InputError(
                f"{corpus.name} has {counted(counts.shape[1], 'column')}, and the model expects "
                f"{self.width or len(self.words):,}. Count the same words in the same order, or give the texts."
            )
        unknown, tokens = int(counts.sum() - own.sum()), int(counts.sum())
        return own, [f"{unknown:,} of {tokens:,} tokens are outside the model's vocabulary."] if unknown else []

    def transform(self, counts: Any) -> Floats:
        """(documents, topics) shares. A document without any known word gets the corpus's."""
        prepared = prepare(counts)
        shares = shares_under(prepared, self.topics)
        shares[prepared.lengths == 0] = self.shares
        return shares

    def assignment(self, corpus: Corpus, counts: Any, shares: Floats, notes: Sequence[str] = ()) -> Assignment:
        is_empty = np.diff(counts.indptr) == 0
        if is_empty.any():
            which = listing(corpus.ids[row] if corpus.ids else row + 1 for row in np.flatnonzero(is_empty).tolist())
            empty = counted(int(is_empty.sum()), "document")
            notes = [*notes, f"Label -1 marks {empty} with no word of the vocabulary: {which}."]
        values = {f"topic_{k}": np.where(is_empty, np.nan, column.round(6)) for k, column in enumerate(shares.T)}
        labels = np.where(is_empty, -1, shares.argmax(axis=1))
        return Assignment(len(labels), corpus.ids, corpus.id_name, labels, "topic", values, notes)
