"""A vector per document: the user's own, or from a sentence model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from dnml.arrays import Singles
from dnml.errors import InputError, counted
from dnml.io.matrices.files import load_matrix
from dnml.io.sources import format_of, name_of
from dnml.io.text.corpus import Corpus
from dnml.io.text.sentence_model import SentenceModel
from dnml.io.text.words import without_markup


def model_named(source: Any) -> str:
    """The hub name or the full path of a sentence model; "" if `source` holds vectors."""
    if not isinstance(source, str | Path) or format_of(Path(source)) == ".npy":
        return ""
    return str(Path(source).resolve()) if Path(source).is_dir() else str(source)


def given_vectors(source: Any, corpus: Corpus) -> tuple[Singles, str]:
    """From a file or an array, with a sentence on what was read."""
    name = name_of(Path(source)) if isinstance(source, str | Path) else "the array of embeddings"
    vectors = checked_vectors(load_matrix(Path(source)) if isinstance(source, str | Path) else source, name)
    if len(vectors) != corpus.documents:
        raise InputError(
            f"There are {counted(len(vectors), 'row')} in {name}, and {counted(corpus.documents, 'document')} in "
            f"{corpus.name}. Give a row for every document, blank ones too, in the same order."
        )
    return vectors, f"Read a vector of {vectors.shape[1]:,} numbers per document from {name}."


def checked_vectors(given: Any, name: str) -> Singles:
    vectors = np.asarray(given)
    if vectors.ndim != 2 or vectors.dtype.kind not in "iuf" or vectors.shape[1] < 2:
        raise InputError(f"There must be a row of numbers per document in {name}; its shape is {vectors.shape}.")
    if len(rows := np.flatnonzero(~(np.abs(vectors) < np.finfo(np.float32).max).all(axis=1))):
        raise InputError(f"Row {rows[0] + 1:,} of {name} is not finite. Give zeros for a document without a vector.")
    return vectors.astype(np.float32, copy=False)


def embedded(
    model: str,
    corpus: Corpus,
    *,
    may_download: bool,
    threads: int = 0,
    on_done: Callable[[int, int], None] | None = None,
) -> tuple[Singles, str]:
    """The vectors, with a sentence on how they were made."""
    if corpus.texts is None:
        raise InputError(f"A sentence model reads texts, and {corpus.name} holds counts. Give the texts, or vectors.")
    vectors, long = SentenceModel(model, threads, may_download).embed(without_markup(corpus.texts).to_list(), on_done)
    windows = f" {counted(long, 'long text was', 'long texts were')} read in parts, and their vectors averaged."
    return vectors, f"Embedded the texts with {model}.{windows if long else ''}"
