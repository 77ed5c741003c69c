"""From joint log-densities to the probability of each group, a bounded number of rows at a time."""

from collections.abc import Iterator

import numpy as np

from dnml.arrays import Floats
from dnml.numerics.stop import Stop
from dnml.search.contract import FitFailed

_CELLS_AT_ONCE = 500_000


def posterior(log_joint: Floats) -> tuple[Floats, Floats]:
    """(rows, groups) probabilities, and each row's log-density."""
    peak = log_joint.max(axis=1, keepdims=True)
    shares = np.exp(log_joint - peak)
    totals = shares.sum(axis=1, keepdims=True)
    shares /= totals
    return shares, (peak + np.log(totals))[:, 0]


def chunks(rows: int, groups: int, stop: Stop) -> Iterator[slice]:
    step = max(1, _CELLS_AT_ONCE // groups)
    for first in range(0, rows, step):
        if stop[0]:
            raise FitFailed("interrupted")
        yield slice(first, first + step)
