"""The changes and the noise together, and the segmentations around the best one."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.changes.model.noise import COARSE_SHARE, WANDERING, Noise, Segmentation, Signals
from dnml.families.changes.model.pruning import LEAST_ROWS, shortest_bounds, shortest_with
from dnml.families.changes.model.segments import GAUSSIAN, OWN, Sums, change_cost, lengths_of
from dnml.numerics.stop import Stop

_MOST_ROUNDS, _COARSER = 6, 16
_SHORT = 2_000
"""Up to so many rows, changes and autocorrelation are easily taken for each other, and more starts are cheap."""
_FEWER, _MORE = 10, 3
"""How far the table reaches on each side of the best number of changes."""


def fit_changes(signals: Signals, stop: Stop, alone: Sequence[Segmentation] = ()) -> Segmentation:
    """The exact search under given noise takes turns with the choice of noise under given changes.

    `alone` are the fits of the columns one by one.
    """
    best, tried, seen = signals.unchanged, set(), set()
    for noises in _starts(signals, alone):
        for _ in range(_MOST_ROUNDS):
            if noises in tried:
                break
            tried.add(noises)
            sums = signals.sums(noises)
            bounds = _searched(signals, sums, stop)
            if len(bounds) == 2 or bounds.tobytes() in seen:
                break
            seen.add(bounds.tobytes())
            fit = signals.scored(sums, noises, bounds)
            del sums
            (refit,) = signals.refitted([bounds])
            best, noises = min(best, refit, fit, key=_length), refit.noises
    return best


def _searched(signals: Signals, sums: Sums, stop: Stop) -> Ints:
    """Exactly or, if that takes too long, on a grid, from which each change then moves to its best row."""
    while (bounds := shortest_bounds(sums, stop, signals.grid)) is None:
        signals.grid *= _COARSER
    if signals.grid == 1:
        return bounds
    for i in range(1, len(bounds) - 1):
        places, lengths = split_lengths(sums, bounds[i - 1], bounds[i + 1])
        if len(places):
            bounds[i] = places[lengths.argmin()]
    # A sharp change between two points of the grid may have been found at both.
    while len(bounds) > 2 and (savings := savings_of(sums, bounds)).min() < change_cost(signals.rows):
        bounds = np.delete(bounds, savings.argmin() + 1)
    return bounds


def _starts(signals: Signals, alone: Sequence[Segmentation]) -> Iterator[tuple[Noise, ...]]:
    yield signals.local_noises
    if signals.rows <= _SHORT:
        yield signals.unchanged.noises
        yield tuple(noise._replace(rho=0.0, nu=OWN) for noise in signals.local_noises)
    if any(fit.k for fit in alone):
        # A change in one column of many would not pay for new segments in all.
        yield tuple(fit.noises[0]._replace(is_steady=not fit.k) for fit in alone)


def rivals_of(signals: Signals, best: Segmentation, sizes: Sequence[int] | None, stop: Stop) -> list[Segmentation]:
    """A fit of each size that was asked for, or of those near the best."""
    sums = signals.sums(best.noises)
    found = list(shortest_with(sums, sizes, stop) if sizes else _neighbours(sums, best.bounds))
    fits = [signals.scored(sums, best.noises, bounds) for bounds in found]
    del sums
    if is_coarse(best):
        return fits
    return [min(pair, key=_length) for pair in zip(signals.refitted(found), fits, strict=True)]


def wandering(fit: Segmentation) -> list[bool]:
    """For each column, whether it has no level or line to come back to."""
    return [noise.kind == GAUSSIAN and noise.rho >= WANDERING for noise in fit.noises]


def is_coarse(fit: Segmentation) -> bool:
    return any(noise.is_coarse for noise in fit.noises)


def fit_coarsely(signals: Signals, fit: Segmentation, chosen: Iterable[bool], stop: Stop) -> Segmentation:
    """With the `chosen` columns seen only in outline, and the others as in `fit`."""
    coarse = Noise(variance=COARSE_SHARE, is_coarse=True)
    noises = tuple(coarse if is_chosen else noise for noise, is_chosen in zip(fit.noises, chosen, strict=True))
    sums = signals.sums(noises)
    found = (signals.unchanged.bounds, _searched(signals, sums, stop))
    return min((signals.scored(sums, noises, bounds) for bounds in found), key=_length)


def _length(fit: Segmentation) -> float:
    return fit.length


def split_lengths(sums: Sums, start: int, end: int) -> tuple[Ints, Floats]:
    """Every place for one change between these rows, and the length of the two segments."""
    places = np.arange(start + LEAST_ROWS, end - LEAST_ROWS + 1)
    return places, lengths_of(sums, start, places) + lengths_of(sums, places, end)


def _neighbours(sums: Sums, bounds: Ints) -> Iterator[Ints]:
    """By dropping the weakest change or adding the strongest, one at a time. The whole series is always among them."""

    @cache
    def best_split(start: int, end: int) -> tuple[float, int]:
        places, lengths = split_lengths(sums, start, end)
        if not len(places):
            return math.inf, start
        return float(lengths.min() - lengths_of(sums, start, end)[0]), int(places[lengths.argmin()])

    k = len(bounds) - 2
    yield bounds
    yield from _fewer(sums, bounds, max(0, k - _FEWER))
    yield from _more(best_split, bounds.tolist(), k + _MORE)
    if k > _FEWER:
        yield bounds[[0, -1]]


def savings_of(sums: Sums, bounds: Ints) -> Floats:
    """What each change saves on its two segments, before its place is paid for."""
    own = lengths_of(sums, bounds[:-1], bounds[1:])
    return lengths_of(sums, bounds[:-2], bounds[2:]) - own[:-1] - own[1:]


def _fewer(sums: Sums, bounds: Ints, least: int) -> Iterator[Ints]:
    savings = savings_of(sums, bounds)
    while len(savings) > least:
        weakest = int(savings.argmin())
        bounds, savings = np.delete(bounds, weakest + 1), np.delete(savings, weakest)
        first = max(weakest - 1, 0)
        savings[first : weakest + 1] = savings_of(sums, bounds[first : weakest + 3])
        yield bounds


def _more(best_split: Callable[[int, int], tuple[float, int]], bounds: list[int], most: int) -> Iterator[Ints]:
    while len(bounds) - 2 < most:
        growth, place = min(map(best_split, bounds, bounds[1:]))
        if growth == math.inf:
            return
        bounds = sorted([*bounds, place])
        yield np.array(bounds)
