"""The search over plain classes, traits, and classes with traits inside them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.errors import counted
from dnml.families.classes.model.climbing import Climbed
from dnml.families.classes.model.graded import AnswerOrder
from dnml.families.classes.model.learner import LatentClasses
from dnml.families.classes.model.traits import NAMING, WITH_TRAITS, TraitFit, Traits
from dnml.mixture.model.criteria import LIKELIHOOD_CRITERIA
from dnml.numerics.stop import Stop
from dnml.search.contract import Candidate, Explored, Family, best, deviances, nats
from dnml.search.multistart import Multistart
from dnml.search.settings import Progress, Settings, possible_sizes
from dnml.search.workers import OutOfTime, Workers, task_rng

MOST_TRAITS = 3
MOST_ANSWERS = 1_000
"""Over all items."""
MOST_CLASSES = 12
"""With traits inside them, unless more are asked for."""
_PLAIN = "dnml-soft"
_STREAM = 3_000
"""Part of a start's seed, unlike any that plain classes use."""
_TRIAL_STEPS, _STEPS = 6, 150

Found = Candidate[TraitFit]


def most_traits(order: AnswerOrder) -> int:
    """As many as the ordered items can identify (Ledermann's bound)."""
    items = int(order.is_ordered.sum())
    return max(t for t in range(MOST_TRAITS + 1) if not t or (t < items and (items - t) ** 2 >= items + t))


class Structures(Family[Any]):
    """With `traits` None, the shortest code chooses among 0 to 3 of them."""

    resample_stream = Multistart.resample_stream
    fit_criteria = LIKELIHOOD_CRITERIA

    def __init__(self, learner: LatentClasses, order: AnswerOrder, traits: int | None) -> None:
        self.learner, self.order, self.traits, self.plain = learner, order, traits, Multistart(learner)
        self.criteria = nats(WITH_TRAITS) | (deviances(*LIKELIHOOD_CRITERIA) if traits else {**self.plain.criteria})
        self.supports = self.plain.supports - ({"folds", "starts"} if traits else set())
        self.best_plain: Candidate[Any] | None = None
        self.tried: list[Found] = []
        """What the search fitted, kept for the report."""

    def explore(self, settings: Settings, workers: Workers) -> Explored[Any]:
        if self.traits:
            return self._with_traits_only(self.traits, settings, workers)
        plain = self.plain.explore(replace(settings, criterion="auto"), workers)
        rival, is_partial = best(plain.candidates, _PLAIN), plain.is_partial
        search = _Search(Traits(self.learner, self.order), settings, workers)
        self.best_plain, self.tried, winner = rival, search.found, None
        try:
            if rival and not is_partial:
                search.over_traits(most_traits(self.order), rival.score(_PLAIN))
                winner = search.polish_best(rival.score(_PLAIN))
        except OutOfTime:
            is_partial, winner = True, best(search.allowed(), WITH_TRAITS)
        has_won = winner and rival and winner.score(WITH_TRAITS) < rival.score(_PLAIN)
        if not has_won and settings.criterion == "auto":
            return replace(plain, is_partial=is_partial)
        rescored: list[Candidate[Any]] = [
            each.with_scores({WITH_TRAITS: each.score(_PLAIN)}) for each in plain.candidates
        ]
        return replace(plain, candidates=rescored + _one_per_size(search.allowed()), is_partial=is_partial)

    def decide(self, winners: Mapping[str, Any]) -> tuple[str, str]:
        return (WITH_TRAITS, "") if WITH_TRAITS in winners else self.plain.decide(winners)

    def reports_likeliest(self, size: Any) -> bool:
        return not size.variant and self.plain.reports_likeliest(size)

    def subsample(self, rng: Generator) -> "Structures":
        learner = self.learner.subsample(rng)
        assert isinstance(learner, LatentClasses)
        return Structures(learner, self.order, self.traits)

    def overlap(self, fit: Any, other: Family[Any], other_fit: Any) -> Floats:
        assert isinstance(other, Structures)
        shared = np.zeros((fit.size.k, other_fit.size.k))
        np.add.at(shared, (self._labels(fit, self), self._labels(other_fit, other)), self.learner.weights)
        sizes = shared.sum(axis=1)
        return shared[(-sizes).argsort(kind="stable")[: np.count_nonzero(sizes)]]

    def _labels(self, fit: Any, source: "Structures") -> np.ndarray:
        if isinstance(fit, TraitFit):
            return fit.model.posterior(self.learner.data.cells).log_joint.argmax(axis=1)
        return self.learner.log_joint_under(source.learner, fit, np.arange(self.learner.largest)).argmax(axis=1)

    def _with_traits_only(self, traits: int, settings: Settings, workers: Workers) -> Explored[Any]:
        """Sizes that were asked for are fitted as they are, and none of their classes are joined."""
        sizes = settings.sizes and possible_sizes(settings.sizes, self.plain.possible)
        search, is_partial = _Search(Traits(self.learner, self.order, joins=not sizes), settings, workers), False
        self.tried = search.found
        try:
            search.over_classes(traits, sizes[-1] if sizes else MOST_CLASSES, is_exhaustive=bool(sizes))
            search.polish_best(math.inf)
        except OutOfTime:
            if not search.allowed():
                raise
            is_partial = True
        return Explored(_one_per_size(search.allowed()), self.plain.possible if sizes else None, is_partial=is_partial)


class _Search:
    def __init__(self, traits: Traits, settings: Settings, workers: Workers) -> None:
        self._traits, self._settings, self._workers = traits, settings, workers
        self.found: list[Found] = []
        workers.share(traits)

    def allowed(self) -> list[Found]:
        return [each for each in self.found if each.size.k in (self._settings.sizes or [each.size.k])]

    def over_traits(self, most: int, plain_length: float) -> None:
        shortest, classes, leaders = plain_length + NAMING, MOST_CLASSES, []
        for traits in range(1, most + 1):
            leaders.append(leader := self.over_classes(traits, classes))
            # A further trait is worth a try only if this one paid at least half its way. It needs no more classes.
            price = self._traits.slopes_length(leader.fit.model.graded) / traits
            if leader.score(WITH_TRAITS) > shortest + price / 2:
                break
            shortest, classes = min(shortest, leader.score(WITH_TRAITS)), leader.fit.classes
        if (winner := best(leaders, WITH_TRAITS)) and shortest < plain_length and self._traits.spared_by_shifts:
            # On few rows, a trait can stand in for classes merely because it has fewer parameters. Shifts have as few.
            spared = self._traits.spared_by_shifts * math.log(self._traits.plain.n) / 2
            # They may take the place of the winner's traits, but not of any that lie beyond the most that are fitted.
            room = winner.size.k + winner.fit.traits + (winner.fit.traits < MOST_TRAITS)
            for leader in leaders[: max(1, winner.fit.traits - 1)]:
                if leader.score(WITH_TRAITS) - spared * max(1, leader.fit.classes - 1) < shortest:
                    self.over_classes(leader.fit.traits, room - leader.fit.traits, is_shifted=True)

    def over_classes(self, traits: int, most: int, is_exhaustive: bool = False, is_shifted: bool = False) -> Found:
        """One more at a time, for as long as that shortens the code and adds kinds. Returns the best."""
        path = [each for each in self.found if (each.fit.classes, each.fit.traits) == (1, traits)]
        for k in range(1 + len(path), min(most, self._traits.plain.largest) + 1):
            if self._settings.progress:
                self._settings.progress(Progress(k, k + 1, f"With {counted(traits, 'trait')}, K ="))
            path.append(latest := self._fit(k, traits, path[-1] if path else None, is_exhaustive, is_shifted))
            self.found.append(latest)
            if self.allowed():
                self._workers.deadline = self._settings.deadline
            if not is_exhaustive and (latest is not best(path, WITH_TRAITS) or k - latest.size.k > 1):
                break
        return best(path, WITH_TRAITS) or path[0]

    def polish_best(self, rival: float) -> Found | None:
        """Only a fit that may win is worth the fine lattice."""
        criterion = self._settings.criterion if self._settings.criterion in LIKELIHOOD_CRITERIA else WITH_TRAITS
        polished: list[Found] = []
        while (leader := best(self.allowed(), criterion)) and not any(leader is each for each in polished):
            if leader.score(WITH_TRAITS) > rival + NAMING:
                break
            polished += self._workers.map(partial(self._traits.polished, stop=self._workers.stop), [leader.fit])
            self.found[[each is leader for each in self.found].index(True)] = polished[-1]
        return leader

    def _fit(self, k: int, traits: int, smaller: Found | None, is_exhaustive: bool, is_shifted: bool) -> Found:
        own, workers = self._traits, self._workers
        kin = [each.fit for each in self.found if (each.fit.classes, each.fit.traits) == (k, traits - (not is_shifted))]
        if smaller is None:
            starts: list[Any] = [np.ones((len(own.plain.sample_weights), 1))]
        else:
            fresh = kin[0].memberships if kin else task_rng(self._settings.seed, _STREAM, k, traits)
            starts = [own.split_memberships(smaller.fit), fresh]
        trials = workers.map(partial(_trial, own, k, traits, is_shifted, workers.stop), starts)
        # To be of use, a fit must beat the likelihood of each simpler one by at least a nat for every item.
        simpler = [*([] if is_shifted else kin), *([smaller.fit] if smaller else [])]
        goal = min(fit.loss for fit in simpler) - len(own.order.levels) if simpler and not is_exhaustive else math.inf
        return workers.map(partial(_finish, own, goal, workers.stop), [min(trials, key=lambda run: run.loss)])[0]


def _trial(own: Traits, k: int, traits: int, is_shifted: bool, stop: Stop, start: Floats | Generator) -> Climbed:
    memberships = own.plain_memberships(k, start, stop) if isinstance(start, Generator) else start
    return own.climbed(own.start(memberships, traits, is_shifted), _TRIAL_STEPS, stop)


def _finish(own: Traits, goal: float, stop: Stop, trial: Climbed) -> Found:
    return own.scored(trial if trial.converged else own.climbed(trial.model, _STEPS, stop, goal), stop)


def _one_per_size(found: Sequence[Found]) -> list[Found]:
    """The shortest code among those whose classes join into the same number of kinds."""
    ranked = sorted(found, key=lambda each: -each.score(WITH_TRAITS))
    return list({each.size: each for each in ranked}.values())
