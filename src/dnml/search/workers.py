"""Threads for the search, and the seeds that make their number irrelevant."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from numpy.random import Generator, SeedSequence, default_rng
from threadpoolctl import ThreadpoolController

from dnml.models.family import never_stop

T = TypeVar("T")
R = TypeVar("R")


def task_rng(seed: int, *identity: int) -> Generator:
    """A stream that depends on what the task is, never on when or where it runs."""
    return default_rng(SeedSequence(seed, spawn_key=identity))


class Workers:
    def __init__(self, executor: ThreadPoolExecutor, threads: int) -> None:
        self._executor = executor
        self.threads = threads
        self.stop = never_stop()

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Results in the order of `items`. The caller only waits, so it always hears Ctrl-C."""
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
            # On Windows only a wait with a timeout can be interrupted.
            done, pending = wait(pending, timeout=0.1)
            for future in done:
                future.result()
        return [results[index] for index in range(len(items))]


@contextmanager
def open_workers(threads: int) -> Iterator[Workers]:
    executor = ThreadPoolExecutor(threads, thread_name_prefix="dnml")
    workers = Workers(executor, threads)
    try:
        # With one BLAS thread, rounding is the same at any number of workers.
        with _blas().limit(limits=1, user_api="blas"):
            yield workers
    finally:
        workers.stop[0] = 1
        executor.shutdown(wait=False, cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()
