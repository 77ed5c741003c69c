"""Repeated rows, stored once with a count."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from dnml.arrays import Floats, Ints


class Distinct(NamedTuple):
    first: Ints
    """An input row for each distinct row."""
    weights: Floats
    inverse: Ints
    """The distinct row of each input row."""


def distinct_rows(columns: NDArray[Any], weights: Floats | None = None) -> Distinct:
    """Group the equal rows of a (columns, rows) array, in an order that ignores the input's order."""
    n = columns.shape[1]
    # Sorting by one generic mix of the columns brings equal rows together, far faster than lexsort.
    key = np.zeros(n)
    for column, factor in zip(columns, default_rng(0).uniform(1, 2, len(columns)), strict=True):
        key += factor * np.where(column == column, column, np.pi)
    order = np.argsort(key)
    opens = np.zeros(n, bool)
    opens[0] = True
    for column in columns:
        after, before = column[order[1:]], column[order[:-1]]
        opens[1:] |= (after != before) & ((after == after) | (before == before))
    inverse = np.empty(n, np.int64)
    inverse[order] = np.cumsum(opens) - 1
    return Distinct(order[opens], np.bincount(inverse, weights).astype(float), inverse)


def thin(weights: Floats, importance: Floats, size: int) -> tuple[Ints, Floats]:
    """About `size` rows that stand in for all, and their weights.

    A row is kept with a chance in proportion to weight x importance, and weighted by the inverse.
    The draw is fixed: it belongs to the data, so all seeds and sizes see the same sample.
    """
    need = weights * importance
    chance = np.minimum(1, need * size / need.sum())
    for _ in range(5):
        # Rows that are certain leave places over for the others.
        chance = np.minimum(1, chance * size / chance.sum())
    kept = np.flatnonzero(default_rng(0).random(len(weights)) < chance)
    sampled = weights[kept] / chance[kept]
    return kept, sampled * weights.sum() / sampled.sum()
