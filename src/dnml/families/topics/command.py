"""`dnml topics`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from dnml.cli.running import deliver
from dnml.errors import InputError
from dnml.interface.options import OUTPUT, READ, SEARCH, Input, OutputOptions, ReadOptions, SearchOptions
from dnml.search.settings import Settings

if TYPE_CHECKING:
    from dnml.interface.result import Result


@Parameter(name="*", group=Group("Documents and words", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class WordOptions:
    text: str | None = None
    """The column that holds the text. By default, the one named so, or the one with the most words."""
    id: str | None = None
    """The column that names the documents."""
    vocabulary: Path | None = None
    """The words of a count matrix's columns, one to a line."""
    stop_words: str = "auto"
    """A language, a file of words, or none. By default the language is worked out."""
    min_df: str | None = None
    """Drop words in fewer documents than this: a number, or a share such as 0.01. Default 5, less in a small corpus."""
    max_df: str | None = None
    """Drop words in more documents than this: a number, or a share such as 0.5. Default 0.9."""
    max_words: int | None = None
    """Keep this many of the commonest words. Default 20,000."""
    keep_duplicates: bool = False
    """Count every copy of a repeated document."""


WORDS = WordOptions()


def topics(
    file: Input,
    /,
    *,
    words: WordOptions = WORDS,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many topics are in a corpus?

    Parameters
    ----------
    file
        A table with a text column (CSV, Excel, Parquet, JSON Lines), a folder of text files, a .txt file with a
        document per line, or counts with a row per document (.mtx, .npz, .npy or a table).
    """

    def run(settings: Settings) -> "Result[Any]":
        from dnml.families.topics.analysis import analyse
        from dnml.io.sources import read_text
        from dnml.io.text.corpus import read_corpus
        from dnml.io.text.pruning import Pruning

        stop_file = Path(words.stop_words)
        stop_words = read_text(stop_file).split() if stop_file.is_file() else words.stop_words
        limits = _frequency("--min-df", words.min_df), _frequency("--max-df", words.max_df)
        pruning = Pruning(stop_words, *limits, words.max_words, words.keep_duplicates)
        result = analyse(read_corpus(file, read.reading(), words.text, words.id, words.vocabulary), pruning, settings)
        return replace(result, parameters=vars(pruning))

    deliver("topics", run, file, output, search)


def _frequency(option: str, text: str | None) -> float | None:
    """1 is one document, and 1.0 or 100% is all of them."""
    try:
        if text is None or text.isdecimal():
            return None if text is None else int(text)
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{option} takes a number of documents, or a share such as 0.5; got {text!r}.") from None
