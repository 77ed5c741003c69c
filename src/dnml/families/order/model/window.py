"""The values of a series on which all orders are scored."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Flags, Ints

MOST_LAGS = 400


class EstimationWindow(NamedTuple):
    top: int
    """The highest order."""
    forward: Ints
    """The rows with `top` values before them."""
    backward: Ints
    """The others that have `top` values after them, last first."""


def run_lengths(present: Flags) -> Ints:
    """How many values come straight before each one, with no gap; -1 in a gap."""
    places = np.arange(len(present))
    return places - 1 - np.maximum.accumulate(np.where(present, -1, places))


def highest_order(present: Flags) -> tuple[int, int]:
    """The order up to which the search goes unasked, and the highest that leaves enough rows."""
    runs = run_lengths(present)[present]
    rows = np.cumsum(np.bincount(runs)[::-1])[::-1][: MOST_LAGS + 1]
    orders = np.arange(len(rows))
    possible = rows >= 2 * orders + 4
    usual = possible & (orders <= min(len(runs) / 5, 10 * math.log10(len(runs)))) & (2 * rows >= len(runs))
    return int(usual.sum()) - 1, int(possible.sum()) - 1


def window_of(present: Flags, top: int) -> EstimationWindow:
    before, after = run_lengths(present), run_lengths(present[::-1])[::-1]
    return EstimationWindow(
        top, np.flatnonzero(before >= top), np.flatnonzero((before < top) & (after >= top))[::-1].copy()
    )
