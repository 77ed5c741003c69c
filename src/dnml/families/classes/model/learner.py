"""Latent classes as the search sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.latent import log_latent_complexity
from dnml.codes.mixture import log_naive_bayes_complexities
from dnml.codes.multinomial import log_complexity
from dnml.families.classes.model.counting import count_labels, split_sums
from dnml.families.classes.model.loosening import loosen
from dnml.mixture.model.categorical.data import Patterns, prepare
from dnml.mixture.model.categorical.em import count_answers, fit_em, log_joint
from dnml.mixture.model.categorical.lengths import complexity, dnml_terms
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.learner import MOST_LSC_ROWS, Mixture, MixtureFit, PassTotals, Split
from dnml.mixture.model.posterior import posterior
from dnml.mixture.model.rows import thin
from dnml.numerics.stop import Stop, never_stop
from dnml.search.contract import FitScores, Size

SAMPLE_ROWS = 20_000
ROUND_PASSES = (10, 31, 3000)
FINISHING_PASSES = 150


class LatentClasses(Mixture):
    watched = ("dnml-soft",)
    ceiling = 50
    survivors = (6, 3)
    moves = 5

    def __init__(self, data: Patterns) -> None:
        self.data = data
        self.weights = data.weights
        self.n = round(float(data.weights.sum()), 6)
        self.largest = len(data.weights)
        self.sample = data
        if self.largest > SAMPLE_ROWS:
            self.sample = data.subset(*thin(data.weights, np.ones(self.largest), SAMPLE_ROWS))
        self.sample_weights = self.sample.weights
        self._width = int(data.bounds[-1])
        self._average_row = count_answers(data.cells, data.weights[:, None], self._width)[0] / self.n
        # A thinned sample is only worth fitting as closely as it resembles the whole.
        # And with many distinct rows, a spare class creeps on for thousands of costly passes, to gain a nat or two.
        closeness = 1e-8 * max(1, self.largest / 400) if self.sample is data else 1e-6
        self._tolerance = max(1e-6, closeness * self.n)

    def starts(self, size: Size) -> int:
        """Many where they are cheap. On large problems splits and merges do the work."""
        return int(np.clip(1e6 / (self.sample.cells.size * size.k), 4, 40))

    def start(self, size: Size, number: int, rng: Generator) -> MixtureFit:
        """By turns: random answer probabilities, and classes that lean toward random rows."""
        if number % 2:
            rows = rng.choice(len(self.sample_weights), size.k, replace=size.k > len(self.sample_weights))
            state = count_answers(self.sample.cells[rows], np.eye(size.k), self._width) + self._average_row
        else:
            state = rng.standard_exponential((size.k, self._width))
            state[:, 0] = 1
        return MixtureFit(size, state * self.n / size.k / state[0, 0])

    def restart(self, size: Size, state: Floats) -> MixtureFit:
        # A fraction of an average row frees probabilities that had settled at 0.
        return MixtureFit(size, state + 0.1 * self._average_row)

    def splits(self, fit: MixtureFit, count: int, rng: Generator) -> Sequence[Split]:
        """Fit two classes to each class's own rows, and rank by the gain in likelihood."""
        memberships, _ = posterior(self.sample_log_joint(fit))
        bounds, tries = self.data.bounds, -(-count // fit.size.k)
        answered = np.add.reduceat(fit.state, bounds[:-1], axis=1)
        whole = _h_log_h(fit.state[:, 1:]) - _h_log_h(answered)
        ranked = []
        for component, shares in enumerate(memberships.T):
            rows = np.flatnonzero(shares > 1e-3)
            cells, weights = self.sample.cells[rows], self.sample_weights[rows] * shares[rows]
            for _ in range(tries if len(rows) > 1 else 0):
                start = fit.state[component] / 2 * rng.uniform(0.3, 1.7, (2, self._width))
                halves, log_likelihood, _ = fit_em(cells, weights, bounds, start, 10, 0.0, never_stop())
                ranked.append((log_likelihood - whole[component], Split(component, halves)))
        return [split for _, split in sorted(ranked, key=lambda pair: -pair[0])[:count]]

    def improve(self, fit: MixtureFit, round_: int, stop: Stop) -> MixtureFit:
        # A row's pull toward its own class is about the parameters per row, in nats.
        if round_ == 0 and self.parameters(fit.size) > self.n / 2:
            rows = self.sample
            fit = self.restart(fit.size, loosen(rows.cells, rows.weights, rows.bounds, fit.state))
        return self._em(self.sample, fit, ROUND_PASSES[round_], self._tolerance, stop)

    def finish(self, fit: MixtureFit, stop: Stop) -> MixtureFit:
        if self.sample is self.data:
            return fit
        return self._em(self.data, self.restart(fit.size, fit.state), FINISHING_PASSES, 2e-7 * self.n, stop)

    def sample_log_joint(self, fit: MixtureFit) -> Floats:
        return log_joint(self.sample.cells, self.data.bounds, fit.state)

    def assess(self, fit: MixtureFit, stop: Stop) -> FitScores:
        found = self.assess_sums(fit, count_labels(self.data, fit.state, stop), round(self.n))
        if self.n > MOST_LSC_ROWS:
            return found
        joint_fit = found.terms["fit"] + found.terms["labels"] - log_complexity(float(round(self.n)), float(fit.size.k))
        lsc = joint_fit + log_latent_complexity(self._class_complexities, fit.size.k)
        return replace(found, scores={**found.scores, "lsc": lsc})

    def part_sums(
        self, values: Codes, fits: Sequence[MixtureFit], rows: int, is_last: bool, stop: Stop
    ) -> list[Floats]:
        part = prepare(values, self.data.levels)[0]
        return [count_labels(part, fit.state, stop, only_soft=not is_last) for fit in fits]

    def from_sums(self, fit: MixtureFit, sums: Floats, rows: int) -> MixtureFit:
        (log_likelihood, _, _), (soft, _, _) = split_sums(sums, fit.size.k)
        return MixtureFit(fit.size, soft.copy(), (-log_likelihood,))

    def assess_sums(self, fit: MixtureFit, sums: Floats, rows: int) -> FitScores:
        (log_likelihood, complete, entropy), (soft, hard, variances) = split_sums(sums, fit.size.k)
        soft_length = sum(dnml_terms(soft, self.data.bounds, variances).values()) - entropy
        tally = PassTotals(log_likelihood, complete, entropy, hard[:, 0])
        return self.assessment(fit.size, tally, dnml_terms(hard, self.data.bounds), {"dnml-soft": soft_length})

    def decide(self, winners: Mapping[str, MixtureFit]) -> tuple[str, str]:
        return "dnml-soft", ""

    def parameters(self, size: Size) -> int:
        return size.k - 1 + size.k * (self._width - len(self.data.bounds))

    def reweighted(self, weights: Floats) -> Self:
        rows = np.flatnonzero(weights)
        return type(self)(self.data.subset(rows, weights[rows]))

    def log_joint_under(self, training: Self, fit: MixtureFit, rows: Ints) -> Floats:
        # Half a count in each cell (Jeffreys' prior), or one unseen answer would decide the score.
        return log_joint(self.data.cells[rows], self.data.bounds, fit.state + 0.5)

    def reports_likeliest(self, size: Size) -> bool:
        # With fewer rows per parameter, the last nats of likelihood come from fitting noise.
        return 3 * self.parameters(size) <= self.n

    def model(self, fit: MixtureFit) -> ClassModel:
        return ClassModel(fit.state, self.data.levels)

    @cached_property
    def _class_complexities(self) -> Floats:
        return log_naive_bayes_complexities(round(self.n), self.data.levels.tolist())

    def _em(self, rows: Patterns, fit: MixtureFit, passes: int, tolerance: float, stop: Stop) -> MixtureFit:
        state, log_likelihood, converged = fit_em(
            rows.cells, rows.weights, rows.bounds, fit.state, passes, tolerance, stop
        )
        losses = (-log_likelihood, complexity(state, rows.bounds) - log_likelihood)
        return MixtureFit(fit.size, state, losses, converged)


def _h_log_h(counts: Floats) -> Floats:
    return (counts * np.log(np.maximum(counts, 1e-300))).sum(axis=1)
