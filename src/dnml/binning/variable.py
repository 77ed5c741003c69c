"""Histograms whose bins differ in width: the best over several grids."""

import math
from collections.abc import Sequence

import numpy as np

from dnml.binning.candidate import MOST_BINS, Binning, counts_below
from dnml.binning.grids import Axis, grids
from dnml.binning.partition import partitions
from dnml.codes import log_multinomial_complexity_by_recurrence, log_star


def variable_width_candidates(axis: Axis, sizes: Sequence[int] | None) -> dict[int, Binning]:
    """Without `sizes`, every number of bins until the curve has clearly turned."""
    n, places = axis.sample.n, list(grids(axis))
    below = [counts_below(axis.sample, grid) for grid in places]
    most = max(sizes) if sizes else min(MOST_BINS, max(32, 2 * round(n ** (1 / 3))))
    while True:
        found = [
            partitions(axis.stretched(grid), counts.astype(float), most)
            for grid, counts in zip(places, below, strict=True)
        ]
        lengths = np.full((len(found), max(len(each.fit) for each in found)), np.inf)
        for row, each in zip(lengths, found, strict=True):
            row[: len(each.fit)] = each.fit + each.cuts
        reached = lengths.shape[1]
        heights = log_multinomial_complexity_by_recurrence(n, reached)
        naming = [log_star(k + 1) + math.log(len(places)) for k in range(reached)]
        best = int((lengths.min(axis=0) + heights + naming).argmin()) + 1
        enough = best + max(5, best // 4)
        if sizes or enough <= most or most == MOST_BINS:
            break
        most = min(MOST_BINS, 3 * most)

    def candidate(k: int) -> Binning:
        grid = int(lengths[:, k - 1].argmin())
        each, path = found[grid], found[grid].boundaries(k)
        terms = {"fit": each.fit[k - 1], "heights": heights[k - 1], "edges": each.cuts[k - 1] + naming[k - 1]}
        terms = {name: float(v) for name, v in terms.items()} | axis.heaping
        return Binning(places[grid][path], np.diff(below[grid][path]), terms, axis.heaps)

    return {k: candidate(k) for k in sizes or range(1, enough + 1) if k <= reached}
