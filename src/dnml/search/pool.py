"""Which workers a job gets."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from dnml.search.dask_workers import DaskWorkers, cluster_client
from dnml.search.settings import Settings
from dnml.search.workers import R, T, Threads, Workers, one_blas_thread


@contextmanager
def open_workers(settings: Settings, is_local: bool = False) -> Iterator[Workers]:
    """On the Dask cluster that the settings name, or that of an active client; otherwise on threads."""
    with ExitStack() as stack:
        may_use_dask = not is_local and (settings.scheduler or "distributed" in sys.modules)
        client = may_use_dask and cluster_client(settings.scheduler, stack)
        workers = DaskWorkers(client) if client else Threads(settings.threads)
        stack.enter_context(one_blas_thread())
        yield stack.enter_context(closing(workers))


def map_on_workers(
    settings: Settings, function: Callable[[T], R], items: Sequence[T], deadline: float = math.inf
) -> list[R]:
    """For one round of tasks outside a search."""
    with open_workers(settings) as workers:
        workers.deadline = deadline
        return workers.map(function, items)
