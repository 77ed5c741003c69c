"""Threads for the search, and the seeds that make their number irrelevant."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from numpy.random import Generator, SeedSequence, default_rng
from threadpoolctl import ThreadpoolController

from dnml.numerics.stop import Stop, never_stop
from dnml.search.clock import NothingFinished, is_overdue
from dnml.search.clock import OutOfTime as OutOfTime

T = TypeVar("T")
R = TypeVar("R")

PATIENCE_SECONDS = 0.1
"""The longest that the caller waits before it looks at the clock. On Windows, Ctrl-C needs that too."""
_MOST_ASIDE = 8


def task_rng(seed: int, *identity: int) -> Generator:
    """A stream that depends on what the task is, never on when or where it runs."""
    return default_rng(SeedSequence(seed, spawn_key=identity))


def one_blas_thread() -> AbstractContextManager[Any]:
    """With it, rounding is the same at any number of workers. It holds for the whole process."""
    return _blas().limit(limits=1, user_api="blas")


class Workers(ABC):
    """Runs pure tasks. A task may name `stop` and whatever was shared, but changes nothing."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._callers = ThreadPoolExecutor(_MOST_ASIDE, thread_name_prefix="dnml-aside")
        self.stop = never_stop()
        self.deadline = float("inf")
        """On the clock of `time.monotonic`."""
        self._is_overdue: Callable[[], bool] = bool

    @abstractmethod
    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Results in the order of `items`. The caller only waits, so it always hears Ctrl-C."""

    @abstractmethod
    def share(self, data: object) -> None:
        """Say that many tasks will use `data`, so that it travels to each worker once."""

    def aside(self, job: Callable[[], R]) -> Future[R]:
        """Begin a job that calls `map`, and return at once. Its tasks fill the workers that others leave idle."""
        return self._callers.submit(job)

    @contextmanager
    def first_result_by(self, deadline: float) -> Iterator[None]:
        """Around the work without which there is no answer at all."""
        self._is_overdue = partial(is_overdue, deadline, time.monotonic())
        try:
            yield
        finally:
            self._is_overdue = bool

    def finished_by(self, deadline: float, job: Callable[[], R]) -> R:
        """For a job that never looks at the clock. If it is late, it is left to end by itself."""
        if deadline == float("inf"):
            return job()
        with self.first_result_by(deadline):
            return self.outcome_of(self.aside(job))

    def outcome_of(self, job: Future[R]) -> R:
        while not wait([job], timeout=PATIENCE_SECONDS).done:
            self._check_clock()
        return job.result()

    def close(self) -> None:
        self.stop[0] = 1
        self._callers.shutdown(wait=False, cancel_futures=True)

    def _check_clock(self) -> None:
        if self.stop[0] or time.monotonic() > self.deadline:
            raise OutOfTime
        if self._is_overdue():
            raise NothingFinished


class Threads(Workers):
    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix="dnml")

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        results: dict[int, R] = {}
        # Each thread drains one shared queue: a future per item would cost more than a small fit.
        queue = iter(list(enumerate(items)))

        def drain() -> None:
            for index, item in queue:
                if self.stop[0]:
                    return
                results[index] = function(item)

        pending: set[Future[None]] = {self._executor.submit(drain) for _ in range(min(self.threads, len(items)))}
        while pending:
            self._check_clock()
            done, pending = wait(pending, timeout=PATIENCE_SECONDS)
            for future in done:
                future.result()
        return [results[index] for index in range(len(items))]

    def share(self, data: object) -> None:
        """Threads see it already."""

    def close(self) -> None:
        super().close()
        self._executor.shutdown(wait=False, cancel_futures=True)


class InTask(Workers):
    """For a whole search that is itself one task: everything runs where it is asked for."""

    def __init__(self, stop: Stop) -> None:
        super().__init__(1)
        self.stop = stop

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        results = [function(item) for item in items if not self.stop[0]]
        self._check_clock()
        return results

    def share(self, data: object) -> None:
        """It is here already."""

    def aside(self, job: Callable[[], R]) -> Future[R]:
        done: Future[R] = Future()
        done.set_result(job())
        return done


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()
