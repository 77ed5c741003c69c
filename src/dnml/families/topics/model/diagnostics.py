"""Columns beside the criteria: do the top words belong together, and do words come in bursts?"""

import numpy as np

from dnml.arrays import Floats, Ints, Singles
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.posterior import Posterior

TOP_WORDS = 10


def top_words(scores: Singles | Floats, most: int = TOP_WORDS) -> Ints:
    """(topics, most) from (words, topics) scores, highest first."""
    most = min(most, len(scores))
    floors = np.partition(scores, -most, axis=0)[-most]
    contenders = (np.flatnonzero(column >= floor) for column, floor in zip(scores.T, floors, strict=True))
    return np.array([own[np.argsort(-scores[own, k], kind="stable")[:most]] for k, own in enumerate(contenders)])


def coherence(counts: Counts, by_word: Singles | Floats) -> Floats:
    """Each topic's mean NPMI over pairs of top words, by shared documents. A pair that never meets counts -1."""
    tops = top_words(by_word)
    if tops.shape[1] < 2:
        return np.zeros(len(tops))
    used, places = np.unique(tops, return_inverse=True)
    presence = (counts.transposed.matrix()[used] > 0).astype(np.float64)
    together = (presence @ presence.T).toarray() / counts.documents
    first, second = (places.reshape(tops.shape)[:, side] for side in np.triu_indices(tops.shape[1], 1))
    joint, apart = together[first, second], together[first, first] * together[second, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(joint / apart) / -np.log(joint)
    return np.where(joint == 0, -1, np.where(joint == 1, 0, npmi)).mean(axis=1)


def dispersion(posterior: Posterior) -> float:
    """The sum of (count - fitted count)^2 over the whole matrix, per token: about 1 or less if LDA holds."""
    counts = posterior.counts
    values, fitted = counts.values.astype(float), posterior.norms * np.repeat(counts.lengths, np.diff(counts.starts))
    left, right = posterior.left * counts.lengths[:, None], posterior.right.astype(float)
    return float(values @ (values - 2 * fitted) + ((left.T @ left) * (right.T @ right)).sum()) / counts.tokens
