"""Clusters as a family: components by the search from many starts, and groups by joining them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.families.clusters.model.extended import ExtendedClusters
from dnml.families.clusters.model.grouped import joined
from dnml.families.clusters.model.grouping import Grouper
from dnml.families.clusters.model.joining import CLEAR_NATS, Join, groups_after, least_group
from dnml.families.clusters.model.learner import GaussianClusters
from dnml.families.clusters.model.streamed import StreamedClusters
from dnml.mixture.model.criteria import likelihood_scores
from dnml.mixture.model.learner import MixtureFit
from dnml.mixture.partitioned import OverAllParts
from dnml.numerics.stop import never_stop
from dnml.search.contract import Candidate, Explored, Family, best, nats
from dnml.search.multistart import Multistart
from dnml.search.outcome import Outcome
from dnml.search.settings import Settings
from dnml.search.sweep import SizeSweep
from dnml.search.workers import Workers

GROUPS, SOFT = "dnml-groups", "dnml-soft"
_ROWS_PER_COMPONENT, _ALWAYS_TRIED = 30, 20
"""Past the second number, components must hold this many rows on average. Smaller ones cannot show a valley."""


class Outside(NamedTuple):
    """What every fit has in common, and the learner does not see: Jacobians, shifts, and the noise outside factors."""

    log_likelihood: float = 0.0
    parameters: int = 0
    cost: float = 0.0


@dataclass(frozen=True, eq=False)
class Tree:
    """Components, and the order in which they join."""

    fit: MixtureFit
    grouper: Grouper

    @cached_property
    def joins(self) -> list[Join]:
        return self.grouper.joins()

    def groups(self, k: int) -> Ints:
        """Of each component, when there are `k`. A component that holds no rows is a group of its own."""
        return np.unique(
            groups_after(self.joins[: max(0, len(self.joins) + 1 - k)], self.fit.size.k), return_inverse=True
        )[1]


class Groups(Multistart[MixtureFit]):
    """A candidate of size k is a mixture of k components. Its `dnml-groups` is the best mixture's, joined to k."""

    learner: GaussianClusters

    def __init__(
        self,
        learner: GaussianClusters,
        outside: Outside,
        grouper: Callable[[GaussianClusters, MixtureFit], Grouper],
        choices: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(learner)
        self.outside, self._grouper, self.criteria = outside, grouper, {**nats(GROUPS), **self.criteria}
        self.length = np.inf
        """The shortest `dnml-soft`, once explored."""
        self.choices = choices or {}
        """Those of plain Gaussian clusters, which a named criterion compares."""
        self._is_open = False
        self._components: Tree | None = None

    def explore(self, settings: Settings, workers: Workers) -> Explored[MixtureFit]:
        is_grouping = settings.criterion in ("auto", GROUPS)
        self._is_open = is_grouping and len(settings.sizes or ()) != 1
        if self._is_open:
            self.learner.is_sparing = True
            self.learner.ceiling = max(_ALWAYS_TRIED, min(100, int(self.learner.n / _ROWS_PER_COMPONENT)))
        found = super().explore(settings, workers)
        candidates = [self._in_full(candidate) for candidate in found.candidates]
        self.length = min((candidate.score(SOFT) for candidate in candidates), default=np.inf)
        failures = {size: why for size, why in found.failures.items() if size.k in (settings.sizes or [size.k])}
        asked = [own for own in candidates if own.size.k in (settings.sizes or [own.size.k])]
        # The time limit may end the search below the range.
        asked = asked or candidates * found.is_partial
        self.choices = self.choices or {name: own.occupied for name in self.criteria if (own := best(asked, name))}
        if is_grouping and (shown := self._standing_for_their_size(candidates)):
            scores = self._scores(shown)
            # A level stands for no fit of its size, so another fit of that size and form is no rival to it.
            levels = [own.size for own in shown.values() if self.is_joined(own.fit)]
            asked = [
                self._as_row(own, scores[own.size.k]) if own is shown.get(own.size.k) else own
                for own in asked
                if own is shown.get(own.size.k) or own.size not in levels
            ]
        return replace(found, candidates=asked, failures=failures, choices=self.choices)

    def is_joined(self, fit: MixtureFit) -> bool:
        """Whether the candidate with this fit stands for a level of the tree, and not for its own components."""
        return bool(self._components and fit.size.k <= len(self._components.joins) + 1)

    def tree(self, fit: MixtureFit) -> Tree:
        """The components behind the answer, given the chosen candidate's fit."""
        if self._components and self.is_joined(fit):
            return self._components
        return self.tree_of(fit)

    def tree_of(self, fit: MixtureFit) -> Tree:
        return Tree(fit, self._grouper(self.learner, fit))

    def groups(self, fit: MixtureFit) -> Ints:
        """The group of each of those components."""
        return self.tree(fit).groups(fit.size.k) if self.is_joined(fit) else np.arange(fit.size.k)

    def decide(self, winners: Mapping[str, MixtureFit]) -> tuple[str, str]:
        return GROUPS, ""

    def subsample(self, rng: Generator) -> "Groups":
        learner = self.learner.subsample(rng)
        assert isinstance(learner, GaussianClusters)
        return Groups(learner, Outside(), self._grouper)

    def overlap(self, fit: MixtureFit, other: Family[MixtureFit], other_fit: MixtureFit) -> Floats:
        assert isinstance(other, Groups)
        rows, labels = np.arange(len(self.learner.weights)), []
        for family, chosen in ((self, fit), (other, other_fit)):
            groups = family.groups(chosen)
            joint = joined(self.learner.log_joint_under(family.learner, family.tree(chosen).fit, rows), groups)
            labels.append(joint[:, : groups.max() + 1].argmax(axis=1))
        table = np.zeros([own.max() + 1 for own in labels])
        np.add.at(table, tuple(labels), self.learner.weights)
        sizes = table.sum(axis=1)
        return table[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]

    def _run(self, sweep: SizeSweep[MixtureFit], sizes: Sequence[int] | None) -> None:
        """A range bounds the groups. Their components come from an open search, so that no score depends on it."""
        if self._is_open:
            sweep.run(None)
            found = [own for level in sweep.levels.values() for own in level.candidates]
            self._grow_tree(self._standing_for_their_size(found))
            # The search may have stepped over the size that the joins end at.
            if self._components and not sizes:
                sizes = [1 + sum(join.nats > 0 for join in self._components.joins)]
        if sizes or not self._is_open:
            sweep.run(sizes)

    def _grow_tree(self, shown: Mapping[int, Candidate[MixtureFit]]) -> None:
        # Categories and counts can tell groups apart where the measurements show no valley.
        is_mixed = isinstance(self.learner, ExtendedClusters) and self.learner.discrete.parameters
        if not (self._components or is_mixed) and (whole := best(shown.values(), SOFT)):
            self._components = self.tree_of(whole.fit)

    def _standing_for_their_size(self, candidates: Sequence[Candidate[MixtureFit]]) -> dict[int, Candidate[MixtureFit]]:
        """The likeliest fit of the best form, unless another's code is clearly shorter.

        A size that is asked for by itself spends no component on strays.
        """
        shown = {}
        for k in {candidate.size.k for candidate in candidates}:
            rivals = [own for own in candidates if own.size.k == k]
            if not self._is_open:
                least = least_group(self.learner.n)
                rivals = [own for own in rivals if own.scored.details["smallest_group"] >= least] or rivals
            likeliest = {own.size: own for own in sorted(rivals, key=lambda own: own.scored.log_likelihood)}
            if (winner := best(likeliest.values(), SOFT)) and (shortest := best(rivals, SOFT)):
                is_spurious = self._is_open and shortest.score(SOFT) < winner.score(SOFT) - CLEAR_NATS
                shown[k] = shortest if is_spurious else winner
        return shown

    def _scores(self, shown: Mapping[int, Candidate[MixtureFit]]) -> dict[int, float]:
        if self._is_open:
            self._grow_tree(shown)
        if not (tree := self._components):
            return {k: own.score(SOFT) for k, own in shown.items()}
        self.length = length = shown[tree.fit.size.k].score(SOFT)
        scores = {k: max(own.score(SOFT), length + 0.01 * (k > tree.fit.size.k)) for k, own in shown.items()}
        for done, join in enumerate(tree.joins):
            scores[len(tree.joins) - done] = length = length + join.nats
        return scores

    def _as_row(self, candidate: Candidate[MixtureFit], score: float) -> Candidate[MixtureFit]:
        if self.is_joined(candidate.fit):
            candidate = replace(candidate, scored=replace(candidate.scored, occupied=candidate.size.k))
        costly = (
            {} if "dnml-robust" in candidate.scored.scores else self.learner.costly_scores(candidate.fit, never_stop())
        )
        more = self.outside.cost - self.outside.log_likelihood
        return candidate.with_scores({GROUPS: score, **{name: own + more for name, own in costly.items()}})

    def _in_full(self, candidate: Candidate[MixtureFit]) -> Candidate[MixtureFit]:
        (likelihood, parameters, cost), own = self.outside, candidate.scored
        more = likelihood_scores(likelihood, likelihood, parameters, self.learner.n) | {"cv": -likelihood}
        scored = replace(
            own,
            scores={name: score + more.get(name, cost - likelihood) for name, score in own.scores.items()},
            log_likelihood=own.log_likelihood + likelihood,
            parameters=(own.parameters or 0) + parameters,
            terms={**own.terms, "fit": own.terms["fit"] - likelihood, "complexity": own.terms["complexity"] + cost},
        )
        return replace(candidate, scored=scored)


class GroupsOverAllParts(OverAllParts):
    """The joins are those of the sample. The components, and every other score, come from all the rows."""

    def __init__(
        self, family: Groups, sampled: Outcome[MixtureFit], parts: Sequence[Callable[[], Any]], rows: int
    ) -> None:
        own, self.fit = family.learner, family.tree(sampled.fit).fit
        fits = {**sampled.fits, self.fit.size.k: self.fit}
        super().__init__(
            StreamedClusters(own.data, own.variants, sample=own.sample), replace(sampled, fits=fits), parts, rows
        )
        self.criteria = {**nats(GROUPS), **self.criteria}

    def explore(self, settings: Settings, workers: Workers) -> Explored[MixtureFit]:
        found, rows = super().explore(settings, workers), {row.k: row.scores for row in self._sampled.table}
        whole = next(own for own in found.candidates if own.size.k == self.fit.size.k)
        self.fit, candidates = whole.fit, [own for own in found.candidates if own.size.k in rows]
        if self._sampled.criterion == GROUPS:
            shift = whole.score(SOFT) - rows.get(whole.size.k, rows[self._sampled.k])[GROUPS]
            candidates = [own.with_scores({GROUPS: rows[own.size.k][GROUPS] + shift}) for own in candidates]
        return replace(found, candidates=candidates)

    def decide(self, winners: Mapping[str, MixtureFit]) -> tuple[str, str]:
        return GROUPS, ""
