"""The choice of a size, for every family: check the request, explore, decide, and resample."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from dnml.arrays import Floats
from dnml.errors import InputError, no_effect, unknown
from dnml.numerics.stop import Stop
from dnml.search.contract import CROSS_VALIDATION, Family, T
from dnml.search.outcome import Outcome, conclude
from dnml.search.pool import open_workers
from dnml.search.resampling import summarise
from dnml.search.settings import Progress, Settings, allowed
from dnml.search.workers import InTask, OutOfTime, Workers, task_rng

DEFAULT_FOLDS = 5


def select(family: Family[T], settings: Settings) -> Outcome[T]:
    if settings.criterion not in (known := ["auto", *family.criteria]):
        raise unknown("criterion", settings.criterion, known)
    if settings.criterion == CROSS_VALIDATION:
        settings = replace(settings, folds=settings.folds or DEFAULT_FOLDS)
    if settings.folds and "folds" not in family.supports:
        raise InputError("This model has no cross-validation. Leave --cv out, or choose another --criterion.")
    if settings.resamples and "resamples" not in family.supports:
        raise InputError("This model cannot be resampled. Leave --resamples out.")
    with open_workers(settings, is_local="scheduler" not in family.supports) as workers:
        if settings.on_search:
            settings.on_search()
        choose = partial(_choose, family, settings, workers)
        outcome = choose() if "time_limit" in family.supports else workers.finished_by(settings.deadline, choose)
        if settings.resamples and not outcome.is_partial:
            outcome = _resampled(family, settings, outcome, workers)
    return _noting(outcome, *_idle_options(family, settings))


def _choose(family: Family[T], settings: Settings, workers: Workers) -> Outcome[T]:
    explored = family.explore(settings, workers)
    if explored.possible and any(k not in explored.possible for k in settings.sizes or ()):
        explored = replace(
            explored, notes=[*explored.notes, f"Some sizes were left out: {allowed(explored.possible)}."]
        )
    outcome = conclude(family, explored, settings.criterion)
    if explored.is_partial:
        return _noting(outcome, "The time limit ended the search, so this answer is partial: it is the best so far.")
    return outcome


def _idle_options(family: Family[T], settings: Settings) -> list[str]:
    given = {"starts": settings.starts, "scheduler": settings.scheduler}
    idle = {f"--{name}": value for name, value in given.items() if name not in family.supports}
    return no_effect(idle, "on this model")


def _resampled(family: Family[T], settings: Settings, outcome: Outcome[T], workers: Workers) -> Outcome[T]:
    """Each resample's whole search is one task, so that they keep any number of workers busy."""
    folds = settings.folds if settings.criterion == CROSS_VALIDATION else None
    once = Settings(settings.sizes, settings.criterion, settings.starts, settings.seed, folds=folds)
    task, numbers = partial(_resample, family, once, outcome.fit, workers.stop), range(settings.resamples or 0)
    # A batch that the time limit cuts short is lost.
    batch, found = workers.threads * (1 if settings.time_limit else 4), list[tuple[int, Floats | None]]()
    workers.deadline = settings.deadline
    with suppress(OutOfTime):
        for first in numbers[::batch]:
            if settings.progress:
                settings.progress(Progress(first + 1, len(numbers), "Resample"))
            found += workers.map(task, numbers[first : first + batch])
    if len(found) < len(numbers):
        note = f"The time limit ended the resampling after {len(found)} resamples, so that part is partial."
        outcome = replace(_noting(outcome, note), is_partial=True)
    return replace(outcome, resampling=summarise(*zip(*found, strict=True)) if found else None)


def _resample(family: Family[T], settings: Settings, fit: T, stop: Stop, number: int) -> tuple[int, Floats | None]:
    part = family.subsample(task_rng(settings.seed, *family.resample_stream, number))
    if isinstance(part, int):
        return part, None
    again = _choose(part, settings, InTask(stop))
    return again.k, family.overlap(fit, part, again.fit)


def _noting(outcome: Outcome[T], *notes: str) -> Outcome[T]:
    return replace(outcome, notes=[*outcome.notes, *notes])
