"""A learner with local optima as a family: many starts at each size, and more sizes until the curve has turned."""

from collections.abc import Mapping, Sequence

from numpy.random import Generator

from dnml.arrays import Floats
from dnml.search.contract import CROSS_VALIDATION, Explored, Family, Size, nats
from dnml.search.learner import F, IterativeLearner
from dnml.search.settings import Settings, possible_sizes
from dnml.search.sweep import SizeSweep
from dnml.search.workers import OutOfTime, Workers


class Multistart(Family[F]):
    resample_stream = (1_000,)

    def __init__(self, learner: IterativeLearner[F]) -> None:
        self.learner, self.fit_criteria, self.variants = learner, learner.fit_criteria, learner.variants
        self.criteria = {**learner.criteria, **nats(CROSS_VALIDATION)}
        self.possible = range(learner.smallest, learner.largest + 1)
        has_folds = type(learner).folds is not IterativeLearner.folds
        has_resamples = has_folds or type(learner).subsample is not IterativeLearner.subsample
        self.supports = frozenset(
            ["starts", "scheduler", "time_limit", *["folds"] * has_folds, *["resamples"] * has_resamples]
        )

    def explore(self, settings: Settings, workers: Workers) -> Explored[F]:
        sweep, is_partial = SizeSweep(self.learner, settings, workers), False
        try:
            self._run(sweep, settings.sizes and possible_sizes(settings.sizes, self.possible))
            if settings.folds:
                sweep.cross_validate(settings.folds)
        except OutOfTime:
            if not sweep.levels:
                raise
            is_partial = True
        candidates = [candidate for level in sweep.levels.values() for candidate in level.candidates]
        failures = {size: reason for level in sweep.levels.values() for size, reason in level.failures.items()}
        return Explored(candidates, self.possible, failures, is_partial=is_partial)

    def _run(self, sweep: SizeSweep[F], sizes: Sequence[int] | None) -> None:
        sweep.run(sizes)

    def decide(self, winners: Mapping[str, F]) -> tuple[str, str]:
        return self.learner.decide(winners)

    def reports_likeliest(self, size: Size) -> bool:
        return self.learner.reports_likeliest(size)

    def subsample(self, rng: Generator) -> Family[F]:
        return Multistart(self.learner.subsample(rng))

    def overlap(self, fit: F, other: Family[F], other_fit: F) -> Floats | None:
        assert isinstance(other, Multistart)
        if (shared := self.learner.overlap(fit, other.learner, other_fit)) is None:
            return None
        sizes = shared.sum(axis=1)
        return shared[(-sizes).argsort(kind="stable")[: (sizes > 0).sum()]]
