"""The best fits at each size, grown from the size below and checked against the size above.

The fits at a size depend on the data, the seed and that size alone: the path always starts at the
smallest size, and always looks exactly one size ahead. So a wider range changes no earlier score.
"""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import partial
from typing import Generic
from zlib import crc32

from dnml.search.contract import Size
from dnml.search.halving import BestRuns, Entry, combine, successive_halving
from dnml.search.learner import F, IterativeLearner, Losses
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

RunsBySize = dict[Size, BestRuns[F]]
"""Every variant at one number of groups."""
PathState = tuple[list[int], dict[int, RunsBySize[F]]]


class Move(IntEnum):
    """Part of a task's seed."""

    FRESH = 0
    GROW = 1
    SHRINK = 2
    CONVERT = 3
    REGROW = 4


class WarmStartPath(Generic[F]):
    def __init__(
        self, learner: IterativeLearner[F], settings: Settings, workers: Workers, state: PathState[F] | None = None
    ) -> None:
        self._learner = learner
        self._settings = settings
        self._workers = workers
        self._sizes, self._levels = state or ([], {})
        workers.share(learner)

    def state(self) -> PathState[F]:
        """A copy of the state, from which another path can go on."""
        return list(self._sizes), dict(self._levels)

    def size_after(self, k: int) -> int:
        return min(self._learner.next_size(k), self._learner.largest)

    def settle(self, k: int, on_size: Callable[[int], None] = lambda k: None) -> RunsBySize[F]:
        """The final fits with `k` groups."""
        while not self._is_final(k):
            size = self.size_after(self._sizes[-1]) if self._sizes else self._learner.smallest
            on_size(min(size, k))
            self._extend(size)
        if k not in self._levels:
            above = bisect(self._sizes, k)
            neighbours = [
                *self._moves(Move.GROW, self._contending(self._sizes[above - 1]), k),
                *self._moves(Move.SHRINK, self._contending(self._sizes[above]), k),
            ]
            self._levels[k] = self._open(k, neighbours)
        return self._levels[k]

    def _is_final(self, k: int) -> bool:
        if not self._sizes:
            return False
        if k == self._learner.smallest or self._sizes[-1] == self._learner.largest:
            return True
        return len(self._sizes) > 1 and k <= self._sizes[-2]

    def _extend(self, k: int) -> None:
        below = self._sizes[-1] if self._sizes else None
        self._sizes.append(k)
        grown = [] if below is None else self._moves(Move.GROW, self._contending(below), k)
        self._levels[k] = self._open(k, grown)
        if below is None or below == self._learner.smallest:
            return
        before = self._levels[below]
        after = self._levels[below] = self._challenge(before, self._moves(Move.SHRINK, self._contending(k), below))
        improved = {size: best_runs for size, best_runs in after.items() if self._beats(best_runs, before[size])}
        self._levels[k] = self._challenge(self._levels[k], self._moves(Move.REGROW, improved, k))

    def _open(self, k: int, from_neighbours: list[Entry[F]]) -> RunsBySize[F]:
        """Run fresh starts against those from other sizes, then let every variant try the best grouping."""
        learner = self._learner
        below = max((size for size in self._sizes if size < k), default=0)
        losses = _losses(self._levels.get(below, {}))
        sizes = [Size(k, variant) for variant in learner.variants_at(k, losses)]
        contenders = learner.contenders(below, losses)
        fresh: list[Entry[F]] = [
            (size, partial(_start, learner, self._settings.seed, size, number))
            for size in sizes
            if size.variant in contenders
            for number in range(1 if k == learner.smallest else self._settings.starts or learner.starts(size))
        ]
        level = self._challenge({size: BestRuns() for size in sizes}, from_neighbours + fresh)
        fits = [run.fit for best_runs in level.values() for run in best_runs.leaders]
        if not fits or k == learner.smallest:
            return level
        best = min(fits, key=lambda fit: fit.losses[-1])
        others = [size for size in sizes if size != best.size]
        return self._challenge(level, [(size, self._adapt(Move.CONVERT, best, size, 0)) for size in others])

    def _contending(self, k: int) -> RunsBySize[F]:
        contenders = self._learner.contenders(k, _losses(self._levels[k]))
        return {size: best_runs for size, best_runs in self._levels[k].items() if size.variant in contenders}

    def _challenge(self, level: RunsBySize[F], entries: list[Entry[F]]) -> RunsBySize[F]:
        results = successive_halving(self._learner, [entry for entry in entries if entry[0] in level], self._workers)
        return level | {size: combine(level[size], new, self._learner.tie) for size, new in results.items()}

    def _moves(self, move: Move, source: RunsBySize[F], k: int) -> list[Entry[F]]:
        return [
            (Size(k, size.variant), self._adapt(move, run.fit, Size(k, size.variant), number))
            for size, best_runs in source.items()
            for number, run in enumerate(best_runs.leaders)
        ]

    def _adapt(self, move: Move, fit: F, size: Size, number: int) -> Callable[[], Sequence[F]]:
        return partial(_adapt, self._learner, self._settings.seed, move, fit, size, number)

    def _beats(self, new: BestRuns[F], old: BestRuns[F]) -> bool:
        if not old.leaders:
            return bool(new.leaders)
        return any(a < b - self._learner.tie for a, b in zip(_least(new), _least(old), strict=True))


def _start(learner: IterativeLearner[F], seed: int, size: Size, number: int) -> Sequence[F]:
    return [learner.start(size, number, task_rng(seed, *_identity(Move.FRESH, size, number)))]


def _adapt(learner: IterativeLearner[F], seed: int, move: Move, fit: F, size: Size, number: int) -> Sequence[F]:
    return learner.adapt(fit, size, task_rng(seed, *_identity(move, size, number)))


def _identity(move: Move, size: Size, number: int) -> tuple[int, ...]:
    return move, size.k, crc32(size.variant.encode()), number


def _losses(level: RunsBySize[F]) -> Losses:
    return {size.variant: [*_least(best_runs)] for size, best_runs in level.items() if best_runs.leaders}


def _least(best_runs: BestRuns[F]) -> Iterable[float]:
    return map(min, zip(*(run.fit.losses for run in best_runs.leaders), strict=True))
