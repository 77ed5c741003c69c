"""The decision, and its resampling, for a family that finds its sizes without the search engine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import monotonic
from typing import TypeVar

import numpy as np

from dnml.arrays import Ints
from dnml.errors import InputError, no_effect
from dnml.search.contract import four_fifths
from dnml.search.outcome import Outcome, Row, tabulate, with_resampling
from dnml.search.resampling import closest_groups, summarise
from dnml.search.settings import Settings, possible_sizes
from dnml.search.workers import task_rng

T = TypeVar("T")


def along_path(rows: Sequence[Row], settings: Settings, fit_at: Callable[[Row], T]) -> Outcome[T]:
    """`rows` holds every size that the data allow, rising. Without a range, the table ends soon after its minimum."""
    if settings.folds:
        raise InputError("This model has no cross-validation. Leave --cv out.")
    notes: list[str] = []
    if settings.sizes is None:
        k = tabulate(rows, settings.criterion, lambda row: None).k
        beyond = sum(row.k <= k for row in rows) + max(5, k // 4)
        shown = rows[:beyond]
    else:
        sizes, notes = possible_sizes(settings.sizes, [row.k for row in rows])
        shown = [row for row in rows if row.k in sizes]
    outcome = tabulate(shown, settings.criterion, fit_at, rows[-1].k)
    return replace(outcome, notes=[*notes, *outcome.notes, *idle_options(settings)])


def idle_options(settings: Settings) -> list[str]:
    """A note on the options that only the search engine follows. A time limit does end resampling."""
    limit = None if settings.resamples else settings.time_limit
    given = {
        "--starts": settings.starts,
        "--cv": settings.folds,
        "--scheduler": settings.scheduler,
        "--time-limit": limit,
    }
    return no_effect(given, "on this model")


def with_resampled_rows(
    outcome: Outcome[T], rows: int, settings: Settings, choose: Callable[[Ints], int]
) -> Outcome[T]:
    """`choose` gives the size that some of the rows support."""
    chosen = [k for _, k in _resampled(rows, settings, choose)]
    return with_resampling(outcome, settings.resamples, summarise(chosen, []))


def with_resampled_groups(
    outcome: Outcome[T], labels: Ints, settings: Settings, group: Callable[[Ints], np.ndarray]
) -> Outcome[T]:
    """`labels` are the outcome's, numbered as reported. `group` gives those that some of the rows get by themselves."""
    chosen, closest, k = [], [], int(labels.max()) + 1
    for kept, groups in _resampled(len(labels), settings, group):
        found, own = np.unique(groups, return_inverse=True)
        table = np.bincount(labels[kept] * len(found) + own, minlength=k * len(found)).reshape(k, -1)
        chosen.append(len(found))
        closest.append(closest_groups(table.astype(float)))
    stability = np.mean(closest, axis=0).tolist() if chosen else []
    return with_resampling(outcome, settings.resamples, replace(summarise(chosen, []), stability=stability))


def _resampled(rows: int, settings: Settings, work: Callable[[Ints], T]) -> Iterator[tuple[Ints, T]]:
    for number in range(settings.resamples or 0):
        if monotonic() < settings.deadline:
            found = work(kept := four_fifths(rows, task_rng(settings.seed, number)))
            # Work that ends late may have been cut short.
            if monotonic() < settings.deadline:
                yield kept, found
