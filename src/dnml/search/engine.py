"""Which sizes to fit: those asked for, or more and more until the curve has turned."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic

from dnml.errors import InputError, unknown
from dnml.models.family import CROSS_VALIDATION, F, Family, Size
from dnml.search.candidates import Scored, best, score_level
from dnml.search.ladder import Ladder
from dnml.search.outcome import Outcome, conclude
from dnml.search.settings import Progress, Settings
from dnml.search.workers import Workers, open_workers, task_rng

PATIENCE = 3
DEFAULT_FOLDS = 5


def search(family: Family[F], settings: Settings) -> Outcome[F]:
    known = ["auto", *family.criteria, CROSS_VALIDATION]
    if settings.criterion not in known:
        raise unknown("criterion", settings.criterion, known)
    sizes, notes = _possible_sizes(family, settings.sizes)
    criteria = list(family.criteria)
    with open_workers(settings.threads) as workers:
        sweep = _Sweep(family, settings, workers)
        if sizes is None:
            sweep.widen()
            sweep.refine()
        else:
            for k in sizes:
                sweep.visit(k, sizes[-1])
        if settings.folds or settings.criterion == CROSS_VALIDATION:
            sweep.cross_validate(settings.folds or DEFAULT_FOLDS)
            criteria.append(CROSS_VALIDATION)
    outcome = conclude(family, sweep.levels, criteria, settings.criterion)
    return replace(outcome, notes=[*notes, *outcome.notes])


def _possible_sizes(family: Family[F], asked: Sequence[int] | None) -> tuple[list[int] | None, list[str]]:
    if asked is None:
        return None, []
    allowed = f"these data allow K from {family.smallest} to {family.largest:,}"
    sizes = [k for k in asked if family.smallest <= k <= family.largest]
    if not sizes:
        raise InputError(f"K = {asked[0]} is impossible: {allowed}. Choose K in that range, or leave it out.")
    return sizes, [f"Some sizes were left out: {allowed}."] if len(sizes) < len(asked) else []


class _Sweep(Generic[F]):
    def __init__(self, family: Family[F], settings: Settings, workers: Workers) -> None:
        self._family = family
        self._settings = settings
        self._workers = workers
        self._ladder = Ladder(family, settings, workers)
        follows_one = settings.criterion in family.criteria
        self._watched = (settings.criterion,) if follows_one else family.watched
        self.levels: dict[int, Scored[F]] = {}

    def visit(self, k: int, last: int) -> None:
        level = self._ladder.settle(k, partial(self._report, last=last))
        self.levels[k] = score_level(self._family, level, self._workers)

    def widen(self) -> None:
        top = min(self._family.ceiling, self._family.largest)
        k = self._family.smallest
        self.visit(k, min(top, k + PATIENCE))
        while k < (last := min(top, self._far_enough())):
            k = self._ladder.rung_after(k)
            self.visit(k, max(k, last))

    def refine(self) -> None:
        """Halve the gaps beside each watched minimum until its neighbours are known."""
        while gaps := sorted({k for name in self._watched for k in self._gaps_beside(self._minimum(name))}):
            for k in gaps:
                self.visit(k, max(self.levels))

    def cross_validate(self, count: int) -> None:
        """Repeat the whole search on each training part, so that no start has seen the held-out rows."""
        losses: dict[Size, list[float]] = {}
        for training, held_out_loss in self._family.folds(count, task_rng(self._settings.seed)):
            ladder = Ladder(training, self._settings, self._workers)
            for k in sorted(k for k in self.levels if k <= training.largest):
                level = ladder.settle(k, partial(self._report, last=max(self.levels)))
                fits = [standing.leaders[0].fit for standing in level.values() if standing.leaders]
                judged = self._workers.map(partial(self._held_out, training, held_out_loss), fits)
                for fit, loss in zip(fits, judged, strict=True):
                    losses.setdefault(fit.size, []).append(loss)
        totals = {size: {CROSS_VALIDATION: sum(parts)} for size, parts in losses.items() if len(parts) == count}
        for k, unscored in self.levels.items():
            scored = [candidate.with_scores(totals.get(candidate.size, {})) for candidate in unscored.candidates]
            self.levels[k] = replace(unscored, candidates=scored)

    def _held_out(self, training: Family[F], loss: Callable[[F], float], fit: F) -> float:
        return loss(training.finish(fit, self._workers.stop))

    def _minimum(self, criterion: str) -> int:
        winner = best((c for level in self.levels.values() for c in level.candidates), criterion)
        return winner.size.k if winner else self._family.smallest

    def _far_enough(self) -> int:
        """The size by which every watched curve has clearly turned, if no new minimum appears."""
        main, *others = (self._minimum(name) for name in self._watched)
        if main > self._family.smallest:
            # The other curves only matter as a sign that the main one may dip again.
            others = [min(k, 2 * main + 5) for k in others]
        k = max([main, *others])
        return k + max(PATIENCE, k // 4)

    def _gaps_beside(self, k: int) -> list[int]:
        below = max((size for size in self.levels if size < k), default=k)
        above = min((size for size in self.levels if size > k), default=k)
        return [(k + side) // 2 for side in (below, above) if abs(side - k) > 1]

    def _report(self, k: int, last: int) -> None:
        if self._settings.progress:
            self._settings.progress(Progress(k, last))
