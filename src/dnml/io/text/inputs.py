"""Whatever a Python caller passes as documents."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from dnml.errors import InputError
from dnml.io.tables.frames import is_frame, table_from
from dnml.io.text.corpus import Corpus, checked_counts, corpus_in


def corpus_from(X: Any, validated: Callable[[Any], Any], beside: Sequence[str] = ()) -> Corpus:
    """`validated` makes a matrix of what holds no text. `beside` names columns that have another job."""
    if isinstance(X, str | bytes):
        raise InputError("X is one string. Give a list of texts, or a matrix of counts.")
    if is_frame(X):
        table = table_from(X)
        if beside or not all(column.is_numeric for column in table.columns):
            return corpus_in(table, beside=beside)
    elif not sparse.issparse(X) and isinstance(X, Iterable) and getattr(X, "ndim", 1) == 1:
        X = X if isinstance(X, np.ndarray) else list(X)
        if corpus := _texts(X):
            return corpus
    words = [str(word) for word in X.columns] if is_frame(X) else None
    return Corpus("X", counts=checked_counts(validated(X), "X", words), words=words)


def _texts(documents: Any) -> Corpus | None:
    """None if they are numbers. A blank, such as None or NaN, is an empty document."""

    def text_of(document: Any) -> str | None:
        if isinstance(document, list | tuple) and document and all(isinstance(token, str) for token in document):
            return " ".join(document)
        return document if isinstance(document, str) else None

    texts = [text_of(document) for document in documents]
    if all(text is None for text in texts):
        return None
    blanks = (document for document, text in zip(documents, texts, strict=True) if text is None)
    others = [str(blank) for blank in blanks if str(blank) not in ("None", "nan", "<NA>", "[]", "()")]
    if others:
        raise InputError(f"X holds {others[0][:40]} among its texts. Make every document a string.")
    return Corpus("X", pl.Series(texts, dtype=pl.String))
