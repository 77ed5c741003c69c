"""The best cuts on one grid for every number of bins (Kontkanen and Myllymäki 2007)."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.numerics.kernel import kernel


class BestCuts(NamedTuple):
    """Entry k - 1 of `fit` and `cuts` is for k bins."""

    fit: Floats
    cuts: Floats
    """The nats that say which boundaries are cut."""
    previous: Ints

    def boundaries(self, bins: int) -> list[int]:
        path = [len(self.previous) - 1]
        for k in range(bins - 1, -1, -1):
            path.append(int(self.previous[path[-1], k]))
        return path[::-1]


def partitions(boundaries: Floats, below: Floats, most: int) -> BestCuts:
    """`below` counts the values under each boundary."""
    inner = len(boundaries) - 2
    shape = (len(boundaries), min(most, inner + 1))
    least, previous = np.full(shape, np.inf), np.zeros(shape, np.int64)
    _fill_least(boundaries, below, least, previous)
    # ln binom(inner, k - 1), held at its peak: past that it would reward further cuts.
    made = np.arange(1, shape[1])
    cuts = np.concatenate([[0.0], np.cumsum(np.maximum(0, np.log((inner - made + 1) / made)))])
    return BestCuts(least[-1].copy(), cuts, previous)


@kernel
def _fill_least(boundaries: Floats, below: Floats, least: Floats, previous: Ints) -> None:
    n, most = below[-1], least.shape[1]
    for b in range(1, len(boundaries)):
        here, origin = least[b], previous[b]
        for a in range(b):
            held = below[b] - below[a]
            cost = held * (math.log(boundaries[b] - boundaries[a]) + math.log(n / held)) if held > 0 else 0.0
            if a == 0:
                here[0] = cost
            there = least[a]
            for k in range(min(a, most - 1)):
                if there[k] + cost < here[k + 1]:
                    here[k + 1] = there[k] + cost
                    origin[k + 1] = a
