"""The part of a mixture family that does not depend on its components."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.criteria import LIKELIHOOD_CRITERIA, likelihood_scores, relative_entropy
from dnml.mixture.model.moves import label_and_weigh
from dnml.mixture.model.posterior import posterior
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner

MOST_LSC_ROWS = 5_000_000
"""LSC convolves series as long as the rows are many, and counts can make those very many."""


@stored("mixture-fit")
@dataclass(frozen=True, eq=False)
class MixtureFit:
    size: Size
    state: Floats
    """A row of sufficient statistics per component; the parameters follow from them."""
    losses: tuple[float, ...] = ()
    converged: bool = False


class Split(NamedTuple):
    component: int
    halves: Floats
    """The two rows of state that replace it."""


class PassTotals(NamedTuple):
    """What one pass over all rows tells about a fit."""

    log_likelihood: float
    complete_log_likelihood: float
    label_entropy: float
    sizes: Floats
    """Rows per group, by most probable label. Any background comes last."""


class Mixture(IterativeLearner[MixtureFit]):
    criteria = nats("dnml", "dnml-soft", "lsc") | deviances(*LIKELIHOOD_CRITERIA)
    fit_criteria = LIKELIHOOD_CRITERIA
    moves: int
    """How many splits, and how many merges, are tried from one fit."""

    weights: Floats
    """The count of each distinct row."""
    sample_weights: Floats
    """The weights of the rows that the starts run on: all of them, unless there are very many."""

    @abstractmethod
    def sample_log_joint(self, fit: MixtureFit) -> Floats:
        """ln p(row, component) for the rows of the sample."""

    @abstractmethod
    def splits(self, fit: MixtureFit, count: int, rng: Generator) -> Sequence[Split]:
        """About `count` ways to split a component, the most promising first."""

    @abstractmethod
    def parameters(self, size: Size) -> int: ...

    @abstractmethod
    def reweighted(self, weights: Floats) -> Self:
        """The same model of the same distinct rows, with other counts."""

    @abstractmethod
    def log_joint_under(self, training: Self, fit: MixtureFit, rows: Ints) -> Floats:
        """ln p(row, component) of these distinct rows, under a fit to other rows."""

    def part_sums(self, values: Any, fits: Sequence[MixtureFit], rows: int, is_last: bool, stop: Stop) -> list[Floats]:
        """For each fit, what one part of a table of `rows` rows adds to an EM step or, at last, to its scores."""
        raise NotImplementedError

    def from_sums(self, fit: MixtureFit, sums: Floats, rows: int) -> MixtureFit:
        """The next fit, with the loss of this one."""
        raise NotImplementedError

    def assess_sums(self, fit: MixtureFit, sums: Floats, rows: int) -> FitScores:
        raise NotImplementedError

    def restart(self, size: Size, state: Floats) -> MixtureFit:
        """A start from components that were fitted in another company."""
        return MixtureFit(size, state)

    def next_size(self, k: int) -> int:
        return k + 1 if k < 40 else k + k // 10

    def adapt(self, fit: MixtureFit, size: Size, rng: Generator) -> list[MixtureFit]:
        change = size.k - fit.size.k
        states = self._grown(fit, change, rng) if change > 0 else self._shrunk(fit, -change)
        return [self.restart(size, state) for state in states]

    def folds(
        self, count: int, rng: Generator
    ) -> Iterator[tuple[IterativeLearner[MixtureFit], Callable[[MixtureFit], float]]]:
        left, are_counts = self.weights, not (self.weights % 1).any()
        order = rng.permutation(len(left)) % count
        for fold in range(count):
            if are_counts:
                held_out = rng.binomial(left.astype(np.int64), 1 / (count - fold)).astype(float)
            else:
                held_out = self.weights * (order == fold)
            left = left - held_out
            # With very few rows, a fold can hold out all of them, or none.
            held_out *= (self.weights - held_out).sum() > 1
            training = self.reweighted(self.weights - held_out)
            yield training, partial(self.held_out_loss, training, held_out)

    def overlap(self, fit: MixtureFit, other: IterativeLearner[MixtureFit], other_fit: MixtureFit) -> Floats:
        assert isinstance(other, type(self))
        table = np.zeros((fit.size.k, other_fit.size.k))
        theirs = self.log_joint_under(other, other_fit, np.arange(len(self.weights))).argmax(axis=1)
        ours = self.log_joint_under(self, fit, np.arange(len(self.weights))).argmax(axis=1)
        np.add.at(table, (np.minimum(ours, fit.size.k - 1), np.minimum(theirs, other_fit.size.k - 1)), self.weights)
        return table

    def held_out_loss(self, training: Self, weights: Floats, fit: MixtureFit) -> float:
        """-ln p of these counts of the distinct rows, under a fit to `training`."""
        rows = np.flatnonzero(weights)
        return -float(weights[rows] @ posterior(self.log_joint_under(training, fit, rows))[1]) if len(rows) else 0.0

    def sample_labels(self, fit: MixtureFit) -> tuple[Codes, Floats]:
        """The sample's most probable labels, and the nats that each component would be missed by."""
        labels, worth = np.empty(len(self.sample_weights), np.int32), np.zeros(fit.size.k)
        label_and_weigh(self.sample_log_joint(fit), self.sample_weights, labels, worth)
        return labels, worth

    def assessment(
        self, size: Size, tally: PassTotals, terms: Mapping[str, float], codes: Mapping[str, float]
    ) -> FitScores:
        """`terms` add up to `dnml`; `codes` are the other code lengths."""
        n, parameters = float(tally.sizes.sum()), self.parameters(size)
        usual = likelihood_scores(tally.log_likelihood, tally.complete_log_likelihood, parameters, n)
        return FitScores(
            scores={"dnml": sum(terms.values()), **codes, **usual},
            log_likelihood=tally.log_likelihood,
            parameters=parameters,
            occupied=int(np.count_nonzero(tally.sizes[: size.k])),
            terms=terms,
            details={
                "entropy": relative_entropy(tally.label_entropy, n, len(tally.sizes)),
                "smallest_group": round(float(tally.sizes[: size.k].min())),
            },
        )

    def _grown(self, fit: MixtureFit, more: int, rng: Generator) -> list[Floats]:
        splits = self.splits(fit, self.moves + 2 * (more - 1), rng)
        if more > 1:
            splits = list({split.component: split for split in reversed(splits)}.values())[::-1]
        states = []
        for last in splits[more - 1 :][: self.moves + 1]:
            chosen = [*splits[: more - 1], last]
            kept = np.ones(fit.size.k, bool)
            kept[[split.component for split in chosen]] = False
            states.append(np.concatenate([fit.state[kept], *(split.halves for split in chosen)]))
        return states

    def _shrunk(self, fit: MixtureFit, fewer: int) -> list[Floats]:
        """A component is dropped and its rows go to their second choice, which merges two halves."""
        order = np.argsort(self.sample_labels(fit)[1], kind="stable")
        smaller = Size(fit.size.k - 1, fit.size.variant)
        if fewer > 1:
            # One at a time: both halves of one group look dispensable, but only one of them is.
            return self._shrunk(MixtureFit(smaller, np.delete(fit.state, order[0], axis=0)), fewer - 1)
        components = np.arange(fit.size.k)
        return [fit.state[components != dropped] for dropped in order[: self.moves - 1]]
