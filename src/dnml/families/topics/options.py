"""The options of `dnml topics` and of its estimator."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dnml.errors import InputError
from dnml.interface.declaring import Names, option, options
from dnml.interface.options import SearchCommand, Sizing, Validating

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _frequency(option: str, text: str) -> float:
    """1 is one document, and 1.0 or 100% is all of them."""
    try:
        if text.isdecimal():
            return int(text)
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{option} takes a number of documents, or a share such as 0.5; got {text!r}.") from None


def _stop_words(text: str) -> str | list[str]:
    from dnml.io.sources import read_text

    return read_text(Path(text)).split() if os.path.isfile(text) else text


@options
class TopicOptions(Validating, Sizing):
    criterion: str = option(
        "auto",
        "The criterion that decides: auto; separation or mixture, for one topic per document; or, for LDA, dnml-soft, "
        "dnml-coarse, dnml, dnml-sampled, lsc, aic, bic, laplace, elbo or cv.",
        choices=("dnml-soft", "mixture"),
    )
    n_init: int | None = option(
        None, "Random starts per size. With one size and one start, that size is fitted once and no other is."
    )
    stop_words: str | Iterable[str] | None = option(
        "auto", "A language, the words, or none. auto works out the language of texts, and leaves counts alone.",
        typed=str, parse=_stop_words, syntax="Give the words as a file.",
    )  # fmt: skip
    extra_stop_words: str | Iterable[str] | None = option(
        None,
        "Words to remove besides the stop words.",
        typed=str,
        parse=_stop_words,
        syntax="Such as a,b,c, or a file.",
    )
    min_df: float | None = option(
        None, "Drop words in fewer documents than this number, or share. For texts 5; less if they are few or short.",
        typed=str, parse=partial(_frequency, "--min-df"),
    )  # fmt: skip
    max_df: float | None = option(
        None, "Drop words in more documents than this number, or share. For texts 0.9.",
        typed=str, parse=partial(_frequency, "--max-df"),
    )  # fmt: skip
    max_words: int | None = option(None, "Keep this many of the commonest words. For texts 20,000.")
    keep_duplicates: bool = option(False, "Count every copy of a repeated document.")
    phrases: bool = option(False, "Join pairs of words that keep together, such as social_security.")
    stem: bool = option(False, "Count the forms of a word as one, by Snowball's stemmer for the language.")
    split: int | None = option(None, "Fit passages of at most this many words. A document gets their mean shares.")
    embeddings: "str | Path | ArrayLike | None" = option(
        None, "Group by meaning: a sentence model's Hugging Face name or folder, or a vector per document (.npy).",
        typed=str, syntax="Such as Xenova/all-MiniLM-L6-v2.",
    )  # fmt: skip
    covariates: Names = option(None, "Columns of groups, numbers or dates by which to give each topic's share.")
    compare: Names = option(None, "A column of known labels to cross-tabulate with the topics.")


@options
class CommandOptions(TopicOptions, SearchCommand):
    """A table with a text column (CSV, Excel, Parquet, JSON Lines), a folder of text files, a .txt file with a
    document per line, or counts with a row per document (.mtx, .npz, .npy or a table).
    """

    text: str | None = option(None, "The column that holds the text; by default the one named so, or the wordiest.")
    vocabulary: Path | None = option(
        None, "The words of a count matrix's columns, one to a line.", in_python="`vocabulary`"
    )
