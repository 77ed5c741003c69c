"""Fitted topics, and what they say about documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from dnml.arrays import Flags, Floats, Ints, Singles
from dnml.errors import InputError, counted, listing
from dnml.families.topics.model.data import prepare
from dnml.families.topics.model.nesting import shared_out
from dnml.families.topics.model.posterior import shares_under
from dnml.families.topics.model.vector_mixture import Centres
from dnml.io.matrices.files import load_matrix
from dnml.io.reading import Reading
from dnml.io.sources import format_of, name_of
from dnml.io.text.corpus import Corpus, read_corpus
from dnml.io.text.passages import passages_of
from dnml.io.text.vectors import checked_vectors, embedded
from dnml.io.text.wording import Wording
from dnml.records import stored
from dnml.report.assignment import Assignment


class EncodedTexts(NamedTuple):
    """Documents, or their passages, as a model reads them."""

    counts: Any
    vectors: Singles | None = None
    passages: Any = None
    """(documents, passages) weights, if they were split."""

    @property
    def is_usable(self) -> Flags:
        return np.diff(self.counts.indptr) > 0 if self.vectors is None else np.asarray(self.vectors.any(axis=1))

    def by_document(self, shares: Floats) -> Floats:
        """NaN for a document with nothing to go by."""
        usable = self.is_usable.astype(float)[:, None]
        sums, totals = (own if self.passages is None else self.passages @ own for own in (shares * usable, usable))
        return np.divide(sums, totals, out=np.full_like(sums, np.nan), where=totals > 0)


@stored("topics")
@dataclass(frozen=True, eq=False)
class FittedTopics:
    topics: Singles
    """(words, topics) probabilities."""
    shares: Floats
    """Of all tokens in LDA, and else of the documents; largest first."""
    words: Sequence[str]
    places: Ints | None = None
    """If it was fitted to a matrix: the column of each word, among `width` columns."""
    width: int = 0
    text_column: str | None = None
    all_words: Sequence[str] = ()
    """The names of all the matrix's columns, if it had any."""
    wording: Wording = Wording()  # noqa: RUF009
    split: int | None = None
    is_single: bool = False
    """A document has one topic, and its shares are probabilities."""
    centres: Centres | None = None
    sentence_model: str = ""
    finer: "FittedTopics | None" = None
    parents: Ints | None = None
    """The topic of each finer one."""
    broader: Ints | None = None
    """The broader group of each topic."""

    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        if self.centres and format_of(file) == ".npy":
            vectors = self.encode_vectors(load_matrix(file), name_of(file))
            return self.assignment(Corpus(name_of(file)), vectors)
        corpus = read_corpus(file, reading, id_name=id_name, usual=self.text_column)
        encoded, notes = self.encode(corpus)
        if corpus.text_column not in (None, self.text_column):
            notes.append(f"The text was taken from column {corpus.text_column}.")
        return self.assignment(corpus, encoded, notes).noting(corpus.remarks)

    def encode(self, corpus: Corpus) -> tuple[EncodedTexts, list[str]]:
        """With notes on what is left out."""
        corpus, passages = passages_of(corpus, None if corpus.texts is None else self.split)
        if self.sentence_model and corpus.texts is not None:
            vectors, told = embedded(self.sentence_model, corpus, may_download=False)
            return EncodedTexts(None, vectors, passages), [told]
        if corpus.texts is not None or corpus.words is not None:
            counts, unknown = self.wording.count(corpus, self.words)
        elif corpus.counts.shape[1] == (self.width or len(self.words)):
            counts = corpus.counts if self.places is None else corpus.counts[:, self.places]
            unknown = int(corpus.counts.sum() - counts.sum())
        else:
            raise InputError(
                f"{corpus.name} has {counted(corpus.counts.shape[1], 'column')}, and the model expects "
                f"{self.width or len(self.words):,}. Count the same words in the same order, or give the texts."
            )
        tokens = unknown + int(counts.sum())
        notes = [f"{unknown:,} of {tokens:,} tokens are outside the model's vocabulary."] if unknown else []
        if self.centres:
            notes.append("The topics were fitted to vectors, and these documents are placed by their words alone.")
        return EncodedTexts(counts, None, passages), notes

    def encode_vectors(self, given: Any, name: str) -> EncodedTexts:
        vectors, width = checked_vectors(given, name), len(self.centres.origin) if self.centres else 0
        if vectors.shape[1] != width:
            raise InputError(f"{name} has vectors of {vectors.shape[1]:,} numbers, and the model expects {width:,}.")
        return EncodedTexts(None, vectors)

    def passage_shares(self, encoded: EncodedTexts) -> Floats:
        if self.centres and encoded.vectors is not None:
            return self.centres.shares(encoded.vectors)
        if self.is_single:
            presence = (encoded.counts > 0).astype(float)
            return softmax(presence @ np.log(self.topics, dtype=float) + np.log(self.shares + 1e-12), axis=1)
        return shares_under(prepare(encoded.counts), self.topics)

    def transform(self, encoded: EncodedTexts) -> Floats:
        """(documents, topics) shares. A document with nothing to go by gets the corpus's."""
        shares = encoded.by_document(self.passage_shares(encoded))
        return np.where(np.isnan(shares), self.shares, shares)

    def assignment(self, corpus: Corpus, encoded: EncodedTexts, notes: Sequence[str] = ()) -> Assignment:
        """With the shares at every level."""
        own = self.passage_shares(encoded)
        levels = {"topic": (shares := encoded.by_document(own))}
        if self.broader is not None:
            levels["broad"] = shares @ np.eye(self.broader.max() + 1)[self.broader]
        if self.finer and self.parents is not None:
            levels["fine"] = encoded.by_document(shared_out(own, self.finer.passage_shares(encoded), self.parents))
        is_empty = np.isnan(shares[:, 0])
        if is_empty.any():
            which = listing(corpus.ids[row] if corpus.ids else row + 1 for row in np.flatnonzero(is_empty).tolist())
            lack = "no word of the vocabulary" if encoded.vectors is None else "no text or vector"
            notes = [*notes, f"Label -1 marks {counted(int(is_empty.sum()), 'document')} with {lack}: {which}."]
        values = {f"{name}_{k}": own for name, level in levels.items() for k, own in enumerate(level.T.round(6))}
        labels = np.where(is_empty, -1, shares.argmax(axis=1))
        return Assignment(len(labels), corpus.ids, corpus.id_name, labels, "topic", values, notes)

    def reordered(self, order: Ints) -> "FittedTopics":
        centres = self.centres and replace(self.centres, centres=self.centres.centres[order])
        return replace(self, topics=self.topics[:, order], shares=self.shares[order], centres=centres)


def shares_in(assignment: Assignment, level: str) -> Floats:
    """(documents, groups) at the level "topic", "broad" or "fine"."""
    return np.array([own for name, own in assignment.values.items() if name.startswith(f"{level}_")]).T
