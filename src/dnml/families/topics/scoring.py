"""Code lengths of topic models that other tools have fitted."""

from typing import Any

import numpy as np

from dnml.arrays import Flags, Floats
from dnml.errors import InputError, unknown
from dnml.families.topics.model.data import prepare
from dnml.families.topics.model.lengths import Coder
from dnml.families.topics.model.posterior import Posterior
from dnml.numerics.stop import never_stop

_FLOOR = 1e-15
"""Keeps a token possible that the other tool gave no chance."""


def code_length(matrix: Any, labels: Any, topic_words: Any, criterion: str) -> float:
    """Without `topic_words`, a token's topic follows from its document alone."""
    used, seen = np.diff(matrix.indptr) > 0, matrix.sum(axis=0) > 0
    if not used.any():
        raise InputError("The vocabulary of X is empty: it holds no count above 0.")
    shares = _probabilities(_by_document(_dense(labels), used), "labels")
    shape = shares.shape[1], len(seen)
    topics = np.ones(shape) if topic_words is None else _dense(topic_words)
    if topics.shape != shape:
        raise InputError(f"topic_words must have the shape {shape}, a row per topic; got {topics.shape}.")
    topics = _probabilities(topics, "topic_words").T[seen]
    counts = prepare(matrix[used][:, seen])
    posterior = Posterior(counts, shares.astype(np.float32), topics.astype(np.float32))
    lengths = Coder(counts, shape[0]).lengths(posterior, never_stop())[0]
    if criterion not in lengths:
        raise unknown("code length", criterion, lengths)
    return lengths[criterion]


def _dense(given: Any) -> np.ndarray:
    return np.asarray(given.toarray() if hasattr(given, "toarray") else given)


def _by_document(labels: np.ndarray, used: Flags) -> np.ndarray:
    if labels.ndim not in (1, 2) or len(labels) != len(used) or not labels.size:
        raise InputError(f"labels must have a row or an entry per document ({len(used):,}); got {labels.shape}.")
    if labels.ndim == 2:
        return labels[used]
    names, groups = np.unique(labels[used].astype(str), return_inverse=True)
    return groups[:, None] == np.arange(len(names))


def _probabilities(weights: np.ndarray, name: str) -> Floats:
    if weights.dtype.kind not in "biuf" or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"{name} must hold probabilities or counts, which are finite and not negative.")
    return weights / np.maximum(weights.sum(axis=1, keepdims=True, dtype=float), 1e-300) + _FLOOR
