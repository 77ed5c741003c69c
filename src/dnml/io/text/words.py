"""Texts to counts of words."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
import stop_words
from scipy import sparse

from dnml.arrays import Floats
from dnml.errors import InputError, unknown

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}_\u200c\u200d]*"
_ADDRESS = r"https?://\S+|www\.\S+|[\w.+-]+@[\w-]+\.[\w.-]+"
# Scripts without spaces, and the run of letters that is too long to be one of their words.
_UNSPACED = (r"[\p{Han}\p{Hiragana}\p{Katakana}]{7}", r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}")
_BYTES_PER_BATCH = 20_000_000
_CONTRACTED = "aren couldn didn doesn don hadn hasn isn ll shouldn ve wasn weren wouldn"
_LEAST_COVER = 0.12


def count_words(texts: pl.Series, name: str) -> tuple[Any, list[str]]:
    """(documents, words) counts, and the words in alphabetical order."""
    frame = pl.DataFrame({"text": texts.fill_null("")}).with_row_index("document")
    batches = frame.with_columns(batch=pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() // _BYTES_PER_BATCH)
    cells = pl.concat([_cells(batch) for batch in batches.partition_by("batch") or [batches]])
    words = cells["word"].unique().sort()
    columns = cells["word"].cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int64)
    places = cells["document"].to_numpy().astype(np.int64), columns
    counts = sparse.csr_array((cells["len"].to_numpy().astype(np.int32), places), (len(texts), len(words)))
    counts.sort_indices()
    _require_spaces(words, counts.sum(axis=0), name)
    return counts, words.to_list()


def stop_list(asked: str | Iterable[str] | None, words: Sequence[str], frequencies: Floats) -> tuple[set[str], str]:
    """The stop words, and what to call them. "auto" takes the language whose list covers most tokens."""
    if asked is None or (isinstance(asked, str) and asked.lower() == "none"):
        return set(), ""
    if not isinstance(asked, str):
        return _words_in(asked), "the given stop words"
    language = _language(words, frequencies) if asked == "auto" else asked.lower()
    language = stop_words.LANGUAGE_MAPPING.get(language, language)
    if language not in stop_words.AVAILABLE_LANGUAGES:
        raise unknown("file or language of stop words", asked, ["auto", "none", *stop_words.AVAILABLE_LANGUAGES])
    if language != "english":
        return _words_in(stop_words.get_stop_words(language)), f"{language.title()} stop words"
    # The other package's English list has words such as "computer", which topics need.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {*ENGLISH_STOP_WORDS, *_CONTRACTED.split()}, "English stop words"


def _language(words: Sequence[str], frequencies: Floats) -> str:
    commonest = {words[w]: frequencies[w] for w in np.argsort(-frequencies, kind="stable")[:500] if len(words[w]) > 1}
    cover = {
        language: sum(commonest[word] for word in commonest.keys() & stop_words.get_stop_words(language))
        for language in sorted(stop_words.AVAILABLE_LANGUAGES)
    }
    best = max(cover, key=cover.__getitem__)
    return best if cover[best] > _LEAST_COVER * frequencies.sum() else "english"


def _tokens(text: pl.Expr) -> pl.Expr:
    plain = text.str.normalize("NFKC").str.to_lowercase().str.replace_all("\u00ad", "", literal=True)
    return plain.str.replace_all(_ADDRESS, " ").str.extract_all(_WORD)


def _cells(batch: pl.DataFrame) -> pl.DataFrame:
    tokens = batch.select("document", word=_tokens(pl.col("text"))).filter(pl.col("word").list.len() > 0)
    return tokens.explode("word").group_by("document", "word").len()


def _words_in(entries: Iterable[str]) -> set[str]:
    """Cut as the texts are, so that they match."""
    return set(pl.select(_tokens(pl.lit(" ".join(map(str, entries))))).to_series()[0])


def _require_spaces(words: pl.Series, frequencies: Floats, name: str) -> None:
    letters = words.str.len_chars().to_numpy() * frequencies
    if letters[words.str.contains("|".join(_UNSPACED)).to_numpy()].sum() > 0.3 * letters.sum():
        raise InputError(
            f"{name} is in a script that puts no spaces between words, such as Chinese, Japanese or Thai. It must be "
            "tokenised first: use a word segmenter, and join the words with spaces."
        )
