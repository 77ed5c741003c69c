"""Fits that were found on a sample, finished and scored on a table that is read a part at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.mixture.model.learner import Mixture, MixtureFit
from dnml.search.candidates import Candidate, Scored
from dnml.search.contract import Stop
from dnml.search.outcome import Outcome, conclude
from dnml.search.settings import Progress, Settings
from dnml.search.workers import OutOfTime, open_workers

PASSES = 4
"""From a fit to a large sample, EM has little left to gain."""


def over_all_parts(
    family: Mixture, sampled: Outcome[MixtureFit], parts: Sequence[Callable[[], Any]], rows: int, settings: Settings
) -> Outcome[MixtureFit]:
    """Each part gives (columns, rows) values. A pass reads it once, and serves every size."""
    fits, last = list(sampled.fits.values()), [-np.inf] * len(sampled.fits)
    with open_workers(settings.threads, settings.scheduler) as workers:
        workers.share(family)
        workers.deadline = settings.deadline
        for done in range(PASSES):
            if settings.progress:
                settings.progress(Progress(done + 1, PASSES, "Pass over all rows:"))
            is_last = done == PASSES - 1
            try:
                by_part = workers.map(partial(_sums, family, fits, rows, is_last, workers.stop), parts)
            except OutOfTime:
                note = "The time limit passed before all rows were read, so this answer is partial: it is the sample's."
                return replace(sampled, notes=[note, *sampled.notes], is_partial=True)
            sums = [sum(own[1:], own[0]) for own in zip(*by_part, strict=True)]
            if not is_last:
                fits = [family.from_sums(fit, own, rows) for fit, own in zip(fits, sums, strict=True)]
                last = [-fit.losses[0] for fit in fits]
    levels, sample_rows = {}, {row.k: row for row in sampled.table}
    for fit, own, before in zip(fits, sums, last, strict=True):
        assessment, row = family.assess_sums(fit, own, rows), sample_rows[fit.size.k]
        settled = replace(fit, converged=assessment.log_likelihood - before < 1e-5 * rows)
        levels[row.k] = Scored([Candidate(settled, assessment, row.starts or 0, row.starts_at_best or 0)], {})
    return conclude(family, levels, family.criteria, settings.criterion)


def _sums(
    family: Mixture, fits: Sequence[MixtureFit], rows: int, is_last: bool, stop: Stop, part: Callable[[], Any]
) -> list[Floats]:
    return family.part_sums(part(), fits, rows, is_last, stop)
