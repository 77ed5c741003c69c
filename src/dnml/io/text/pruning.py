"""From a corpus to the counts that are fitted, with an account of every step."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Flags, Ints
from dnml.errors import InputError, counted
from dnml.io.text.corpus import Corpus
from dnml.io.text.words import count_words, stop_list

MOST_WORDS = 20_000
_COMMON = 0.9
_DUPLICATE_WORDS = 8
"""Shorter documents can be equal by chance."""


@dataclass(frozen=True)
class Pruning:
    """None and "auto" give the defaults for texts, and leave a count matrix as it is."""

    stop_words: str | Iterable[str] | None = "auto"
    min_df: float | None = None
    max_df: float | None = None
    """A whole number counts documents, and a float up to 1 is a share of them."""
    max_words: int | None = None
    keep_duplicates: bool = False

    def __post_init__(self) -> None:
        for name, value in (("minimum", self.min_df), ("maximum", self.max_df)):
            if value is not None and not (isinstance(value, Real) and value >= 0 and (value <= 1 or value % 1 == 0)):
                raise InputError(
                    f"The {name} document frequency (--{name[:3]}-df) must be a number of documents or a share up "
                    f"to 1; got {value!r}."
                )
        if self.max_words is not None and not (isinstance(self.max_words, Integral) and self.max_words > 0):
            raise InputError(f"The vocabulary's size (--max-words) must be 1 or more; got {self.max_words!r}.")


class PruningStep(NamedTuple):
    name: str
    documents: int
    words: int
    tokens: int


class Pruned(NamedTuple):
    counts: Any
    """Every document, by the words that were kept."""
    words: list[str]
    """All the input's words, kept or not."""
    kept: Ints
    fitted: Ints
    """The documents that are neither empty nor repeats."""
    steps: Sequence[PruningStep]


def prune(corpus: Corpus, pruning: Pruning) -> Pruned:
    is_text = corpus.texts is not None
    counts, words = (corpus.counts, corpus.words) if corpus.texts is None else count_words(corpus.texts, corpus.name)
    words = list(words or (f"x{w}" for w in range(counts.shape[1])))
    if counts.shape[0] < 2:
        raise InputError(
            f"{corpus.name} has {counted(counts.shape[0], 'document')} ({counted(counts.shape[0], 'sample')}), and at "
            "least 2 are needed. Give each document a row, a line or a file of its own."
        )
    sieve = _Sieve(counts)
    if not pruning.keep_duplicates:
        sieve.drop_repeats()
    if is_text:
        sieve.drop("without numbers", _matches(words, r"[\d_]+"), unless_over=0.8)
        sieve.drop("without single letters", _matches(words, r"[a-z\u00e0-\u052f]"), unless_over=0.8)
    if is_text or not (isinstance(pruning.stop_words, str) and pruning.stop_words == "auto"):
        listed, title = stop_list(pruning.stop_words, words, sieve.frequencies)
        sieve.drop(f"without {title}", np.array([word.lower() in listed for word in words], bool))
    _drop_by_spread(sieve, pruning, is_text)
    if most := pruning.max_words or (MOST_WORDS if is_text else None):
        ranks = np.argsort(np.argsort(-sieve.frequencies * sieve.kept, kind="stable"))
        sieve.drop(f"the {most:,} commonest words", ranks >= most)
    kept = np.flatnonzero(sieve.kept)
    if not len(kept):
        trail = "; ".join(f"{step.name}: {step.words:,}" for step in sieve.steps)
        remedy = "Relax --min-df, --max-df or --stop-words." if len(sieve.steps) > 1 else "Check the input; see --text."
        raise InputError(f"The vocabulary of {corpus.name} is empty (words {trail}). {remedy}")
    counts = counts[:, kept]
    return Pruned(counts, words, kept, sieve.rows[np.diff(counts.indptr)[sieve.rows] > 0], sieve.steps)


class _Sieve:
    def __init__(self, counts: Any) -> None:
        self.rows, self.steps = np.arange(counts.shape[0]), list[PruningStep]()
        self._use(counts, "as read")

    def drop_repeats(self) -> None:
        counts, first = self.counts, dict[object, int]()
        for row in self.rows.tolist():
            cells = slice(*counts.indptr[row : row + 2])
            is_long = cells.stop - cells.start >= _DUPLICATE_WORDS
            first.setdefault(counts.indices[cells].tobytes() + counts.data[cells].tobytes() if is_long else row, row)
        if len(first) < len(self.rows):
            self.rows = np.fromiter(first.values(), np.int64)
            self._use(counts[self.rows], "without repeated documents")

    def drop(self, name: str, words: Flags, unless_over: float = 1.0) -> None:
        """`unless_over` is a share of the tokens: a corpus may spell all its words as numbers."""
        words = words & self.kept
        if words.any() and self.frequencies[words].sum() <= unless_over * self.steps[-1].tokens:
            self.kept &= ~words
            self._record(name)

    def _use(self, counts: Any, name: str) -> None:
        self.counts = counts
        self.frequencies = np.bincount(counts.indices, counts.data, counts.shape[1]).astype(float)
        self.spread = np.bincount(counts.indices, minlength=counts.shape[1])
        self.kept = self.spread > 0
        self._record(name)

    def _record(self, name: str) -> None:
        documents = np.count_nonzero(self.counts @ self.kept.astype(np.int32))
        self.steps.append(
            PruningStep(name, int(documents), int(self.kept.sum()), int(self.frequencies[self.kept].sum()))
        )


def _drop_by_spread(sieve: _Sieve, pruning: Pruning, is_text: bool) -> None:
    documents = int(np.count_nonzero(np.diff(sieve.counts.indptr)))
    usual = min(5, 1 + (documents >= 10) + documents // 50) if is_text else 1
    least = usual if pruning.min_df is None else math.ceil(_in_documents(pruning.min_df, documents) - 1e-9)
    sieve.drop(f"words in at least {counted(least, 'document')}", sieve.spread < least)
    if pruning.max_df is not None:
        most = math.floor(_in_documents(pruning.max_df, documents) + 1e-9)
        sieve.drop(f"words in at most {counted(most, 'document')}", sieve.spread > most)
    elif is_text:
        common = sieve.spread > _COMMON * documents
        # In a small vocabulary every word is everywhere, and none of them is boilerplate.
        if np.count_nonzero(common & sieve.kept) <= 0.1 * sieve.kept.sum():
            sieve.drop(f"words in at most {_COMMON:.0%} of documents", common)
    elif documents >= 10 and (everywhere := sieve.spread == documents).any():
        constant = everywhere & (sieve.counts.max(axis=0).toarray().ravel() * float(documents) == sieve.frequencies)
        if (sieve.kept & ~constant).any():
            sieve.drop("without constant columns", constant)


def _in_documents(limit: float, documents: int) -> float:
    return limit if isinstance(limit, Integral) or limit > 1 else limit * documents


def _matches(words: Sequence[str], pattern: str) -> Flags:
    matches = re.compile(pattern).fullmatch
    return np.array([bool(matches(word)) for word in words], bool)
