"""What a segmentation says, in the data's units."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.changes.model import segments as seg
from dnml.families.changes.model.fitting import savings_of, split_lengths
from dnml.families.changes.model.noise import Segmentation, Signal, Signals

_TAIL = 0.025


class Course(NamedTuple):
    """One column through its segments. NaN marks a segment without a value."""

    bounds: Ints
    counts: Floats
    levels: Floats
    """At mid-segment."""
    slopes: Floats
    """Per row, and 0 where a level is shorter than a line."""
    deviations: Floats

    def means(self) -> Floats:
        sizes, middles = np.diff(self.bounds), (self.bounds[:-1] + self.bounds[1:] - 1) / 2
        offsets = np.arange(self.bounds[-1]) - np.repeat(middles, sizes)
        return np.repeat(self.levels, sizes) + np.repeat(self.slopes, sizes) * offsets

    def ends(self) -> tuple[Floats, Floats]:
        """The mean at the first and at the last row of each segment."""
        reach = self.slopes * (np.diff(self.bounds) - 1) / 2
        return self.levels - reach, self.levels + reach

    def shifts(self, rho: float, has_variance: bool) -> dict[str, Floats]:
        """At each change, the squares of the differences, in standard errors."""
        (first, last), is_line = self.ends(), self.slopes != 0
        # Segments without noise would otherwise differ in the spread of their rounding errors.
        deviations = self.deviations + 1e-12 * np.nanmax(np.abs(self.levels) + self.deviations)
        with np.errstate(divide="ignore", invalid="ignore"):
            errors = deviations**2 * min((1 + rho) / (1 - rho), 20) / self.counts
            at_ends, of_slopes = errors * (1 + 3 * is_line), errors * 12 / self.counts**2
            squares = {
                "level": (first[1:] - last[:-1] - self.slopes[:-1]) ** 2 / (at_ends[1:] + at_ends[:-1]),
                "trend": np.diff(self.slopes) ** 2 / (of_slopes[1:] + of_slopes[:-1]),
                "spread": 2 * has_variance * np.diff(np.log(deviations)) ** 2
                / (1 / self.counts[1:] + 1 / self.counts[:-1]),
            }  # fmt: skip
        return {name: np.nan_to_num(own) for name, own in squares.items()}


def course_of(signals: Signals, fit: Segmentation, j: int) -> Course:
    """Of a column of numbers. The levels and lines are those of ordinary least squares."""
    column, noise = signals.columns[j], fit.noises[j]
    bounds = fit.bounds[[0, -1]] if noise.is_steady else fit.bounds
    sizes, is_present = np.diff(bounds), ~np.isnan(column.values)
    shown = column.values if column.shown is None else column.shown

    def totals(values: Floats) -> Floats:
        return np.add.reduceat(np.where(is_present, values, 0), bounds[:-1])

    counts, is_line = totals(np.ones(signals.rows)), np.zeros(len(sizes), bool)
    if noise.kind == seg.GAUSSIAN:
        sums = signals.sums_of([(column, noise)])
        for i, (start, end) in enumerate(pairwise(bounds.tolist())):
            if counts[i] > 1:
                level, line = seg.gaussian_lengths(*sums, 0, start, end, counts[i])
                is_line[i] = line < level
    with np.errstate(divide="ignore", invalid="ignore"):
        times = np.arange(signals.rows, dtype=float) - np.repeat((bounds[:-1] + bounds[1:] - 1) / 2, sizes)
        means, middles = totals(shown) / counts, totals(times) / counts
        times, left = times - np.repeat(middles, sizes), shown - np.repeat(means, sizes)
        slopes = np.where(is_line, totals(times * left) / totals(times**2), 0.0)
        squares = totals((left - np.repeat(slopes, sizes) * times) ** 2)
        deviations = np.sqrt(squares / np.where(counts > 0, np.maximum(counts - 1 - is_line, 1), 0))
    return Course(bounds, counts, means - slopes * middles, slopes, deviations)


def counts_of(column: Signal, bounds: Ints) -> Ints:
    """(segments, categories)."""
    rows = np.flatnonzero(~np.isnan(column.values))
    cells = (np.searchsorted(bounds, rows, side="right") - 1) * column.levels + column.present.astype(np.int64)
    return np.bincount(cells, minlength=(len(bounds) - 1) * column.levels).reshape(-1, column.levels)


def shifts_of_shares(counts: Ints) -> Floats:
    """At each change, Pearson's chi-square per degree of freedom."""
    sizes, both = counts.sum(axis=1), counts[1:] + counts[:-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.nansum(np.diff(counts / sizes[:, None], axis=0) ** 2 / both, axis=1)
    return squares * sizes[1:] * sizes[:-1] / np.maximum(np.count_nonzero(both, axis=1) - 1, 1)


def evidence_of(signals: Signals, fit: Segmentation) -> tuple[Ints, Floats]:
    """With the other changes held: each one's 95% interval, as (changes, 2) rows, and the nats that it saves."""
    intervals = np.zeros((fit.k, 2), np.int64)
    if not fit.k:
        return intervals, np.zeros(0)
    sums, bounds = signals.sums(fit.noises), fit.bounds.tolist()
    for i, (start, place, end) in enumerate(zip(bounds, bounds[1:], bounds[2:], strict=False)):
        places, lengths = split_lengths(sums, start, end)
        mass = np.exp(lengths.min() - lengths).cumsum()
        low, high = places[np.searchsorted(mass, [_TAIL * mass[-1], (1 - _TAIL) * mass[-1]])]
        intervals[i] = min(low, place), max(high, place)
    if fit.k == 1 and not any(noise.is_coarse for noise in fit.noises):
        return intervals, np.array([signals.unchanged.length - fit.length])
    return intervals, savings_of(sums, fit.bounds) - seg.change_cost(signals.rows)
