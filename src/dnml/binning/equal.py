"""Histograms whose bins all have one width."""

from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.binning.candidate import MOST_BINS, Binning, counts_below
from dnml.binning.grids import Axis
from dnml.codes import log_multinomial_complexity, log_star


def equal_width_candidate(axis: Axis, edges: Floats) -> Binning:
    n, bins, counts = axis.sample.n, len(edges) - 1, np.diff(counts_below(axis.sample, edges))
    widths = np.diff(axis.stretched(edges)) if axis.heaps else np.full(bins, (edges[-1] - edges[0]) / bins)
    held = counts[counts > 0]
    fit = float(held @ (np.log(widths[counts > 0]) + np.log(n / held)))
    terms = {"fit": fit, "heights": log_multinomial_complexity(n, bins), "edges": log_star(bins)}
    return Binning(edges, counts, terms | axis.heaping, axis.heaps)


def equal_width_candidates(axis: Axis, sizes: Sequence[int] | None) -> dict[int, Binning]:
    """Each bin holds a whole number of steps or heaps. Otherwise some would hold one more, and look like peaks."""
    cells, low, found = axis.cells, axis.low, {}
    if heaps := axis.heaps:
        cells, low = int(heaps.cells[-1] - heaps.cells[0]) + 1, float(heaps.lower_edges(heaps.cells[:1])[0])
    for bins in sizes or range(1, min(MOST_BINS, cells, max(10, axis.sample.n // 2)) + 1):
        steps = -(-cells // bins)
        if bins <= cells and (sizes or -(-cells // steps) == bins):
            high = max(axis.high, low + bins * steps * axis.precision)
            found[bins] = equal_width_candidate(axis, np.linspace(low, high, bins + 1))
    return found
