"""Finer and broader levels around the topics reported."""

import numpy as np

from dnml.arrays import Floats, Ints, Singles
from dnml.families.topics.model.mixture import TopicMixture, one_hot


def parts_within(labels: Ints, fine: Singles) -> tuple[Singles, Ints]:
    """The members of the parts, and the topic of each, from a finer fit that need not nest.

    A fine topic goes to the topic that holds most of it, and keeps the documents that are there. A topic that gets
    none is its own part.
    """
    topics = one_hot(labels, int(labels.max()) + 1)
    parents = (fine.T @ topics).argmax(axis=1)
    parts = fine * topics[:, parents]
    kept = parts.sum(axis=0) >= 1
    alone = np.setdiff1d(np.arange(topics.shape[1]), parents[kept])
    return np.hstack([parts[:, kept], topics[:, alone]]), np.concatenate([parents[kept], alone])


def broader_groups(mixture: TopicMixture, members: Singles) -> Ints | None:
    """Each topic's group, at the best separated of the joins that at least halve their number."""
    joins = [groups for groups in mixture.joins(members, 2) if groups.max() < members.shape[1] // 2]
    # Every join would take too long where there are many.
    joins = joins[-12:]
    return max(joins, key=lambda own: mixture.separation(members @ one_hot(own, own.max() + 1)), default=None)


def shared_out(shares: Floats, weights: Floats, parents: Ints) -> Floats:
    """Each topic's share, divided among its parts by their weights."""
    weights = weights + 1e-300
    return shares[:, parents] * weights / (weights @ (parents[:, None] == np.arange(shares.shape[1])))[:, parents]
