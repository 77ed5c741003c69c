"""What is taken out of a series before its lags are fitted: each sequence's level and scale, seasons and a trend."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from dnml.arrays import Floats, Ints
from dnml.records import stored
from dnml.series.pattern import Pattern
from dnml.series.regression import Lagged
from dnml.series.seasons import find_pattern

_LEAST_FOR_SCALE = 5


class Stack(NamedTuple):
    """Sequences end to end, each in time order."""

    values: Floats
    sequences: Ints
    """Rising from 0."""
    times: Ints

    @property
    def places(self) -> Ints:
        """Of the rows, once a gap stands between sequences."""
        return np.arange(len(self.values)) + self.sequences

    @property
    def ends(self) -> Ints:
        return np.cumsum(np.bincount(self.sequences))

    def spaced(self, values: Floats) -> Floats:
        """With those gaps, so that no lag reaches into another sequence."""
        return np.insert(values, self.ends[:-1], np.nan) if self.sequences[-1] else values

    def lagged(self, values: Floats) -> Lagged:
        return Lagged(self.spaced(values), self.spaced_times())

    def spaced_times(self) -> Ints:
        return np.insert(self.times, self.ends[:-1], self.times.min()) if self.sequences[-1] else self.times

    def means(self, values: Floats) -> Floats:
        """By sequence, without blanks; 0 for a sequence that has nothing else."""
        counts = np.bincount(self.sequences, ~np.isnan(values))
        return np.bincount(self.sequences, np.nan_to_num(values)) / np.maximum(counts, 1)


@stored("baseline")
@dataclass(frozen=True, eq=False)
class Baseline:
    """A value is level + scale * (pattern + what the lags describe)."""

    levels: Floats
    scales: Floats
    """Both by sequence."""
    pattern: Pattern

    def removed(self, stack: Stack) -> Floats:
        own = stack.sequences
        return (stack.values - self.levels[own]) / self.scales[own] - self.pattern.at(stack.times)

    def restored(self, rest: Floats, sequences: Ints, times: Ints) -> Floats:
        return self.levels[sequences] + self.scales[sequences] * (rest + self.pattern.at(times))


def fit_baseline(stack: Stack, period: float | None, trend: bool | None) -> Baseline:
    """A `period` or `trend` of None is chosen."""
    baseline = _levelled(stack)
    if period == 0 and trend is False:
        return baseline
    rest = baseline.removed(stack)
    centre, unit = np.nanmean(rest), float(np.nanstd(rest)) or 1.0
    found = find_pattern(stack.spaced((rest - centre) / unit), stack.spaced_times(), period, trend)
    baseline = replace(baseline, pattern=replace(found, waves=found.waves * unit, slope=found.slope * unit))
    if found and baseline.levels.any():
        # A sequence that covers only a part of the trend or season took some of it for its level.
        return replace(baseline, levels=baseline.levels + baseline.scales * stack.means(baseline.removed(stack)))
    return baseline


def _levelled(stack: Stack) -> Baseline:
    """Sequences have levels, and then scales, of their own if that shortens the code."""
    count = int(stack.sequences[-1]) + 1
    common = Baseline(np.zeros(count), np.ones(count), Pattern())
    if count == 1:
        return common
    levels, counts = stack.means(stack.values), np.bincount(stack.sequences, ~np.isnan(stack.values))
    scales = np.sqrt(stack.means((stack.values - levels[stack.sequences]) ** 2))
    forms = [common, replace(common, levels=levels)] if scales.any() else [common]
    if scales.all() and counts.min() >= _LEAST_FOR_SCALE:
        forms.append(Baseline(levels, scales / np.exp(np.average(np.log(scales), weights=counts)), Pattern()))
    lengths = []
    for parameters, form in enumerate(forms):
        rest = form.removed(stack)
        lagged = stack.lagged((rest - np.nanmean(rest)) / (unit := np.nanstd(rest)))
        units = np.log(unit * stack.spaced(form.scales[stack.sequences])[lagged.rows]).sum()
        lengths.append(lagged.length() + units + parameters * (np.log1p(counts).sum() + count) / 2)
    return forms[int(np.argmin(lengths))]


def start_of(values: Floats, pattern: Pattern, rows: int) -> int:
    """Where new values lie on the count of the `rows` fitted ones: at their start, after their end, or between."""
    is_present, n = ~np.isnan(values), len(values)
    course, size = pattern.at(np.arange(rows + n)), next_fast_len(rows + n, real=True)

    def sliding(long: Floats, short: Floats) -> Floats:
        return irfft(rfft(long, size) * rfft(short, size).conj(), size)[: rows + 1]

    present = np.nan_to_num(values)
    squares = present @ present - 2 * sliding(course, present) + sliding(course**2, is_present * 1.0)
    lengths = is_present.sum() / 2 * np.log(np.maximum(squares, 1e-12 * (present @ present) + 1e-300))
    lengths[1:-1] += math.log(20 * rows)
    return int(lengths.argmin())
