"""The search over plain states, and then over fewer states that emit mixtures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from numpy.random import Generator

from dnml.families.states.model.em import StateFit
from dnml.families.states.model.learner import SOFT, HiddenStates
from dnml.families.states.model.sharing import StateDescent
from dnml.search.contract import Candidate, Explored, best
from dnml.search.multistart import Multistart
from dnml.search.settings import Settings
from dnml.search.sweep import SizeSweep
from dnml.search.workers import OutOfTime, Workers


class StateSearch(Multistart[StateFit]):
    learner: HiddenStates

    def __init__(self, learner: HiddenStates, mixtures: bool) -> None:
        super().__init__(learner)
        self.mixtures = mixtures
        self.criteria = learner.criteria

    def explore(self, settings: Settings, workers: Workers) -> Explored[StateFit]:
        if not self.mixtures:
            return super().explore(settings, workers)
        plain = super().explore(settings, workers)
        start, found, is_partial = best(plain.candidates, SOFT), list[Candidate[StateFit]](), plain.is_partial
        if start and not is_partial:
            data, sizes = self.learner.data, settings.sizes
            descent = StateDescent(data, self.learner.tolerance(data), settings.seed, workers)
            try:
                for fit in descent.fits(start.fit, sizes[0] if sizes and len(sizes) == 1 else None):
                    (scores,) = workers.map(partial(self.learner.assess, stop=workers.stop), [fit])
                    found.append(Candidate(fit.size, fit, scores, fit.converged))
            except OutOfTime:
                is_partial = True
        everyone = [*plain.candidates, *found]
        asked = [each for each in everyone if each.size.k in (settings.sizes or [each.size.k])]
        return replace(plain, candidates=asked or everyone, is_partial=is_partial)

    def _run(self, sweep: SizeSweep[StateFit], sizes: Sequence[int] | None) -> None:
        if self.mixtures:
            sweep.run(None)
        if sizes or not self.mixtures:
            sweep.run(sizes)

    def subsample(self, rng: Generator) -> "StateSearch":
        return StateSearch(self.learner.subsample(rng), self.mixtures)
