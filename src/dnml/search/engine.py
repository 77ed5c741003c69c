"""The search from end to end: sweep the sizes, decide, and check the decision if asked."""

from dataclasses import replace

from dnml.errors import InputError, unknown
from dnml.models.family import CROSS_VALIDATION, F, Family
from dnml.search.outcome import Outcome, conclude, with_resampling
from dnml.search.resampling import summarise
from dnml.search.settings import Settings, possible_sizes
from dnml.search.sweep import Sweep
from dnml.search.workers import OutOfTime, open_workers, task_rng

DEFAULT_FOLDS = 5
_RESAMPLE = 1_000
"""Part of a resample's seed, unlike any that the ladder uses."""


def search(family: Family[F], settings: Settings) -> Outcome[F]:
    known = ["auto", *family.criteria, CROSS_VALIDATION]
    if settings.criterion not in known:
        raise unknown("criterion", settings.criterion, known)
    folds = settings.folds or (DEFAULT_FOLDS if settings.criterion == CROSS_VALIDATION else 0)
    _require_support(family, folds, settings.resamples)
    sizes, notes = (
        (None, [])
        if settings.sizes is None
        else possible_sizes(settings.sizes, range(family.smallest, family.largest + 1))
    )
    is_partial = False
    with open_workers(settings.threads, settings.scheduler) as workers:
        sweep = Sweep(family, settings, workers)
        try:
            sweep.run(sizes)
            if folds:
                sweep.cross_validate(folds)
        except OutOfTime:
            is_partial = True
            notes.append(
                f"The time limit ended the search after K = {max(sweep.levels)}, so this answer is partial: "
                "it is the best so far."
            )
    criteria = [*family.criteria, CROSS_VALIDATION] if folds and not is_partial else list(family.criteria)
    outcome = conclude(family, sweep.levels, criteria, settings.criterion if settings.criterion in criteria else "auto")
    outcome = replace(outcome, notes=[*notes, *outcome.notes], is_partial=is_partial)
    return _resampled(family, settings, outcome) if settings.resamples and not is_partial else outcome


def _require_support(family: Family[F], folds: int, resamples: int | None) -> None:
    has_folds = type(family).folds is not Family.folds
    if folds and not has_folds:
        raise InputError("This model has no cross-validation. Leave --cv out, or choose another criterion.")
    if resamples and not has_folds and type(family).subsample is Family.subsample:
        raise InputError("This model cannot be resampled. Leave --resamples out.")


def _resampled(family: Family[F], settings: Settings, outcome: Outcome[F]) -> Outcome[F]:
    once = replace(settings, resamples=None, folds=settings.folds if settings.criterion == CROSS_VALIDATION else None)
    chosen, overlaps = [], []
    for number in range(settings.resamples or 0):
        part = family.subsample(task_rng(settings.seed, _RESAMPLE, number))
        again = search(part, once)
        if again.is_partial:
            break
        chosen.append(again.k)
        overlaps.append(family.overlap(outcome.fit, part, again.fit))
    return with_resampling(outcome, settings.resamples, summarise(chosen, overlaps))
