"""The mixture of topics beside LDA, and the rule by which `auto` follows one of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints, Singles
from dnml.families.topics.model.diagnostics import dispersion
from dnml.families.topics.model.learner import BURSTY, FINE, Topics
from dnml.families.topics.model.mixture import MIXTURE, SEPARATION, TopicMixture, TopicMixtureFit
from dnml.families.topics.model.posterior import Posterior, posterior_of
from dnml.families.topics.model.structure import MARGIN, saving
from dnml.families.topics.model.variational import TopicFit
from dnml.numerics.stop import Stop, never_stop
from dnml.search.contract import Candidate, Explored, Family, best
from dnml.search.multistart import Multistart
from dnml.search.resampling import four_fifths
from dnml.search.settings import Settings
from dnml.search.workers import InTask, OutOfTime, Workers

MOST_SEARCHED = 6_000
"""Documents. Themes show in a sample of this size, and the chosen fit is then carried over to all."""
_SECOND_LOOK = 24
"""Topics that differ in one key word each pay only once most of them are there."""

AnyFit = TopicFit | TopicMixtureFit


class Themes(Family[AnyFit]):
    def __init__(self, whole: TopicMixture, lda: Topics | None, rng: Generator) -> None:
        """`lda` is of the same documents. Without it, the mixture has no rival."""
        self.whole, self._lda = whole, lda
        self._sample = np.sort(rng.permutation(whole.documents)[:MOST_SEARCHED])
        self._searched = whole if whole.documents <= MOST_SEARCHED else whole.of_rows(self._sample)
        self.criteria = {**(Multistart(lda).criteria if lda else {}), **whole.criteria}
        self.supports = (
            Multistart(lda).supports if lda else frozenset(["starts", "scheduler", "time_limit", "resamples"])
        )
        self.resample_stream = Multistart.resample_stream
        self._followed = SEPARATION
        self._origin = np.arange(whole.documents)
        """In a subsample, the documents' places in the whole."""
        self.finest: TopicMixtureFit | None = None
        """After `explore`, the mixture with the shortest code."""

    def explore(self, settings: Settings, workers: Workers) -> Explored[AnyFit]:
        mixtures = partial(self._mixtures, replace(settings, folds=None), workers)
        if self._lda is None:
            return mixtures()[0]
        # Each search has few tasks at a time, so they run side by side. Against the clock, the mixture comes first.
        job = (InTask(workers.stop) if settings.time_limit else workers).aside(mixtures)
        # Each gives at least its first size, however late it is.
        workers.deadline = math.inf
        topics: Explored[AnyFit] = Multistart(self._lda).explore(settings, workers)  # type: ignore[assignment]
        themes, saved = workers.outcome_of(job)
        fits = {name: own.fit for name in self._lda.criteria if (own := best(topics.candidates, name))}
        self._followed = self._follow(self._lda, fits, saved)  # type: ignore[arg-type]
        by_size = {candidate.size: candidate for candidate in topics.candidates}
        is_partial = topics.is_partial or themes.is_partial
        if self._followed != SEPARATION:
            beside = {own.size: own.scored.scores for own in themes.candidates}
            scored = [own.with_scores(beside.get(own.size, {})) for own in topics.candidates]
            return replace(topics, candidates=scored, is_partial=is_partial)
        try:
            unmatched = [own for own in themes.candidates if own.size not in by_size]
            by_size |= {own.size: own for own in workers.map(partial(self._as_lda, workers.stop), unmatched)}
        except OutOfTime:
            is_partial = True
        # A row of the table describes LDA at its size, as the other criteria do, but for the terms.
        rows = [_with_row_of(own, by_size.get(own.size, own)) for own in themes.candidates]
        shown = {own.size for own in rows}
        rows += [
            replace(own, scored=replace(own.scored, terms={})) for own in by_size.values() if own.size not in shown
        ]
        choices = {name: own.occupied for name in self._lda.criteria if (own := best(by_size.values(), name))}
        return replace(themes, candidates=rows, choices=choices, is_partial=is_partial)

    def decide(self, winners: Mapping[str, AnyFit]) -> tuple[str, str]:
        return self._followed, ""

    def members(self, fit: TopicMixtureFit) -> Singles:
        """Of all the documents, from a fit of the search."""
        if self._searched is self.whole:
            return fit.members
        members = np.zeros((self.whole.documents, fit.size.k), np.float32)
        members[self._sample] = fit.members
        return self.whole.learn(members, False, never_stop()).members

    def subsample(self, rng: Generator) -> "Themes":
        kept = four_fifths(self.whole.documents, rng)
        part = Themes(self.whole.of_rows(kept), self._lda and self._lda.of_rows(kept), rng)
        part._origin = kept
        return part

    def overlap(self, fit: AnyFit, other: Family[AnyFit], other_fit: AnyFit) -> Floats | None:
        assert isinstance(other, Themes)
        ours, theirs = self._labels(fit), other._labels(other_fit)
        table = np.zeros((fit.size.k, other_fit.size.k))
        np.add.at(table, (ours[other._origin], theirs), 1)
        sizes = fit.sizes if isinstance(fit, TopicFit) else np.bincount(ours, minlength=fit.size.k)
        return table[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]

    def _labels(self, fit: AnyFit) -> Ints:
        return (fit.by_document if isinstance(fit, TopicFit) else self.members(fit)).argmax(axis=1)

    def _mixtures(self, settings: Settings, workers: Workers) -> tuple[Explored[AnyFit], float]:
        """The fits, and the nats that the best of them saves over no topics, scaled to all the documents."""
        learner, plain = self._searched, self._searched.plain_length()
        watching = settings if settings.criterion == MIXTURE else replace(settings, criterion="auto")
        for least_top in (0, _SECOND_LOOK):
            explored = Multistart(learner.looking_to(least_top)).explore(watching, workers)
            candidates = _paid_for(explored.candidates, plain)
            finest = min((own for own in candidates if SEPARATION in own.scored.scores), key=_code_length)
            if finest.size.k > 1 or settings.sizes or explored.is_partial or not learner.is_short:
                break
        self.finest = finest.fit
        saved = (plain - _code_length(finest)) * self.whole.documents / learner.documents if finest.size.k > 1 else 0
        return replace(explored, candidates=candidates), saved  # type: ignore[return-value]

    def _follow(self, lda: Topics, winners: Mapping[str, TopicFit], saved: float) -> str:
        """LDA, if it describes the corpus and saves more over one topic than the mixture does."""
        posterior, is_one = posterior_of(lda.counts, winners[FINE]), winners[FINE].size.k == 1
        own, holds = 0.0 if is_one else saving(posterior), dispersion(posterior) <= BURSTY
        if own > MARGIN:
            return FINE if holds and own > saved else SEPARATION
        # In long documents without bursts, LDA misses no topics, and the mixture may mistake length for one.
        return FINE if is_one and (saved <= 0 or (holds and not self.whole.is_short)) else SEPARATION

    def _as_lda(self, stop: Stop, candidate: Candidate[AnyFit]) -> Candidate[AnyFit]:
        """LDA at a size that its own search did not reach, from the mixture's topics."""
        assert self._lda is not None
        assert isinstance(candidate.fit, TopicMixtureFit)
        counts = self._lda.counts
        shares = np.full((counts.documents, candidate.size.k), 1e-3, np.float32)
        shares[self._sample] += candidate.fit.members
        start = Posterior(counts, shares, np.ones((counts.vocabulary, candidate.size.k), np.float32)).expected()
        fit = self._lda.improve(start, 0, stop)
        return Candidate(candidate.size, fit, self._lda.assess(fit, stop))


def _code_length(candidate: Candidate[TopicMixtureFit]) -> float:
    return candidate.score(MIXTURE)


def _paid_for(candidates: Sequence[Candidate[TopicMixtureFit]], plain: float) -> list[Candidate[TopicMixtureFit]]:
    """Only a size whose code is shorter than that of every smaller size keeps its separation, and the first size."""
    kept, shortest = list[Candidate[TopicMixtureFit]](), plain - MARGIN
    for own in sorted(candidates, key=lambda own: own.size.k):
        if not kept or (_code_length(own) < shortest and own.occupied == own.size.k):
            shortest = min(shortest, _code_length(own))
        else:
            own = replace(own, scored=replace(own.scored, scores={MIXTURE: _code_length(own)}))
        kept.append(own)
    return kept


def _with_row_of(mixture: Candidate[AnyFit], lda: Candidate[AnyFit]) -> Candidate[AnyFit]:
    described = {name: getattr(lda.scored, name) for name in ("log_likelihood", "parameters", "details")}
    return replace(mixture, scored=replace(mixture.scored, **described)).with_scores(lda.scored.scores)
