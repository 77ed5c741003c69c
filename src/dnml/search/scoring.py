"""From the best runs at one size to its candidates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic

from dnml.records import stored
from dnml.search.contract import Candidate, Size, best
from dnml.search.halving import NUMERICAL_FAILURES, Run
from dnml.search.learner import F, IterativeLearner
from dnml.search.warm_starts import RunsBySize
from dnml.search.workers import Workers


@stored("scored")
@dataclass(frozen=True)
class Scored(Generic[F]):
    """The candidates at one number of groups, and why any variant has none."""

    candidates: Sequence[Candidate[F]]
    failures: Mapping[Size, str]


def score_runs(learner: IterativeLearner[F], level: RunsBySize[F], workers: Workers) -> Scored[F]:
    stop, starts = workers.stop, {size: best_runs.starts for size, best_runs in level.items()}

    def finish(run: Run[F]) -> Candidate[F] | None:
        try:
            fit = learner.finish(run.fit, stop)
            assessment = learner.assess(fit, stop)
        except NUMERICAL_FAILURES:
            return None
        usable = math.isfinite(assessment.log_likelihood)
        return Candidate(fit.size, fit, assessment, fit.converged, starts[fit.size], run.copies) if usable else None

    def add_costly_scores(candidate: Candidate[F]) -> Candidate[F]:
        return candidate.with_scores(learner.costly_scores(candidate.fit, stop))

    runs = [run for best_runs in level.values() for run in best_runs.leaders]
    candidates = [candidate for candidate in workers.map(finish, runs) if candidate]
    if first := best(candidates, next(iter(learner.criteria))):
        (scored,) = workers.map(add_costly_scores, [first])
        candidates = [scored if candidate is first else candidate for candidate in candidates]
    fitted = {candidate.size for candidate in candidates}
    failures = {
        size: best_runs.failure or "the fit broke down numerically"
        for size, best_runs in level.items()
        if size not in fitted
    }
    return Scored(candidates, failures)
