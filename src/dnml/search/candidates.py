"""Finished fits with their scores, and each criterion's winner among them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from dnml.records import stored
from dnml.search.contract import F, FitScores, IterativeLearner, Size
from dnml.search.halving import NUMERICAL_FAILURES, Run
from dnml.search.warm_starts import RunsBySize
from dnml.search.workers import Workers


@stored("candidate")
@dataclass(frozen=True)
class Candidate(Generic[F]):
    fit: F
    assessment: FitScores
    starts: int
    copies: int

    @property
    def size(self) -> Size:
        return self.fit.size

    @property
    def has_empty_group(self) -> bool:
        return self.assessment.occupied < self.size.k

    def score(self, criterion: str) -> float:
        value = self.assessment.scores.get(criterion, math.inf)
        return value if math.isfinite(value) else math.inf

    def with_scores(self, scores: Mapping[str, float]) -> "Candidate[F]":
        return replace(self, assessment=replace(self.assessment, scores={**self.assessment.scores, **scores}))


@stored("scored")
@dataclass(frozen=True)
class Scored(Generic[F]):
    """The candidates at one number of groups, and why any variant has none."""

    candidates: Sequence[Candidate[F]]
    failures: Mapping[Size, str]


def score_runs(family: IterativeLearner[F], level: RunsBySize[F], workers: Workers) -> Scored[F]:
    stop, starts = workers.stop, {size: best_runs.starts for size, best_runs in level.items()}

    def finish(run: Run[F]) -> Candidate[F] | None:
        try:
            fit = family.finish(run.fit, stop)
            assessment = family.assess(fit, stop)
        except NUMERICAL_FAILURES:
            return None
        usable = math.isfinite(assessment.log_likelihood)
        return Candidate(fit, assessment, starts[fit.size], run.copies) if usable else None

    def add_costly_scores(candidate: Candidate[F]) -> Candidate[F]:
        return candidate.with_scores(family.costly_scores(candidate.fit, stop))

    runs = [run for best_runs in level.values() for run in best_runs.leaders]
    candidates = [candidate for candidate in workers.map(finish, runs) if candidate]
    if first := best(candidates, family.criteria[0]):
        (scored,) = workers.map(add_costly_scores, [first])
        candidates = [scored if candidate is first else candidate for candidate in candidates]
    fitted = {candidate.size for candidate in candidates}
    failures = {
        size: best_runs.failure or "the fit broke down numerically"
        for size, best_runs in level.items()
        if size not in fitted
    }
    return Scored(candidates, failures)


def best(candidates: Iterable[Candidate[F]], criterion: str) -> Candidate[F] | None:
    """The lowest score. A fit with an empty group wins only if all have one; ties go to the smaller."""
    scored = [candidate for candidate in candidates if candidate.score(criterion) < math.inf]
    return min(scored, key=lambda c: (c.has_empty_group, c.score(criterion), c.size.k), default=None)
