"""The best fits at each size, grown from the size below and checked against the size above.

The fits at a size depend on the data, the seed and that size alone: the ladder is always climbed
from the bottom, and always looks exactly one rung ahead. So a wider range changes no earlier score.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import partial
from typing import Generic
from zlib import crc32

from dnml.models.family import F, Family, Size
from dnml.search.race import Entry, Standing, combine, race
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

Level = dict[Size, Standing[F]]
"""Every variant at one number of groups."""
Climbed = tuple[list[int], dict[int, Level[F]]]


class Move(IntEnum):
    """Part of a task's seed."""

    FRESH = 0
    GROW = 1
    SHRINK = 2
    CONVERT = 3
    REGROW = 4


class Ladder(Generic[F]):
    def __init__(
        self, family: Family[F], settings: Settings, workers: Workers, climbed: Climbed[F] | None = None
    ) -> None:
        self._family = family
        self._settings = settings
        self._workers = workers
        self._rungs, self._levels = climbed or ([], {})
        workers.share(family)

    def climbed(self) -> Climbed[F]:
        """A copy of the state, from which another ladder can go on."""
        return list(self._rungs), dict(self._levels)

    def rung_after(self, k: int) -> int:
        return min(self._family.next_rung(k), self._family.largest)

    def settle(self, k: int, on_climb: Callable[[int], None] = lambda k: None) -> Level[F]:
        """The final fits with `k` groups."""
        while not self._is_final(k):
            rung = self.rung_after(self._rungs[-1]) if self._rungs else self._family.smallest
            on_climb(min(rung, k))
            self._climb(rung)
        if k not in self._levels:
            above = bisect(self._rungs, k)
            neighbours = [
                *self._moves(Move.GROW, self._levels[self._rungs[above - 1]], k),
                *self._moves(Move.SHRINK, self._levels[self._rungs[above]], k),
            ]
            self._levels[k] = self._open(k, neighbours)
        return self._levels[k]

    def _is_final(self, k: int) -> bool:
        if not self._rungs:
            return False
        if k == self._family.smallest or self._rungs[-1] == self._family.largest:
            return True
        return len(self._rungs) > 1 and k <= self._rungs[-2]

    def _climb(self, k: int) -> None:
        below = self._rungs[-1] if self._rungs else None
        self._rungs.append(k)
        grown = [] if below is None else self._moves(Move.GROW, self._levels[below], k)
        self._levels[k] = self._open(k, grown)
        if below is None or below == self._family.smallest:
            return
        before = self._levels[below]
        after = self._levels[below] = self._challenge(before, self._moves(Move.SHRINK, self._levels[k], below))
        improved = {size: standing for size, standing in after.items() if self._beats(standing, before[size])}
        self._levels[k] = self._challenge(self._levels[k], self._moves(Move.REGROW, improved, k))

    def _open(self, k: int, from_neighbours: list[Entry[F]]) -> Level[F]:
        """Race fresh starts against those from other sizes, then let every variant try the best grouping."""
        family = self._family
        sizes = [Size(k, variant) for variant in family.variants]
        fresh: list[Entry[F]] = [
            (size, partial(_start, family, self._settings.seed, size, number))
            for size in sizes
            for number in range(1 if k == family.smallest else self._settings.starts or family.starts(size))
        ]
        level = self._challenge({size: Standing() for size in sizes}, from_neighbours + fresh)
        fits = [run.fit for standing in level.values() for run in standing.leaders]
        if not fits or k == family.smallest:
            return level
        best = min(fits, key=lambda fit: fit.losses[-1])
        others = [size for size in sizes if size != best.size]
        return self._challenge(level, [(size, self._adapt(Move.CONVERT, best, size, 0)) for size in others])

    def _challenge(self, level: Level[F], entries: list[Entry[F]]) -> Level[F]:
        results = race(self._family, entries, self._workers)
        return level | {size: combine(level[size], new, self._family.tie) for size, new in results.items()}

    def _moves(self, move: Move, source: Level[F], k: int) -> list[Entry[F]]:
        return [
            (Size(k, size.variant), self._adapt(move, run.fit, Size(k, size.variant), number))
            for size, standing in source.items()
            for number, run in enumerate(standing.leaders)
        ]

    def _adapt(self, move: Move, fit: F, size: Size, number: int) -> Callable[[], Sequence[F]]:
        return partial(_adapt, self._family, self._settings.seed, move, fit, size, number)

    def _beats(self, new: Standing[F], old: Standing[F]) -> bool:
        if not old.leaders:
            return bool(new.leaders)
        return any(a < b - self._family.tie for a, b in zip(_least(new), _least(old), strict=True))


def _start(family: Family[F], seed: int, size: Size, number: int) -> Sequence[F]:
    return [family.start(size, number, task_rng(seed, *_identity(Move.FRESH, size, number)))]


def _adapt(family: Family[F], seed: int, move: Move, fit: F, size: Size, number: int) -> Sequence[F]:
    return family.adapt(fit, size, task_rng(seed, *_identity(move, size, number)))


def _identity(move: Move, size: Size, number: int) -> tuple[int, ...]:
    return move, size.k, crc32(size.variant.encode()), number


def _least(standing: Standing[F]) -> Iterable[float]:
    return map(min, zip(*(run.fit.losses for run in standing.leaders), strict=True))
