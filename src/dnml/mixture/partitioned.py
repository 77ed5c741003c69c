"""Fits that were found on a sample, finished and scored on a table that is read a part at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.mixture.model.learner import Mixture, MixtureFit
from dnml.numerics.stop import Stop
from dnml.search.contract import Candidate, Explored
from dnml.search.multistart import Multistart
from dnml.search.outcome import Outcome, Row
from dnml.search.settings import Progress, Settings
from dnml.search.workers import Workers

PASSES = 4
"""From a fit to a large sample, EM has little left to gain."""


class OverAllParts(Multistart[MixtureFit]):
    """Each part gives (columns, rows) values. A pass reads it once, and serves every size."""

    learner: Mixture

    def __init__(
        self, learner: Mixture, sampled: Outcome[MixtureFit], parts: Sequence[Callable[[], Any]], rows: int
    ) -> None:
        super().__init__(learner)
        self._sampled, self._parts, self._rows = sampled, parts, rows

    def explore(self, settings: Settings, workers: Workers) -> Explored[MixtureFit]:
        learner, rows = self.learner, self._rows
        fits, last = list(self._sampled.fits.values()), [-np.inf] * len(self._sampled.fits)
        workers.share(learner)
        workers.deadline = settings.deadline
        for done in range(PASSES):
            if settings.progress:
                settings.progress(Progress(done + 1, PASSES, "Pass over all rows:"))
            is_last = done == PASSES - 1
            by_part = workers.map(partial(_sums, learner, fits, rows, is_last, workers.stop), self._parts)
            sums = [sum(own[1:], own[0]) for own in zip(*by_part, strict=True)]
            if not is_last:
                fits = [learner.from_sums(fit, own, rows) for fit, own in zip(fits, sums, strict=True)]
                last = [-fit.losses[0] for fit in fits]
        candidates, sample_rows = [], {row.k: row for row in self._sampled.table}
        for fit, own, before in zip(fits, sums, last, strict=True):
            scored, row = learner.assess_sums(fit, own, rows), sample_rows.get(fit.size.k, Row(fit.size.k))
            converged = scored.log_likelihood - before < 1e-5 * rows
            candidates.append(Candidate(fit.size, fit, scored, converged, row.starts, row.starts_at_best))
        return Explored(candidates, self.possible)


def _sums(
    family: Mixture, fits: Sequence[MixtureFit], rows: int, is_last: bool, stop: Stop, part: Callable[[], Any]
) -> list[Floats]:
    return family.part_sums(part(), fits, rows, is_last, stop)
