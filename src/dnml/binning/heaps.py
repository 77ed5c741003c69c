"""Values that pile up at evenly spaced places, because some were rounded more coarsely than others.

The axis is divided into cells, one around each heap. A histogram sends a value's cell, and one law that all cells share
sends its place in the cell. So heaps need no bins of their own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, gammaln

from dnml.arrays import Flags, Floats, Ints
from dnml.numerics.sample import Sample

_COMMONEST = (4, 8, 16, 32)
"""How many of the commonest values suggest a spacing. Fewer show a coarser rounding."""
_STRENGTHS = 4.0 ** np.arange(-1, 11)
_SPIKE_RATIO, _STANDARD_ERRORS, _LEAST_HEAPS = 3, 3, 4
_ZONES = 20
"""Of a cell, within which its density counts as level."""
_NUDGE = 1e-6
"""Makes a value half way between two heaps fall the same way in any units."""


class PlaceLaw(NamedTuple):
    """A place's probability is the `floor`, plus its excess if it is listed."""

    places: Floats
    excesses: Floats
    floor: float
    length: float


@dataclass(frozen=True, eq=False)
class Heaps:
    """A site is a value that can be recorded. Sites are numbered from `origin`."""

    sample: Sample
    origin: float
    step: float
    """Between sites."""
    centre: float
    """Of cell 0, in sites."""
    period: float
    """In sites. It is no whole number if the values were converted from other units and rounded again."""

    @property
    def precision(self) -> float:
        return self.period * self.step

    @cached_property
    def sites(self) -> Floats:
        return np.rint((self.sample.values - self.origin) / self.step)

    @cached_property
    def cells(self) -> Floats:
        return self._cell_of(self.sites)

    @cached_property
    def tallied(self) -> Sample:
        """The numbers of the cells, as a sample."""
        cells, firsts = np.unique(self.cells, return_index=True)
        return Sample(cells, cells, np.add.reduceat(self.sample.counts, firsts), 1.0)

    def lower_edges(self, cells: Floats) -> Floats:
        return self.origin + self.step * (np.ceil(self.centre + (cells - 0.5 - _NUDGE) * self.period) - 0.5)

    @cached_property
    def is_spike(self) -> Flags:
        """For each value, whether it towers over all others within two cells. Rounding does not explain that."""
        counts, sites, reach = self.sample.counts, self.sites, 2 * self.period + 1
        found = np.zeros(len(counts), bool)
        for j in np.argsort(-counts, kind="stable")[: _COMMONEST[-1]]:
            first, last = np.searchsorted(sites, [sites[j] - reach, sites[j] + reach])
            rival = np.delete(counts[first:last], j - first).max(initial=1)
            found[j] = counts[j] > _SPIKE_RATIO * rival and _clearly_more(counts[j], rival)
        return found

    @property
    def spike_edges(self) -> Floats:
        return (self.sample.values[self.is_spike, None] + [-self.step / 2, self.step / 2]).ravel()

    def stand_out(self) -> bool:
        """Whether the heaps outweigh the sites on both sides of them. Real modes, however regular, have shoulders."""
        sites, counts = self.sites[~self.is_spike], self.sample.counts[~self.is_spike]
        is_heap = self._place_of(sites) == 0
        if np.count_nonzero(is_heap & (counts > 1)) < _LEAST_HEAPS:
            return False
        has_heap = {side: self._place_of(sites + side) == 0 for side in (-1, 1)}
        return all(
            _clearly_more(counts[is_heap & ~has_heap[side]].sum(), counts[~is_heap & has_heap[-side]].sum())
            for side in (-1, 1)
        )

    def stretched(self, edges: Floats) -> Floats:
        """Edges on an axis where each cell keeps its width, and shares it among its sites by their probability."""
        law = self._law
        above = np.ceil((edges - self.origin) / self.step - _NUDGE)
        place = self._place_of(above)
        below = np.append(0, law.excesses.cumsum())[np.searchsorted(law.places, place)]
        share = below + law.floor * (place + self._reach)
        return self.precision * (self._cell_of(above) + share)

    @cached_property
    def length(self) -> float:
        """What the places add to a density on the stretched axis. It is negative where heaping pays."""
        law = self._law
        chances = law.floor + law.excesses[np.searchsorted(law.places, self._place_of(self.sites[self.is_spike]))]
        length = law.length - float(self.sample.counts[self.is_spike] @ np.log(chances))
        # The period and the centre are named by two of the values.
        naming = 2 * math.log(len(self.sites)) + math.log(2)
        return length - max(0.0, self._saved_by_tilting()) - self.sample.n * math.log(self.period) + naming

    def _saved_by_tilting(self) -> float:
        """Where the density rises, a cell's upper places are likelier. The cells' counts, sent first, say how much."""
        counts, (cells, which) = self.sample.counts * ~self.is_spike, np.unique(self.cells, return_inverse=True)
        totals = np.bincount(which, counts)
        if len(cells) < 3 or not totals.any():
            return 0.0
        slopes = np.gradient(np.log1p(totals), cells)
        shape = np.column_stack([slopes, np.gradient(slopes, cells) / 2])
        # The shared law already holds the mean shape. The end cells may be cut short, and stay as they are.
        shape -= totals @ shape / totals.sum()
        shape[[0, -1]] = 0
        offsets, zone = np.unique(np.rint(_ZONES * self._place_of(self.sites) / self.period), return_inverse=True)
        tilts = shape @ np.array([offsets / _ZONES, (offsets / _ZONES) ** 2])
        normalisers = np.exp(tilts) @ np.bincount(zone, counts) / totals.sum()
        return float(counts @ tilts[which, zone] - totals @ np.log(normalisers))

    @cached_property
    def _law(self) -> PlaceLaw:
        """Whether a value is on the heap and, if not, where, under a Dirichlet prior. Spikes are left out."""
        places, which = np.unique(np.append(0, self._place_of(self.sites)), return_inverse=True)
        counts = np.bincount(which, np.append(0, self.sample.counts * ~self.is_spike))
        heaped, others = counts[which[0]], np.delete(counts, which[0])
        (held, repeats), rest = np.unique(others, return_counts=True), others.sum()
        each = _STRENGTHS[:, None] / (self._places - 1)
        lengths = gammaln(_STRENGTHS + rest) - gammaln(_STRENGTHS) - (gammaln(each + held) - gammaln(each)) @ repeats
        length = lengths.min() + math.log(len(_STRENGTHS)) + math.log(math.pi) - betaln(heaped + 0.5, rest + 0.5)
        strength, on_heap = _STRENGTHS[lengths.argmin()], (heaped + 0.5) / (heaped + rest + 1)
        unit = (1 - on_heap) / (rest + strength)
        floor = unit * strength / (self._places - 1)
        return PlaceLaw(places, np.where(places == 0, on_heap - floor, unit * counts), float(floor), float(length))

    @property
    def _reach(self) -> int:
        return math.ceil(self.period / 2 - _NUDGE) if self.period % 1 else int(self.period // 2)

    @property
    def _places(self) -> float:
        return 2 * self._reach + 1 if self.period % 1 else self.period

    def _cell_of(self, sites: Floats) -> Floats:
        return np.floor((sites - self.centre) / self.period + 0.5 + _NUDGE)

    def _place_of(self, sites: Floats) -> Floats:
        return sites - np.rint(self.centre + self._cell_of(sites) * self.period)


def heaps_at(sample: Sample, step: float, precision: float) -> Heaps:
    """Around the multiples of a given precision."""
    period = round(precision / step, 6) if sample.step else math.ceil(precision / step)
    origin, step = float(sample.values[sample.counts.argmax()]), step if sample.step else precision / period
    centre = round((round(origin / precision) * precision - origin) / step, 6)
    return Heaps(sample, origin, step, centre if period % 1 else round(centre), period)


def likely_heaps(sample: Sample, step: float) -> Iterator[Heaps]:
    """At the spacings of the commonest values. `step` is the width of a repeated value."""
    repeated = np.flatnonzero(sample.counts > 1)
    if len(repeated) < _LEAST_HEAPS:
        return
    ranked = repeated[np.argsort(-sample.counts[repeated], kind="stable")]
    values, tried = sample.values[ranked], set[tuple[float, float, float]]()
    for commonest in _COMMONEST:
        gaps = np.diff(np.sort(values[:commonest]))
        spacings, times = np.unique(np.maximum(1, np.rint(gaps / step)), return_counts=True)
        period = float(spacings[times.argmax()])
        own = step if sample.step else float(gaps[np.abs(gaps / step - period).argmin()]) / period
        sites = np.rint((values - values[0]) / own)
        # The commonest value may be a true spike, away from the heaps.
        lattices = [(centre % spacing, spacing) for centre in sites[:2].tolist() for spacing in (period, 2 * period)]
        if sample.step and (near := gaps[np.abs(gaps / step - period) < 1.5] / step).std() > 0.1:
            lattices += _drifting(sites, sample.counts[ranked], float(near.mean()))
        for centre, spacing in lattices:
            if spacing > 1.1 and (key := (round(own / step, 9), round(centre, 2), round(spacing, 4))) not in tried:
                tried.add(key)
                if (heaps := Heaps(sample, float(values[0]), own, centre, spacing)).stand_out():
                    yield heaps


def _drifting(sites: Floats, counts: Ints, period: float) -> list[tuple[float, float]]:
    """The centre and period of converted values, by least squares on ever more cells."""
    centre, reach, weights = 0.0, 4, np.sqrt(np.minimum(counts, counts[1]))
    while reach * period < 4 * np.abs(sites).max():
        cells = np.rint((sites - centre) / period)
        near = (np.abs(cells) <= reach) & (np.abs(sites - centre - cells * period) <= 1)
        if len(np.unique(cells[near])) > 2:
            period, centre = np.polyfit(cells[near], sites[near], 1, w=weights[near]).tolist()
        reach *= 2
    return [(centre, period)] if abs(period - round(period)) > 1e-3 else []


def _clearly_more(count: float, rival: float) -> bool:
    return count - rival > _STANDARD_ERRORS * math.sqrt(count + rival)
