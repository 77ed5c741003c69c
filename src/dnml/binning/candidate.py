"""A histogram with its code length."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.binning.heaps import Heaps
from dnml.numerics.sample import Sample

MOST_BINS = 1_000


class Binning(NamedTuple):
    edges: Floats
    counts: Ints
    terms: Mapping[str, float]
    """`fit` is minus the log-likelihood, as a density."""
    heaps: Heaps | None

    @property
    def length(self) -> float:
        return sum(self.terms.values())

    @property
    def log_likelihood(self) -> float:
        return -self.terms["fit"] - self.terms.get("heaping", 0)


def counts_below(sample: Sample, edges: Floats) -> Ints:
    """As in `numpy.histogram`, the last bin holds its upper edge."""
    below = sample.totals[np.searchsorted(sample.values, edges)]
    below[0], below[-1] = 0, sample.n
    return below
