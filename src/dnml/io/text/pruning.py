"""From a corpus to the counts that are fitted, with an account of every step."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Flags, Ints
from dnml.errors import InputError, counted
from dnml.io.text.corpus import Corpus
from dnml.io.text.languages import language_named, language_of, stems_of, stop_words_of
from dnml.io.text.wording import Wording, matches
from dnml.io.text.words import LETTER, NUMBER, cleaned, count_words, find_phrases, regrouped, words_in

MOST_WORDS = 20_000
SHORT = 30
"""Tokens, after stop words: a sentence or two, which seldom have more than one topic."""
_MOST_LISTED = 20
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
    extra_stop_words: str | Iterable[str] | None = None
    phrases: bool = False
    stem: bool = False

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
    unrepeated: Ints
    """The documents that do not repeat an earlier one."""
    steps: Sequence[PruningStep]
    wording: Wording
    removed: Sequence[tuple[str, int, str]]
    """The commonest words that each step dropped, with their tokens and the step."""


def prune(corpus: Corpus, pruning: Pruning, keeps_rare: bool = False) -> Pruned:
    """`keeps_rare` is for a model that rare words do not harm: short texts then keep a word that two of them share."""
    if corpus.documents < 2:
        raise InputError(
            f"{corpus.name} has {counted(corpus.documents, 'document')} ({counted(corpus.documents, 'sample')}), and "
            "at least 2 are needed. Give each document a row, a line or a file of its own."
        )
    is_text = corpus.texts is not None
    counts, words, wording, title = _counted(corpus, pruning)
    sieve = _Sieve(counts)
    if not pruning.keep_duplicates:
        sieve.drop_repeats()
    if is_text:
        sieve.drop("without numbers", matches(words, NUMBER), unless_over=0.8)
        sieve.drop("without single letters", matches(words, LETTER), unless_over=0.8)
    stopped = set(wording.removed or ())
    sieve.drop(f"without {title}", np.array([word.lower() in stopped for word in words], bool))
    if wording.stemmer:
        sieve.join("with one form per stem", stems_of(words, wording.stemmer))
    is_short = keeps_rare and np.median(sieve.counts @ sieve.kept.astype(np.int32)) < SHORT
    _drop_rare(sieve, pruning, (2 if is_short else 5) if is_text else 1)
    before = sieve.kept.copy()
    _drop_common(sieve, pruning, is_text)
    wording = replace(wording, removed=sorted(stopped | {words[w] for w in np.flatnonzero(before & ~sieve.kept)}))
    if most := pruning.max_words or (MOST_WORDS if is_text else None):
        ranks = np.argsort(np.argsort(-sieve.frequencies * sieve.kept, kind="stable"))
        sieve.drop(f"the {most:,} commonest words", ranks >= most)
    kept = np.flatnonzero(sieve.kept)
    if not len(kept):
        trail = "; ".join(f"{step.name}: {step.words:,}" for step in sieve.steps)
        remedy = "Relax --min-df, --max-df or --stop-words." if len(sieve.steps) > 1 else "Check the input; see --text."
        raise InputError(f"The vocabulary of {corpus.name} is empty (words {trail}). {remedy}")
    removed = [(words[w], tokens, step) for tokens, w, step in sieve.removed]
    return Pruned(sieve.whole[:, kept], words, kept, sieve.rows, sieve.steps, wording, removed)


def _counted(corpus: Corpus, pruning: Pruning) -> tuple[Any, list[str], Wording, str]:
    """The counts, their words, how they were made, and what to call the stop words."""
    asked = pruning.stop_words if pruning.stop_words is not None else "none"
    named = asked.lower() if isinstance(asked, str) else ""
    language = language_named(named) if named not in ("", "auto", "none") else ""
    if corpus.texts is None:
        counts, words = corpus.counts, list(corpus.words or (f"x{w}" for w in range(corpus.counts.shape[1])))
        if pruning.phrases or pruning.stem:
            raise InputError(f"{corpus.name} holds counts, and --phrases and --stem need the texts.")
    else:
        counts, words = count_words(texts := cleaned(corpus.texts), corpus.name)
        language = language or language_of(words, counts.sum(axis=0))
    listed: Iterable[str]
    listed, title = stop_words_of(language) if language else (), f"{language.title()} stop words"
    if named == "none" or not (named and language):
        listed, title = () if named else asked, "the given stop words"
    extra = pruning.extra_stop_words or ()
    stopped = words_in([*listed, *([extra] if isinstance(extra, str) else extra)])
    phrases = find_phrases(texts, words, counts.sum(axis=0), stopped) if pruning.phrases else []
    if phrases:
        counts, words = count_words(texts, corpus.name, phrases)
    return counts, words, Wording(True, sorted(stopped), phrases, language if pruning.stem else ""), title


class _Sieve:
    def __init__(self, counts: Any) -> None:
        self.rows, self.steps = np.arange(counts.shape[0]), list[PruningStep]()
        self.whole, self.removed = counts, list[tuple[int, int, str]]()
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
            commonest = np.flatnonzero(words)[np.argsort(-self.frequencies[words], kind="stable")[:_MOST_LISTED]]
            self.removed += [(int(self.frequencies[w]), int(w), name) for w in commonest]

    def join(self, name: str, stems: Sequence[str]) -> None:
        """The words of one stem all count as the commonest of them."""
        places, commonest = np.full(len(stems), -1), dict[str, int]()
        for w in np.argsort(-self.frequencies, kind="stable").tolist():
            if self.kept[w]:
                places[w] = commonest.setdefault(stems[w], w)
        self.whole = regrouped(self.whole, places, len(stems))
        self._use(self.whole[self.rows], name)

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


def _drop_rare(sieve: _Sieve, pruning: Pruning, usual: int) -> None:
    documents = int(np.count_nonzero(np.diff(sieve.counts.indptr)))
    usual = min(usual, 1 + (documents >= 10) + documents // 50)
    least = usual if pruning.min_df is None else math.ceil(_in_documents(pruning.min_df, documents) - 1e-9)
    sieve.drop(f"words in at least {counted(least, 'document')}", sieve.spread < least)


def _drop_common(sieve: _Sieve, pruning: Pruning, is_text: bool) -> None:
    documents = int(np.count_nonzero(np.diff(sieve.counts.indptr)))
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
