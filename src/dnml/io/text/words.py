"""Texts to counts of words."""

import html
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.errors import InputError

NUMBER = r"[\d_]+"
LETTER = r"[a-z\u00e0-\u052f]"

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}_\u200c\u200d]*"
_ADDRESS = r"https?://\S+|www\.\S+|[\w.+-]+@[\w-]+\.[\w.-]+"
_UNSEEN = r"<!--.*?-->|<!doctype[^<>]*>|<script\b.*?</script>|<style\b.*?</style>"
# A tag's attributes must hold an equals sign, so that "a<b and c>d" stays.
_TAG = r"</?[a-z][\w:-]*(\s[^<>]*=[^<>]*)?\s*/?>"
_ENTITY = r"&#?\w+;"
_APOSTROPHE = r"['`\u2018\u2019\u02bc\u00b4]"
_CONTRACTIONS = {
    r"\bcan't\b": "can not", r"\bwon't\b": "will not", r"\b(shan|ain)'t\b": "not", r"n't\b": " not",
    r"\b'll\b": " will", r"\b've\b": " have", r"\b're\b": " are", r"\b'[sdm]\b": "",
}  # fmt: skip
# Scripts without spaces, and the run of letters that is too long to be one of their words.
_UNSPACED = (r"[\p{Han}\p{Hiragana}\p{Katakana}]{7}", r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}")
_BYTES_PER_BATCH = 20_000_000
_PHRASE_COUNT = 5
_PHRASE_NPMI = 0.5
"""Half way from words that meet by chance to words that never part."""


def without_markup(texts: pl.Series) -> pl.Series:
    """With HTML's entities spelled out and its tags gone. Exports often escape twice."""
    texts = texts.fill_null("")
    for _ in range(2):
        rows = texts.str.contains(_ENTITY).arg_true()
        if len(rows):
            texts = texts.clone().scatter(rows, [html.unescape(text) for text in texts.gather(rows)])
    return texts.str.replace_all(f"(?is){_UNSEEN}|{_TAG}", " ")


def cleaned(texts: pl.Series) -> pl.Series:
    """In lower case, without markup, and with English contractions written out."""
    texts = without_markup(texts).str.to_lowercase().str.replace_all(_APOSTROPHE, "'")
    for short, long in _CONTRACTIONS.items():
        texts = texts.str.replace_all(short, long)
    return texts


def count_words(texts: pl.Series, name: str, phrases: Sequence[str] = ()) -> tuple[Any, list[str]]:
    """(documents, words) counts, and the words in alphabetical order. A phrase such as new_york is one word."""
    cells = pl.concat([_joined(batch, phrases).group_by("document", "word").len() for batch in _batches(texts)])
    words = cells["word"].unique().sort()
    columns = cells["word"].cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int64)
    places = cells["document"].to_numpy().astype(np.int64), columns
    counts = sparse.csr_array((cells["len"].to_numpy().astype(np.int32), places), (len(texts), len(words)))
    counts.sort_indices()
    _require_spaces(words, counts.sum(axis=0), name)
    return counts, words.to_list()


def find_phrases(texts: pl.Series, words: Sequence[str], frequencies: Floats, stopped: Collection[str]) -> list[str]:
    """Pairs of neighbours that keep together, by their normalised pointwise mutual information (Bouma 2009)."""
    usable = pl.DataFrame({"word": words, "alone": frequencies}, {"word": pl.String, "alone": pl.Float64}).filter(
        ~pl.col("word").is_in(list(stopped)), ~pl.col("word").str.contains(f"^({NUMBER}|{LETTER})$")
    )
    seen = [batch.group_by("word", next=_next_word()).len() for batch in _batches(texts)]
    pairs = pl.concat(seen).group_by("word", "next").agg(pl.col("len").sum()).filter(pl.col("len") >= _PHRASE_COUNT)
    pairs = pairs.join(usable, "word").join(usable, left_on="next", right_on="word")
    tokens = float(frequencies.sum())
    joint, apart = pl.col("len") / tokens, pl.col("alone") * pl.col("alone_right") / tokens**2
    pairs = pairs.filter((joint / apart).log() >= -_PHRASE_NPMI * joint.log(), pl.col("word") != pl.col("next"))
    return sorted(pairs["word"] + "_" + pairs["next"])


def words_in(entries: Iterable[str]) -> set[str]:
    """Cut as the texts are, so that they match."""
    return set(pl.select(_tokens(pl.lit(cleaned(pl.Series([" ".join(map(str, entries))]))))).to_series()[0])


def regrouped(counts: Any, places: Ints, width: int) -> Any:
    """Each column added into the new column at its place; -1 drops it."""
    kept = np.flatnonzero(places >= 0)
    counts = counts @ sparse.csr_array((np.ones(len(kept), np.int32), (kept, places[kept])), (len(places), width))
    counts.sort_indices()
    return counts


def _tokens(text: pl.Expr) -> pl.Expr:
    plain = text.str.normalize("NFKC").str.to_lowercase().str.replace_all("\u00ad", "", literal=True)
    return plain.str.replace_all(_ADDRESS, " ").str.extract_all(_WORD)


def _batches(texts: pl.Series) -> Iterator[pl.DataFrame]:
    """A row per token, in order."""
    frame = pl.DataFrame({"text": texts.fill_null("")}).with_row_index("document")
    frame = frame.with_columns(batch=pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() // _BYTES_PER_BATCH)
    for batch in frame.partition_by("batch") or [frame]:
        yield (
            batch.select("document", word=_tokens(pl.col("text"))).filter(pl.col("word").list.len() > 0).explode("word")
        )


def _next_word() -> pl.Expr:
    return pl.when(pl.col("document") == pl.col("document").shift(-1)).then(pl.col("word").shift(-1))


def _joined(tokens: pl.DataFrame, phrases: Sequence[str]) -> pl.DataFrame:
    """Of overlapping phrases, the first wins."""
    if not phrases:
        return tokens
    pair, place = pl.col("word") + "_" + _next_word(), pl.int_range(pl.len())
    tokens = tokens.with_columns(pair=pair, found=pair.is_in(list(phrases)).fill_null(False))
    last_gap = pl.when(~pl.col("found")).then(place).forward_fill().fill_null(-1)
    tokens = tokens.with_columns(opens=(place - last_gap) % 2 == 1)
    kept = tokens.filter(~pl.col("opens").shift(1, fill_value=False))
    return kept.select("document", word=pl.when("opens").then("pair").otherwise("word"))


def _require_spaces(words: pl.Series, frequencies: Floats, name: str) -> None:
    letters = words.str.len_chars().to_numpy() * frequencies
    if letters[words.str.contains("|".join(_UNSPACED)).to_numpy()].sum() > 0.3 * letters.sum():
        raise InputError(
            f"{name} is in a script that puts no spaces between words, such as Chinese, Japanese or Thai. It must be "
            "tokenised first: use a word segmenter, and join the words with spaces."
        )
