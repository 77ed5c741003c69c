"""Whether any law fits: the best one's code against a histogram's, which can take any shape."""

import math

import numpy as np

from dnml.binning.candidate import Binning
from dnml.binning.grids import axis_of
from dnml.binning.search import axes_of, binnings
from dnml.families.distribution.model.fitting import FittedLaw, complexity
from dnml.families.distribution.model.laws import LAWS
from dnml.numerics.sample import Sample


def nats_saved_by_histogram(fit: FittedLaw, sample: Sample) -> float:
    """Negative if the law is shorter. Heaping is no fault of a law, so both then send only the nearest heap."""
    best, likelihood = _shortest(sample, None), fit.log_likelihood
    if heaps := best.heaps:
        tallied, law = heaps.tallied, fit.frozen()
        ends = heaps.lower_edges(tallied.values), heaps.lower_edges(tallied.values + 1)
        masses = np.maximum(law.cdf(ends[1]) - law.cdf(ends[0]), law.sf(ends[0]) - law.sf(ends[1]))
        best, likelihood = _shortest(tallied, 0), float(tallied.counts @ np.log(np.maximum(masses, 1e-300)))
    return fit.complexity - likelihood - best.length - _range_length(sample)


def _shortest(sample: Sample, precision: float | None) -> Binning:
    return min(binnings(axes_of(axis_of(sample), precision)).values(), key=lambda binning: binning.length)


def _range_length(sample: Sample) -> float:
    """A histogram is named as a law is. Its two ends cost what a normal's parameters do, and are placed more finely."""
    normal, shares, n = LAWS["normal"], sample.counts / sample.n, sample.n
    placed = complexity(normal, normal.estimate(sample.values, shares), n, float(shares @ np.abs(sample.values)))
    return math.log(14) + placed + math.log(min(n, len(sample.values)))
