"""The search for partitions. The learners change the number of blocks themselves, so it first finds the best
partition of any size and then walks away from it to fill the table. No asked range has a say in either."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from numpy.random import Generator

from dnml.arrays import Codes
from dnml.families.blocks.model.learner import TIE, Partition, shortest
from dnml.search.checkpoint import Checkpoint
from dnml.search.settings import Progress, Settings, possible_sizes
from dnml.search.workers import Workers, task_rng

BestBySize = dict[int, Partition]
"""The shortest partition known at each number of blocks."""

_NEAR = 3
_FIRST_SAVE_SECONDS = 30.0
"""A save holds many partitions, which is too slow for a short run."""
_DESCEND, _POLISH, _WALK, _FILL, _REFINE = range(5)


class PartitionOptimizer(Protocol):
    seen: BestBySize

    @property
    def is_late(self) -> bool: ...
    def seed(self, number: int) -> Codes: ...
    def descend(self, labels: Codes) -> None: ...
    def polish(self, rounds: int, patience: int) -> None: ...
    def settle(self, labels: Codes) -> Partition: ...
    def resize(self, labels: Codes, k: int, tries: int = 0) -> Partition: ...


Maker = Callable[[Generator, float], PartitionOptimizer]
"""From a random stream and the time to stop."""


class MergeSplitSearch:
    """Keeps each model's best partition of each size. `work` is the size of the data, which sets the effort."""

    def __init__(
        self, makers: Mapping[int, Maker], work: int, settings: Settings, workers: Workers, job: object
    ) -> None:
        """The same `job` and settings give the same rounds of tasks, so a later run can take up their results."""
        self._checkpoint = Checkpoint([job, settings.criterion, settings.sizes], settings, _FIRST_SAVE_SECONDS)
        self._finished: list[list[BestBySize]] = self._checkpoint.recall() or []
        self._recalled = iter(list(self._finished))
        self._makers, self._settings, self._workers = makers, settings, workers
        self.until = time.time() + settings.deadline - time.monotonic()
        self.is_small, self.is_large = work < 10_000, work >= 60_000
        starts, self._tries, self._rounds = (8, 2, 16) if self.is_small else (2, 0, 10) if self.is_large else (4, 1, 16)
        self._starts = settings.starts or starts
        self.best_by_size: dict[int, BestBySize] = {model: {} for model in makers}
        self.hints: Mapping[int, Partition] = {}
        """For some models, a further partition to polish."""

    @property
    def is_late(self) -> bool:
        return time.time() > self.until

    def best(self, model: int) -> Partition:
        return shortest(self.best_by_size[model].values())

    def explore(self, models: Sequence[int]) -> None:
        """Descend from every start, then polish the better half of the distinct results."""
        tasks = [(model, number) for number in range(self._starts) for model in models]
        found = self._run(_DESCEND, tasks, _descend)
        finalists: dict[tuple[int, int], Partition] = {}
        for model in models:
            ends = [
                shortest(seen.values()) for (own, _), seen in zip(tasks, found, strict=True) if own == model and seen
            ]
            distinct = {round(end.length / TIE): end for end in sorted(ends, key=lambda end: end.length)}
            finalists |= {
                (model, place): end for place, end in enumerate([*distinct.values()][: self._starts // 2 or 1])
            }
        finalists |= {(model, self._starts): self.hints[model] for model in models if model in self.hints}
        self._polish(finalists, self._rounds)

    def convert(self, pairs: Iterable[tuple[int, int]], rounds: int) -> None:
        """Let the second model of each pair start from the best partition of the first."""
        self._polish({(target, 1_000_000 + source): self.best(source) for source, target in pairs}, rounds)

    def table(self, model: int, smallest: int, largest: int) -> BestBySize:
        """Partitions at the sizes asked for, or else near the best and ever further apart to both sides."""
        by_size, rows = self.best_by_size[model], set[int]()
        while True:
            best = self.best(model)
            near = {k for k in range(best.k - _NEAR, best.k + _NEAR + 1) if smallest <= k <= largest}
            if near <= rows or (rows and self.is_late):
                break
            wanted = near if rows else near | _spread_sizes(best.k, smallest, largest)
            below, above = (sorted(k for k in wanted - rows if (k - best.k) * sign > 0) for sign in (-1, 1))
            walks = {(model, 2 * len(rows)): below[::-1], (model, 2 * len(rows) + 1): above}
            self._run(_WALK, list(walks), partial(_walk, best, walks, self._tries, smallest))
            rows |= wanted
        rows &= by_size.keys()
        if (asked := self._settings.sizes) is None:
            return {k: by_size[k] for k in sorted(rows)}
        sizes = possible_sizes(asked, range(smallest, largest + 1))
        known, missing = {k: by_size[k] for k in rows}, [(model, k) for k in sizes if k not in rows]
        found = self._run(_FILL, missing, partial(_fill, known, self._tries + 1, sizes[0]))
        known |= {k: seen[k] for (_, k), seen in zip(missing, found, strict=True) if k in seen}
        return {k: known[k] for k in sizes if k in known}

    def refine(self, model: int, table: BestBySize, sizes: Sequence[int], step: Callable[[Any, int], None]) -> None:
        """Let `step` look again at each of `sizes`, and put what is shorter into `table`."""
        found = self._run(_REFINE, [(model, k) for k in sizes], partial(_refine, step))
        table |= {k: shortest([table[k], seen[k]]) for k, seen in zip(sizes, found, strict=True) if k in seen}

    def _polish(self, starts: Mapping[tuple[int, int], Partition], rounds: int) -> None:
        self._run(_POLISH, list(starts), partial(_polish, starts, rounds, 2 if self.is_large else 3))

    def _run(
        self, stage: int, tasks: Sequence[tuple[int, int]], step: Callable[[PartitionOptimizer, tuple[int, int]], None]
    ) -> list[BestBySize]:
        run = partial(_task, self._makers, self._settings.seed, self.until, stage, step)
        found = next(self._recalled, None)
        found = self._kept(run, tasks) if found is None else found
        for (model, _), seen in zip(tasks, found, strict=True):
            by_size = self.best_by_size[model]
            by_size |= {k: shortest([by_size.get(k, new), new]) for k, new in seen.items()}
        if self._settings.progress and tasks:
            k = self.best(tasks[0][0]).k
            self._settings.progress(Progress(k, k * (_FILL + 1) // (min(stage, _FILL) + 1)))
        return found

    def _kept(self, run: Callable[[tuple[int, int]], BestBySize], tasks: Sequence[tuple[int, int]]) -> list[BestBySize]:
        try:
            found = self._workers.map(run, tasks)
        except BaseException:
            self._checkpoint.flush()
            raise
        if self.is_late:
            self._checkpoint.flush()
        elif self._settings.store:
            self._finished.append(found)
            self._checkpoint.keep(list(self._finished))
        return found


def _task(
    makers: Mapping[int, Maker], seed: int, until: float, stage: int,
    step: Callable[[PartitionOptimizer, tuple[int, int]], None], task: tuple[int, int],
) -> BestBySize:  # fmt: skip
    optimizer = makers[task[0]](task_rng(seed, stage, *task), until)
    step(optimizer, task)
    return optimizer.seen


def _descend(optimizer: PartitionOptimizer, task: tuple[int, int]) -> None:
    if not (task[1] and optimizer.is_late):
        optimizer.descend(optimizer.seed(task[1]))


def _polish(
    starts: Mapping[tuple[int, int], Partition],
    rounds: int,
    patience: int,
    optimizer: PartitionOptimizer,
    task: tuple[int, int],
) -> None:
    optimizer.settle(starts[task].labels)
    optimizer.polish(rounds, patience)


def _walk(
    start: Partition, walks: Mapping[tuple[int, int], Sequence[int]], tries: int, smallest: int,
    optimizer: PartitionOptimizer, task: tuple[int, int],
) -> None:  # fmt: skip
    for k in walks[task]:
        if k == smallest or not optimizer.is_late:
            start = optimizer.resize(start.labels, k, tries)


def _fill(known: BestBySize, tries: int, first: int, optimizer: PartitionOptimizer, task: tuple[int, int]) -> None:
    k = task[1]
    for side in (min((j for j in known if j > k), default=0), max((j for j in known if j < k), default=0)):
        if side and (k == first or not optimizer.is_late):
            optimizer.resize(known[side].labels, k, tries)


def _refine(step: Callable[[Any, int], None], optimizer: PartitionOptimizer, task: tuple[int, int]) -> None:
    if not optimizer.is_late:
        step(optimizer, task[1])


def _spread_sizes(k: int, smallest: int, largest: int) -> set[int]:
    below = {round(k / 1.5**step) for step in range(1, 20)} | set(range(k if k <= 12 else 4))
    return {size for size in below | {round(1.25 * k), round(1.5 * k), smallest} if smallest <= size <= largest}
