"""The sets of places at which a histogram may be cut."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.binning.heaps import Heaps
from dnml.numerics.sample import Sample

MOST_CELLS = 1_024
_NEIGHBOURS, _MOST_VOIDS = 10, 32


class Axis(NamedTuple):
    sample: Sample
    grain: float
    """The width given to a repeated value: the recording step or, if more, a short gap between values."""
    low: float
    high: float
    cells: int
    """The most bins that the recording precision allows."""
    heaps: Heaps | None = None

    @property
    def precision(self) -> float:
        return self.heaps.precision if self.heaps else self.sample.step

    @property
    def heaping(self) -> dict[str, float]:
        """Its term of the code length, if any."""
        return {"heaping": self.heaps.length} if self.heaps else {}

    def stretched(self, edges: Floats) -> Floats:
        return self.heaps.stretched(edges) if self.heaps else edges


def axis_of(sample: Sample) -> Axis:
    values, step = sample.values, sample.step
    if len(values) == 1:
        grain = max(1.0, 1e-9 * abs(values[0]))
        return Axis(sample, grain, values[0] - grain / 2, values[0] + grain / 2, 1)
    grain = float(np.quantile(np.diff(values), 0.25, method="lower"))
    if step:
        grain = step * (2 * ((round(grain / step) - 1) // 2) + 1) if len(values) > 8 else step
    low, high = sample.ordered[0] - grain / 2, sample.ordered[-1] + grain / 2
    finest = step or 4 * np.spacing(max(-low, high))
    return Axis(sample, grain, low, high, max(1, round(min((high - low) / finest, 2.0**62))))


def grids(axis: Axis) -> Iterator[Floats]:
    """Coarse to fine, evenly spaced in value and in rank. A cut on a coarse grid costs fewer nats."""
    if axis.heaps:
        yield from _between_heaps(axis, axis.heaps)
        return
    if axis.cells <= MOST_CELLS:
        yield np.linspace(axis.low, axis.high, axis.cells + 1)
    finest = min(MOST_CELLS, 12 * math.sqrt(axis.sample.n), axis.cells - 1)
    totals, voids = np.cumsum(axis.sample.counts), _void_edges(axis.sample)
    for cells in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024):
        if cells <= finest:
            yield _snapped(axis, np.linspace(axis.low, axis.high, cells + 1)[1:-1])
            # These ranks crowd at both ends, where the density changes fastest.
            ranks = totals[-1] * np.sin(np.arange(1, cells) * np.pi / (2 * cells)) ** 2
            yield _snapped(axis, np.concatenate([_cuts_beside(axis, np.searchsorted(totals, ranks)), voids]))


def _between_heaps(axis: Axis, heaps: Heaps) -> Iterator[Floats]:
    """The grids of the cells' numbers, with cuts around the spikes."""
    for grid in grids(axis_of(heaps.tallied)):
        cuts = np.unique(np.append(heaps.lower_edges(np.rint(grid[1:-1] + 0.5)), heaps.spike_edges))
        cuts = cuts[(cuts > axis.low + heaps.step / 4) & (cuts < axis.high - heaps.step / 4)]
        yield np.concatenate([[axis.low], cuts[np.diff(cuts, prepend=-np.inf) > heaps.step / 4], [axis.high]])


def _cuts_beside(axis: Axis, places: np.ndarray) -> Floats:
    """Half way to the next value. A repeated value is cut out on both sides, so that it can have its own bin."""
    values = axis.sample.values
    here, repeated = values[places], axis.sample.counts[places] > 1
    above = (values[np.minimum(places + 1, len(values) - 1)] - here) / 2
    below = (here - values[np.maximum(places - 1, 0)]) / 2
    above = np.where(repeated, np.minimum(above, axis.grain / 2), above)
    return np.concatenate(
        [(here + above)[above > 0], (here - np.minimum(below, axis.grain / 2))[repeated & (below > 0)]]
    )


def _void_edges(sample: Sample) -> Floats:
    """Where the values stop short, as they do before a far one."""
    values, m = sample.values, _NEIGHBOURS
    if len(values) <= m + 1:
        return np.empty(0)
    gaps, spans, edges = np.diff(values), values[m:] - values[:-m], []
    for gap, span, end, side in ((gaps[m:], spans[:-1], values[m:-1], 1), (gaps[:-m], spans[1:], values[1:-m], -1)):
        voids = np.flatnonzero(gap > 5 * span)
        voids = voids[np.argsort(-gap[voids])[:_MOST_VOIDS]]
        edges.append(end[voids] + side * span[voids] / (2 * m))
    return np.concatenate(edges)


def _snapped(axis: Axis, cuts: Floats) -> Floats:
    """All boundaries, ends included. With a recording step, cuts fall half way between values that can occur."""
    margin = 0.0
    if step := axis.sample.step:
        origin, margin = axis.sample.values[len(axis.sample.values) // 2] + step / 2, step / 2
        # The nudge makes a tie fall the same way in any units.
        cuts = origin + step * np.floor((cuts - origin) / step + 0.501)
    return np.unique(
        np.concatenate([[axis.low, axis.high], cuts[(cuts > axis.low + margin) & (cuts < axis.high - margin)]])
    )
