"""The changes and the noise together, and the segmentations around the best one."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.changes.model.noise import COARSE_SHARE, OWN, RHOS, Noise, Signals
from dnml.families.changes.model.pruning import LEAST_ROWS, shortest_bounds, shortest_with
from dnml.families.changes.model.segments import GAUSSIAN, Sums, lengths_of, total_length
from dnml.numerics.stop import Stop

_MOST_ROUNDS = 6
_SHORT = 2_000
"""Up to so many rows, changes and autocorrelation are easily taken for each other, and more starts are cheap."""


class Segmentation(NamedTuple):
    length: float
    bounds: Ints
    noises: tuple[Noise, ...]

    @property
    def k(self) -> int:
        return len(self.bounds) - 2


def fit_changes(signals: Signals, stop: Stop, k: int | None = None) -> tuple[Segmentation, Segmentation]:
    """The best segmentation, with `k` changes if that is given, and the best with none.

    The exact search under given noise takes turns with the choice of noise under given changes.
    """
    n = signals.rows
    whole, blocks = np.array([0, n]), np.linspace(0, n, max(2, int(math.sqrt(n) / 2)) + 1).astype(np.int64)
    steady, local = signals.best_noises(whole, blocks)
    unchanged = Segmentation(total_length(signals.sums(steady), whole) + signals.offset(steady), whole, steady)
    found: dict[tuple[Noise, ...], Segmentation] = {}
    independent = tuple(noise._replace(rho=0.0, nu=OWN) for noise in local)
    for noises in (local, steady, independent):
        for _ in range(_MOST_ROUNDS):
            if noises in found:
                break
            fit = found[noises] = under(signals, noises, stop, k)
            noises = signals.best_noises(fit.bounds)[0] if fit.k else steady
        if n > _SHORT and min(fit.length for fit in found.values()) <= unchanged.length + 1e-6:
            break
    return min(found.values(), key=lambda fit: fit.length), unchanged


def under(signals: Signals, noises: tuple[Noise, ...], stop: Stop, k: int | None) -> Segmentation:
    sums = signals.sums(noises)
    bounds = shortest_bounds(sums, stop) if k is None else shortest_with(sums, k, stop)
    return Segmentation(total_length(sums, bounds) + signals.offset(noises), bounds, noises)


def wandering(fit: Segmentation, unchanged: Segmentation) -> list[bool]:
    """For each column, whether it has no level or line to come back to."""
    return [
        own.kind == GAUSSIAN and (own.rho == RHOS[-1] or (whole.rho == RHOS[-1] and own.rho > 0.5 and fit.k > 1))
        for own, whole in zip(fit.noises, unchanged.noises, strict=True)
    ]


def coarsened(noises: tuple[Noise, ...], chosen: list[bool]) -> tuple[Noise, ...]:
    coarse = Noise(variance=COARSE_SHARE, is_coarse=True)
    return tuple(coarse if is_chosen else noise for noise, is_chosen in zip(noises, chosen, strict=True))


def split_lengths(sums: Sums, start: int, end: int) -> tuple[Ints, Floats]:
    """Every place for one change between these rows, and the length of the two segments."""
    places = np.arange(start + LEAST_ROWS, end - LEAST_ROWS + 1)
    return places, lengths_of(sums, start, places) + lengths_of(sums, places, end)


def neighbours(sums: Sums, bounds: Ints, sizes: Collection[int]) -> Iterator[Ints]:
    """Those with these numbers of changes, by dropping the weakest change or adding the strongest, one at a time."""

    @cache
    def best_split(start: int, end: int) -> tuple[float, int]:
        places, lengths = split_lengths(sums, start, end)
        if not len(places):
            return math.inf, start
        return float(lengths.min() - lengths_of(sums, start, end)[0]), int(places[lengths.argmin()])

    if len(bounds) - 2 in sizes:
        yield bounds
    yield from (own for own in _fewer(sums, bounds, min(sizes)) if len(own) - 2 in sizes)
    yield from (own for own in _more(best_split, bounds.tolist(), max(sizes)) if len(own) - 2 in sizes)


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
