"""Histograms whose bins all have one width."""

import math
from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.codes import log_multinomial_complexity, log_star
from dnml.families.histogram.model.candidate import MOST_BINS, Binning, counts_below
from dnml.families.histogram.model.grids import Axis


def equal_width_candidate(ordered: Floats, edges: Floats) -> Binning:
    n, bins, counts = len(ordered), len(edges) - 1, np.diff(counts_below(ordered, edges))
    held = counts[counts > 0]
    fit = n * math.log((edges[-1] - edges[0]) / bins) + float(held @ np.log(n / held))
    return Binning(edges, counts, {"fit": fit, "heights": log_multinomial_complexity(n, bins), "edges": log_star(bins)})


def equal_width_candidates(axis: Axis, sizes: Sequence[int] | None) -> dict[int, Binning]:
    """Each bin holds a whole number of recording steps. Otherwise some would hold one more, and look like peaks."""
    cells, found = axis.cells, {}
    for bins in sizes or range(1, min(MOST_BINS, cells, max(10, len(axis.sample.ordered) // 2)) + 1):
        steps = -(-cells // bins)
        if sizes or -(-cells // steps) == bins:
            high = max(axis.high, axis.low + bins * steps * axis.sample.step)
            found[bins] = equal_width_candidate(axis.sample.ordered, np.linspace(axis.low, high, bins + 1))
    return found
