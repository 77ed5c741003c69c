"""One column in rising order, and the precision with which it was recorded."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dnml.arrays import Floats, Ints

_DOUBLE_NOISE, _SINGLE_NOISE = 1e-14, 1.2e-7
_ARITHMETIC_NOISE = 1e-8


@dataclass(frozen=True, eq=False)
class Sample:
    ordered: Floats
    """One for each row, whatever its weight."""
    values: Floats
    """The different ones. Those that differ by float noise count as one."""
    counts: Ints
    step: float
    """Every gap between values is a multiple of it; 0 if there is no such step."""

    @cached_property
    def totals(self) -> Ints:
        """How many lie below each value, and then how many in all."""
        return np.append(0, self.counts.cumsum())

    @property
    def n(self) -> int:
        return int(self.totals[-1])

    def at_ranks(self, ranks: Ints) -> Floats:
        return self.values[np.searchsorted(self.totals, ranks, side="right") - 1]


def tallied(numbers: Floats, weights: Ints) -> Sample:
    """Each number as often as its weight says."""
    sample = sample_of(numbers[weights > 0])
    places = np.searchsorted(sample.values, numbers[weights > 0], side="right") - 1
    return replace(sample, counts=np.bincount(places, weights[weights > 0]).astype(np.int64))


def sample_of(numbers: Floats) -> Sample:
    ordered = np.sort(numbers)
    n = len(ordered)
    # The bulk sets the noise near 0, so that one far value does not blur the rest.
    bulk = max(abs(ordered[n // 20]), abs(ordered[-1 - n // 20]))
    noise = _DOUBLE_NOISE * np.maximum(np.abs(ordered), bulk)
    gaps, loose = np.diff(ordered), _ARITHMETIC_NOISE * (ordered[-1 - n // 20] - ordered[n // 20])
    # Cancellation leaves more noise than rounding does. It shows as tiny gaps, large ones, and none between.
    if ((gaps > noise[1:]) & (gaps <= loose)).any() and 4 <= (gaps > loose).sum() == (gaps > 1e4 * loose).sum():
        noise = np.maximum(noise, loose)
    firsts = np.flatnonzero(np.concatenate([[True], gaps > noise[1:], [True]]))
    if len(firsts) <= n and (ordered[firsts[1:] - 1] - ordered[firsts[:-1]] > 2 * noise[firsts[:-1]]).any():
        # A long chain of tiny gaps is real spread, far from the origin.
        firsts = np.flatnonzero(np.concatenate([[True], gaps > 0, [True]]))
    values, noise = ordered[firsts[:-1]], noise[firsts[:-1]]
    if len(values) < 2:
        return Sample(ordered, values, np.diff(firsts), 0.0)
    step = _common_step(values, noise)
    if max(-values[0], values[-1]) < 1e38 and (values.astype(np.float32) == values).all() and (values % 1).any():
        step = max(step, _common_step(values, noise * (_SINGLE_NOISE / _DOUBLE_NOISE)))
    return Sample(ordered, values, np.diff(firsts), step)


def _common_step(values: Floats, noise: Floats) -> float:
    """Euclid's algorithm on the gaps, with a bound on the error carried along. It assumes no unit."""
    gaps, errors = np.diff(values), 2 * np.maximum(noise[1:], noise[:-1])
    if values[0] % 1 == 0 and max(-values[0], values[-1]) < 2**53 and not (values % 1).any():
        return float(np.gcd.reduce(gaps.astype(np.int64)))
    step, error = float(gaps.min()), float(errors[gaps.argmin()])
    while step > 100 * error:
        multiples = np.rint(gaps / step)
        remainders, slack = np.abs(gaps - multiples * step), errors + multiples * error
        if not (off := np.flatnonzero(remainders > slack)).size:
            sure = slack < step / 4
            return float(gaps[sure].sum() / multiples[sure].sum()) if sure.mean() > 0.5 else 0.0
        surest = off[slack[off].argmin()]
        step, error = float(remainders[surest]), float(slack[surest])
    return 0.0
