"""Hidden states, each with one component, as the search sees them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.random import Generator, default_rng

from dnml.arrays import Floats, Ints
from dnml.codes.criteria import classical_scores
from dnml.families.states.model import em
from dnml.families.states.model.chain import count_moves
from dnml.families.states.model.data import Sequences
from dnml.families.states.model.em import StateFit
from dnml.families.states.model.seeding import halves_of, seeded_shares
from dnml.mixture.model.criteria import relative_entropy
from dnml.numerics.stop import Stop
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner

SOFT = "dnml-soft"
SAMPLE_ROWS = 10_000
ROUND_PASSES = (4, 200)
FINISHING_PASSES = 30


class HiddenStates(IterativeLearner[StateFit]):
    criteria = nats(SOFT, "dnml") | deviances("aic", "bic")
    fit_criteria = ("aic", "bic")
    watched = (SOFT,)
    ceiling = 24
    survivors = (2,)
    tie = 0.2

    def __init__(self, data: Sequences, rows: Ints | None = None) -> None:
        """`rows` are those of the whole that a resample holds."""
        self.data, self.rows, self.variants = data, rows, tuple(data.variants)
        self.n = int(data.is_seen.sum())
        self.largest = max(1, min(self.n // 2, 100))
        self.sample = data.drawn(SAMPLE_ROWS / data.rows, default_rng(0))[0] if data.rows > 2 * SAMPLE_ROWS else data
        # Made here, so that the data do not change under the tasks.
        _ = data.emissions, self.sample.emissions, self.sample.sketch

    def starts(self, size: Size) -> int:
        return 3 if size.variant == self.variants[0] else 0

    def start(self, size: Size, number: int, rng: Generator) -> StateFit:
        return self.from_shares(size, seeded_shares(self.sample, size.k, number, rng))

    def adapt(self, fit: StateFit, size: Size, rng: Generator) -> list[StateFit]:
        """Only the first variant grows and shrinks. The others start from its states."""
        if size.k != fit.size.k and size.variant != self.variants[0]:
            return []
        found, _ = em.expect(self.sample, fit)
        if size.k == fit.size.k:
            return [replace(self.from_shares(size, found.states), moves=fit.moves)]
        if size.k > fit.size.k:
            return [self.from_shares(size, shares) for shares in halves_of(self.sample, found.states, 3, rng)]
        return [_without(fit, size, state) for state in _least_missed(found)[:1]]

    def from_shares(self, size: Size, shares: Floats) -> StateFit:
        emissions, follows = self.sample.emissions[size.variant], ~self.sample.is_first
        emissions.parameters(size.k)
        moves = np.vstack([shares[:-1].T @ (shares[1:] * follows[1:, None]), ~follows @ shares])
        # A little of everything frees the probabilities that had settled at 0.
        moves += 0.02 * moves.mean(axis=1, keepdims=True)
        return StateFit(size, moves / len(shares), emissions.from_shares(shares))

    def improve(self, fit: StateFit, round_: int, stop: Stop) -> StateFit:
        return em.improve(self.sample, fit, ROUND_PASSES[round_], self.tolerance(self.sample), stop)

    def finish(self, fit: StateFit, stop: Stop) -> StateFit:
        if self.sample is self.data:
            return fit
        return em.improve(self.data, fit, FINISHING_PASSES, self.tolerance(self.data), stop)

    def tolerance(self, data: Sequences) -> float:
        return 0.02 + 2e-5 * data.rows

    def assess(self, fit: StateFit, stop: Stop) -> FitScores:
        data, k, log_likelihood = self.data, fit.size.k, -fit.losses[0]
        found, _ = em.expect(data, fit)
        labels = found.states.argmax(axis=1)
        terms, parameters = self.hard_terms(fit, labels, found), self.parameters(fit)
        sizes = np.bincount(labels[data.is_seen], minlength=k)
        doubt = -float(np.vdot(found.states, np.log(found.states + 1e-300)))
        return FitScores(
            {SOFT: fit.length, "dnml": sum(terms.values()), **classical_scores(log_likelihood, parameters, self.n)},
            log_likelihood, parameters, int(np.count_nonzero(sizes)), terms,
            {
                "components": len(fit.components), "entropy": relative_entropy(doubt, data.rows, k),
                "smallest_group": int(sizes.min()),
            },
        )  # fmt: skip

    def hard_terms(self, fit: StateFit, labels: Ints, found: em.Smoothed | None = None) -> dict[str, float]:
        """DNML of the rows together with these states, and with the likeliest component of each."""
        k, count, own, mixing = fit.size.k, len(fit.components), labels, None
        if fit.mixing is not None and found:
            own = ((found.densities + 1e-30) * em.weights_of(fit.mixing)[labels]).argmax(axis=1)
            mixing = np.bincount(labels * count + own, minlength=k * count).reshape(k, count).astype(float)
        gathered = self.data.emissions[fit.size.variant].gather(fit.components, np.eye(count)[own])
        return em.terms_of(self.data, fit.size, gathered, count_moves(labels, self.data.is_first, k), mixing)

    def parameters(self, fit: StateFit) -> int:
        k, weights = fit.size.k, 0 if fit.mixing is None else int(np.count_nonzero(fit.mixing)) - fit.size.k
        return (k + 1) * (k - 1) + weights + self.data.emissions[fit.size.variant].parameters(len(fit.components))

    def decide(self, winners: Mapping[str, StateFit]) -> tuple[str, str]:
        return SOFT, ""

    def subsample(self, rng: Generator) -> "HiddenStates":
        return HiddenStates(*self.data.drawn(0.8, rng))

    def overlap(self, fit: StateFit, other: IterativeLearner[StateFit], other_fit: StateFit) -> Floats:
        assert isinstance(other, HiddenStates)
        ours = em.expect(self.data.carrying(fit.carry), fit)[0].states
        theirs = em.expect(other.data.carrying(other_fit.carry), other_fit)[0].states
        table = np.zeros((fit.size.k, other_fit.size.k))
        np.add.at(table, (ours.argmax(axis=1)[other.rows], theirs.argmax(axis=1)), 1)
        return table


def _least_missed(found: em.Smoothed) -> list[int]:
    """By how far the other states fall short on each one's rows."""
    return np.argsort(-np.log(np.maximum(1 - found.states, 1e-8)).sum(axis=0), kind="stable").tolist()


def _without(fit: StateFit, size: Size, state: int) -> StateFit:
    moves = np.delete(np.delete(fit.moves, state, axis=0), state, axis=1)
    return StateFit(size, moves + 0.02 * moves.mean(axis=1, keepdims=True), np.delete(fit.components, state, axis=0))
