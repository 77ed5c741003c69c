"""The search over plain states, then over fewer states that emit mixtures, and again with an autoregression."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from numpy.random import Generator

from dnml.families.states.model.autoregression import with_autoregression
from dnml.families.states.model.em import StateFit
from dnml.families.states.model.learner import SOFT, HiddenStates
from dnml.families.states.model.sharing import StateDescent
from dnml.search.contract import Candidate, Explored, best
from dnml.search.multistart import Multistart
from dnml.search.settings import Settings
from dnml.search.sweep import SizeSweep
from dnml.search.workers import OutOfTime, Workers


class Extensions(NamedTuple):
    """What the code length may add to the textbook model."""

    mixtures: bool
    autoregression: bool


class StateSearch(Multistart[StateFit]):
    learner: HiddenStates

    def __init__(self, learner: HiddenStates, extensions: Extensions) -> None:
        super().__init__(learner)
        self.extensions = extensions
        self.criteria = learner.criteria

    def explore(self, settings: Settings, workers: Workers) -> Explored[StateFit]:
        plain = super().explore(settings, workers)
        everyone, is_partial = list(plain.candidates), plain.is_partial
        try:
            if not is_partial and (start := best(plain.candidates, SOFT)):
                if self.extensions.mixtures:
                    self._descend(start.fit, everyone, settings, workers)
                if self.extensions.autoregression:
                    is_partial = self._carry(plain, start.fit, everyone, settings, workers)
        except OutOfTime:
            is_partial = True
        asked = [each for each in everyone if each.size.k in (settings.sizes or [each.size.k])]
        return replace(plain, candidates=asked or everyone, is_partial=is_partial)

    def _carry(
        self, plain: Explored[StateFit], start: StateFit, found: list[Candidate[StateFit]], settings: Settings,
        workers: Workers,
    ) -> bool:  # fmt: skip
        """Tries both forms on the best plain fit and the smaller ones. Returns whether time ran out."""
        data = self.learner.data
        usable = [own for own in plain.candidates if own.size.variant in data.continuous]
        leaders = [best([own for own in usable if own.size.k == k], SOFT) for k in range(1, start.size.k + 1)]
        # With one state, the forms are alike.
        tasks = [(own.fit, is_sudden) for own in leaders if own for is_sudden in (False, True)[: own.size.k]]
        trial = partial(with_autoregression, data, start.length, self.learner.tolerance(data), workers.stop)
        fits = sorted(filter(None, workers.map(trial, tasks)), key=lambda fit: fit.length)
        for fit in fits:
            found.append(Candidate(fit.size, fit, HiddenStates(data.carrying(fit.carry)).assess(fit, workers.stop)))
        # The levels of the sudden form belong to one fit, but the gradual form leaves rows that any size may code.
        if not (carry := next((fit.carry for fit in fits if fit.carry and fit.carry.levels is None), None)):
            return False
        again = StateSearch(HiddenStates(data.carrying(carry)), self.extensions._replace(autoregression=False))
        explored = again.explore(settings, workers)
        found += [replace(own, fit=replace(own.fit, carry=carry)) for own in explored.candidates]
        return explored.is_partial

    def _descend(self, start: StateFit, found: list[Candidate[StateFit]], settings: Settings, workers: Workers) -> None:
        data, sizes = self.learner.data, settings.sizes
        descent = StateDescent(data, self.learner.tolerance(data), settings.seed, workers)
        for fit in descent.fits(start, sizes[0] if sizes and len(sizes) == 1 else None):
            (scores,) = workers.map(partial(self.learner.assess, stop=workers.stop), [fit])
            found.append(Candidate(fit.size, fit, scores, fit.converged))

    def _run(self, sweep: SizeSweep[StateFit], sizes: Sequence[int] | None) -> None:
        """The extensions start from the best plain fit of any size, so that a range changes no score."""
        if any(self.extensions):
            sweep.run(None)
        if sizes or not any(self.extensions):
            sweep.run(sizes)

    def subsample(self, rng: Generator) -> "StateSearch":
        return StateSearch(self.learner.subsample(rng), self.extensions)
