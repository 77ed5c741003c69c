"""Pairs of items that go together more than the classes explain."""

from typing import NamedTuple

import numpy as np

from dnml.mixture.model.categorical.data import Patterns
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.posterior import chunks
from dnml.numerics.stop import never_stop

MOST_ANSWERS = 600
"""Over all items. Past this the pairs are not examined."""


class Pair(NamedTuple):
    first: int
    second: int
    statistic: float
    """G-squared of their two-way table against the model's."""
    freedom: int
    nats: float
    """What a direct link between them would save, after paying for its parameters and for naming the pair."""


def pair_statistics(data: Patterns, model: ClassModel) -> list[Pair]:
    """The most dependent first."""
    items, width = len(data.levels), int(data.bounds[-1])
    if items < 2 or width > MOST_ANSWERS:
        return []
    observed, starts = np.zeros((width - 1, width - 1)), data.bounds[:-1] - 1
    for rows in chunks(len(data.weights), width, never_stop()):
        given = np.zeros((len(data.weights[rows]), width))
        np.put_along_axis(given, data.cells[rows], np.sqrt(data.weights[rows])[:, None], axis=1)
        observed += (given.T @ given)[1:, 1:]

    def by_item(table: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.add.reduceat(table, starts, axis=0), starts, axis=1)

    answers, item_of = np.hstack(model.probabilities), np.repeat(np.arange(items), data.levels)
    both = by_item(observed)
    expected = (answers.T * model.shares) @ answers * both[np.ix_(item_of, item_of)]
    statistics = 2 * by_item(observed * np.log(np.maximum(observed, 1e-300) / np.maximum(expected, 1e-300)))
    freedom = np.outer(data.levels - 1, data.levels - 1)
    nats = statistics / 2 - freedom / 2 * np.log(np.maximum(both, 1)) - np.log(items * (items - 1) / 2)
    pairs = [
        Pair(int(a), int(b), statistics[a, b], int(freedom[a, b]), nats[a, b])
        for a, b in np.argwhere(np.tri(items, k=-1).T)
    ]
    return sorted(pairs, key=lambda pair: -pair.nats)
