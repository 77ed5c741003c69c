"""The search from end to end: sweep the sizes, decide, and check the decision if asked."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from dnml.arrays import Floats
from dnml.errors import InputError, unknown
from dnml.search.contract import CROSS_VALIDATION, F, IterativeLearner, Stop
from dnml.search.multistart import SizeSweep
from dnml.search.outcome import Outcome, conclude, cut_short, with_resampling
from dnml.search.resampling import summarise
from dnml.search.settings import Progress, Settings, possible_sizes
from dnml.search.workers import InTask, OutOfTime, Workers, open_workers, task_rng

DEFAULT_FOLDS = 5
_RESAMPLE = 1_000
"""Part of a resample's seed, unlike any that the ladder uses."""


def search(family: IterativeLearner[F], settings: Settings) -> Outcome[F]:
    known = ["auto", *family.criteria, CROSS_VALIDATION]
    if settings.criterion not in known:
        raise unknown("criterion", settings.criterion, known)
    folds = settings.folds or (DEFAULT_FOLDS if settings.criterion == CROSS_VALIDATION else 0)
    _require_support(family, folds, settings.resamples)
    settings = replace(settings, folds=folds or None)
    with open_workers(settings.threads, settings.scheduler) as workers:
        outcome = _search(family, settings, workers)
        if settings.resamples and not outcome.is_partial:
            outcome = _resampled(family, settings, outcome, workers)
    return outcome


def _search(family: IterativeLearner[F], settings: Settings, workers: Workers) -> Outcome[F]:
    possible = range(family.smallest, family.largest + 1)
    sizes, notes = (None, []) if settings.sizes is None else possible_sizes(settings.sizes, possible)
    sweep, is_partial = SizeSweep(family, settings, workers), False
    try:
        sweep.run(sizes)
        if settings.folds:
            sweep.cross_validate(settings.folds)
    except OutOfTime:
        if not sweep.levels:
            raise
        is_partial = True
    criteria = [*family.criteria, CROSS_VALIDATION] if settings.folds and not is_partial else list(family.criteria)
    outcome = conclude(family, sweep.levels, criteria, settings.criterion if settings.criterion in criteria else "auto")
    outcome = replace(outcome, notes=[*notes, *outcome.notes])
    return cut_short(outcome) if is_partial else outcome


def _require_support(family: IterativeLearner[F], folds: int, resamples: int | None) -> None:
    has_folds = type(family).folds is not IterativeLearner.folds
    if folds and not has_folds:
        raise InputError("This model has no cross-validation. Leave --cv out, or choose another criterion.")
    if resamples and not has_folds and type(family).subsample is IterativeLearner.subsample:
        raise InputError("This model cannot be resampled. Leave --resamples out.")


def _resampled(family: IterativeLearner[F], settings: Settings, outcome: Outcome[F], workers: Workers) -> Outcome[F]:
    """Each resample's whole search is one task, so that they keep any number of workers busy."""
    folds = settings.folds if settings.criterion == CROSS_VALIDATION else None
    once = Settings(settings.sizes, settings.criterion, settings.starts, settings.seed, folds=folds)
    task, numbers = partial(_resample, family, once, outcome.fit, workers.stop), range(settings.resamples or 0)
    # A batch that the time limit cuts short is lost.
    batch, found = workers.threads * (1 if settings.time_limit else 4), list[tuple[int, Floats | None]]()
    with suppress(OutOfTime):
        for first in numbers[::batch]:
            if settings.progress:
                settings.progress(Progress(first + 1, len(numbers), "Resample"))
            found += workers.map(task, numbers[first : first + batch])
    return with_resampling(outcome, settings.resamples, summarise([k for k, _ in found], [own for _, own in found]))


def _resample(
    family: IterativeLearner[F], settings: Settings, fit: F, stop: Stop, number: int
) -> tuple[int, Floats | None]:
    part = family.subsample(task_rng(settings.seed, _RESAMPLE, number))
    again = _search(part, settings, InTask(stop))
    return again.k, family.overlap(fit, part, again.fit)
