"""Which sizes to fit: those asked for, or more and more until the curve has turned."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Generic

from dnml.numerics.stop import Stop
from dnml.search.checkpoint import Checkpoint
from dnml.search.contract import CROSS_VALIDATION, Size, best
from dnml.search.learner import F, IterativeLearner
from dnml.search.scoring import Scored, score_runs
from dnml.search.settings import Progress, Settings
from dnml.search.warm_starts import PathState, WarmStartPath
from dnml.search.workers import Workers, task_rng

PATIENCE = 3


class SizeSweep(Generic[F]):
    def __init__(self, learner: IterativeLearner[F], settings: Settings, workers: Workers) -> None:
        self._learner = learner
        self._settings = settings
        self._workers = workers
        self._checkpoint = Checkpoint(learner, settings)
        self._state: PathState[F] | None
        self._known: dict[int, Scored[F]]
        self._state, self._known = self._checkpoint.recall() or (None, {})
        self._path = WarmStartPath(learner, settings, workers, self._state)
        follows_one = settings.criterion in learner.criteria
        self._watched = (settings.criterion,) if follows_one else learner.watched
        self._top = min(learner.ceiling, learner.largest)
        self.levels: dict[int, Scored[F]] = {}

    def run(self, sizes: Sequence[int] | None) -> None:
        try:
            smallest = self._learner.smallest
            with self._workers.first_result_by(self._settings.deadline):
                self._visit((sizes or [smallest])[:1], sizes[-1] if sizes else min(self._top, smallest + PATIENCE))
            self._workers.deadline = self._settings.deadline
            if sizes is None:
                self._widen()
                self._refine()
            else:
                self._visit(sizes[1:], sizes[-1])
        except BaseException:
            self._checkpoint.flush()
            raise

    def cross_validate(self, count: int) -> None:
        """Repeat the whole search on each training part, so that no start has seen the held-out rows."""
        losses: dict[Size, list[float]] = {}
        for training, held_out_loss in self._learner.folds(count, task_rng(self._settings.seed)):
            path = WarmStartPath(training, self._settings, self._workers)
            for k in sorted(k for k in self.levels if k <= training.largest):
                level = path.settle(k, partial(self._report, last=max(self.levels)))
                fits = [best_runs.leaders[0].fit for best_runs in level.values() if best_runs.leaders]
                judged = self._workers.map(partial(_held_out, training, held_out_loss, self._workers.stop), fits)
                for fit, loss in zip(fits, judged, strict=True):
                    losses.setdefault(fit.size, []).append(loss)
        totals = {size: {CROSS_VALIDATION: sum(parts)} for size, parts in losses.items() if len(parts) == count}
        for k, unscored in self.levels.items():
            scored = [candidate.with_scores(totals.get(candidate.size, {})) for candidate in unscored.candidates]
            self.levels[k] = replace(unscored, candidates=scored)

    def _visit(self, sizes: Sequence[int], last: int) -> None:
        """Each size is scored while the next is being fitted."""
        scoring: dict[int, Future[Scored[F]]] = {}
        try:
            for k in sizes:
                if k not in self._known:
                    level = self._path.settle(k, partial(self._before_size, last=last))
                    scoring[k] = self._workers.aside(partial(score_runs, self._learner, level, self._workers))
                    self._state = self._path.state()
                    self._collect(scoring)
            for job in list(scoring.values()):
                self._workers.outcome_of(job)
                self._collect(scoring)
        finally:
            self._collect(scoring)
            self.levels |= {k: self._known[k] for k in takewhile(self._known.__contains__, sizes)}

    def _before_size(self, k: int, last: int) -> None:
        """The sizes on the way to the first one asked for are finished work too."""
        if not self._known and (state := self._path.state())[0]:
            self._checkpoint.keep((state, {}))
        self._report(k, last)

    def _collect(self, scoring: Mapping[int, Future[Scored[F]]]) -> None:
        if scoring:
            self._known |= {k: job.result() for k, job in scoring.items() if job.done() and not job.exception()}
            self._checkpoint.keep((self._state, dict(self._known)))

    def _widen(self) -> None:
        k = self._learner.smallest
        # A new minimum only ever moves the end further, so every size up to it will be needed.
        while k < (last := min(self._top, self._far_enough())):
            ahead = []
            while k < last:
                ahead.append(k := self._path.size_after(k))
            self._visit(ahead, k)

    def _refine(self) -> None:
        """Halve the gaps beside each watched minimum until its neighbours are known."""
        while gaps := sorted({k for name in self._watched for k in self._gaps_beside(self._minimum(name))}):
            self._visit(gaps, max(self.levels))

    def _minimum(self, criterion: str) -> int:
        winner = best((c for level in self.levels.values() for c in level.candidates), criterion)
        return winner.size.k if winner else self._learner.smallest

    def _far_enough(self) -> int:
        """The size by which every watched curve has clearly turned, if no new minimum appears."""
        main, *others = (self._minimum(name) for name in self._watched)
        if main > self._learner.smallest:
            # The other curves only matter as a sign that the main one may dip again.
            others = [min(k, 2 * main + 5) for k in others]
        k = max([main, *others])
        return max(k + max(PATIENCE, k // 4), self._learner.least_top)

    def _gaps_beside(self, k: int) -> list[int]:
        below = max((size for size in self.levels if size < k), default=k)
        above = min((size for size in self.levels if size > k), default=k)
        return [(k + side) // 2 for side in (below, above) if abs(side - k) > 1]

    def _report(self, k: int, last: int) -> None:
        if self._settings.progress:
            self._settings.progress(Progress(k, last))


def _held_out(training: IterativeLearner[F], loss: Callable[[F], float], stop: Stop, fit: F) -> float:
    return loss(training.finish(fit, stop))
