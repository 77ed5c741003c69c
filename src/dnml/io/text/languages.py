"""The language of a corpus, its stop words and its stems."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import snowballstemmer

from dnml.arrays import Floats
from dnml.errors import InputError, listing, unknown

_LEAST_COVER = 0.12


def stop_words_of(language: str) -> frozenset[str]:
    return _lists()[language][1]


def language_named(name: str) -> str:
    """By its English name or its two-letter code."""
    for language, (code, _) in _lists().items():
        if name.lower() in (language, code):
            return language
    raise unknown("file or language of stop words", name, ["auto", "none", *sorted(_lists())])


def language_of(words: Sequence[str], frequencies: Floats) -> str:
    """The one whose stop words cover most tokens, or English if none covers many."""
    commonest = {words[w]: frequencies[w] for w in np.argsort(-frequencies, kind="stable")[:500] if len(words[w]) > 1}
    cover = {name: sum(commonest[word] for word in commonest.keys() & stop_words_of(name)) for name in _lists()}
    best = max(cover, key=cover.__getitem__)
    return best if cover[best] > _LEAST_COVER * frequencies.sum() else "english"


def stems_of(words: Sequence[str], language: str) -> list[str]:
    if language not in snowballstemmer.algorithms():
        known = listing(sorted(_lists().keys() & snowballstemmer.algorithms()), 40)
        raise InputError(f"There is no stemmer for {language.title()}, only for {known}. Leave --stem out.")
    return snowballstemmer.stemmer(language).stemWords(words)


@cache
def _lists() -> Mapping[str, tuple[str, frozenset[str]]]:
    text = files(__package__).joinpath("stop_words.txt").read_text("utf-8")
    return {name: (code, frozenset(words.split())) for name, code, words in re.findall(r"\[(\w+) (\w+)]([^[]+)", text)}
