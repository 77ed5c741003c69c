"""Starting, fitting and scoring classes with traits inside them, on the scale of plain classes' dnml-soft."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.codes.multinomial import log_complexity
from dnml.errors import counted
from dnml.families.classes.model.climbing import SHIFT_SPREAD, SLOPE_SPREAD, Climbed, climb
from dnml.families.classes.model.graded import LOGISTIC_VARIANCE, AnswerOrder, Graded
from dnml.families.classes.model.kinds import TraitModel, kinds_of
from dnml.families.classes.model.learner import LatentClasses
from dnml.mixture.model.categorical.em import count_answers, fit_em, log_joint
from dnml.mixture.model.categorical.lengths import dnml_terms
from dnml.mixture.model.criteria import likelihood_scores, relative_entropy
from dnml.mixture.model.posterior import posterior
from dnml.numerics.stop import Stop
from dnml.search.contract import Candidate, FitScores, Size

WITH_TRAITS = "dnml-traits"
NAMING = 5.0
"""The nats that it costs to say that there are traits. So where the margin is small, plain classes stand."""
_PLAIN_STARTS = 4


@dataclass(frozen=True, eq=False)
class TraitFit:
    size: Size
    """It counts kinds."""
    model: TraitModel
    loss: float
    """As `climb` measures it on the sample."""
    memberships: Floats
    """Of the sample's rows in the model's classes."""
    means: Floats
    """The sample's traits."""

    @property
    def classes(self) -> int:
        return len(self.model.kinds)

    @property
    def traits(self) -> int:
        return self.means.shape[1]


@dataclass(frozen=True, eq=False)
class Traits:
    plain: LatentClasses
    order: AnswerOrder
    joins: bool = True
    """Whether classes that are not distinct count as one kind."""

    def start(self, memberships: Floats, traits: int, is_shifted: bool) -> Graded:
        """Slopes from the principal axes of the items' correlations within these classes of the sample."""
        rows, weighted = self.plain.sample, memberships * self.plain.sample.weights[:, None]
        counts = count_answers(rows.cells, weighted, int(rows.bounds[-1]))
        sums = weighted.T @ self._scores
        within = self._products - sums.T / (counts[:, 0] + 1e-9) @ sums
        spreads = np.sqrt(np.maximum(within.diagonal(), 0) + 0.02 * self.plain.n)
        shared = within / np.outer(spreads, spreads) * (1 - np.eye(len(spreads)))
        values, vectors = np.linalg.eigh(shared + np.diag(np.abs(shared).max(axis=1)))
        loadings = 1.1 * vectors[:, -traits:] * np.sqrt(np.maximum(values[-traits:], 0.05))
        slopes = loadings * np.sqrt(LOGISTIC_VARIANCE / np.maximum(1 - np.square(loadings).sum(axis=1), 0.3))[:, None]
        model = Graded(self.order, np.log(counts + 0.2), slopes * self.order.is_ordered[:, None])
        if not is_shifted:
            return model
        shared = np.append(False, self.order.is_ordered[self.order.items])
        pooled = replace(model, logits=np.where(shared, np.log(counts.sum(axis=0) + 0.2), model.logits))
        shifts = -sums / (counts[:, :1] + 1) * np.sqrt(LOGISTIC_VARIANCE * self.plain.n) / spreads
        return replace(pooled, shifts=shifts.clip(-3, 3))

    def plain_memberships(self, k: int, rng: Generator, stop: Stop) -> Floats:
        """Of a rough fit of plain classes."""
        rows, starts = self.plain.sample, (self.plain.start(Size(k), number, rng) for number in range(_PLAIN_STARTS))
        runs = [fit_em(rows.cells, rows.weights, rows.bounds, start.state, 13, 0.1, stop) for start in starts]
        return posterior(log_joint(rows.cells, rows.bounds, max(runs, key=lambda run: run[1])[0] + 0.2))[0]

    def split_memberships(self, fit: TraitFit) -> Floats:
        """With one class halved, along the strongest direction that the fit leaves unexplained."""
        weights, known = self.plain.sample.weights, np.hstack([fit.memberships, fit.means])
        left = (
            self._scores - known @ np.linalg.lstsq((known.T * weights) @ known, (known.T * weights) @ self._scores)[0]
        )
        found = []
        for shares in fit.memberships.T:
            products = (left.T * (shares * weights)) @ left
            spreads = np.sqrt(products.diagonal() + 0.1 * (size := shares @ weights) + 1e-9)
            values, vectors = np.linalg.eigh(products / np.outer(spreads, spreads))
            chance = (1 + math.sqrt(len(spreads) / (size + 1))) ** 2
            found.append((size * (values[-1] - chance), vectors[:, -1] / spreads))
        group = max(range(len(found)), key=lambda group: found[group][0])
        along = left @ found[group][1]
        half = fit.memberships[:, group] * (1 + np.tanh(2 * along / (along.std() + 1e-300))) / 2
        return np.column_stack([fit.memberships - np.outer(half, np.arange(len(found)) == group), half])

    def climbed(self, start: Graded, steps: int, stop: Stop, goal: float = math.inf) -> Climbed:
        start = start.along_axes()
        return climb(start, self.plain.sample, start.lattice(), steps, 0.3 + 5e-5 * self.plain.n, stop, goal)

    def polished(self, fit: TraitFit, stop: Stop) -> Candidate[TraitFit]:
        """On all rows, and on the lattice that will be reported."""
        model, is_whole = fit.model.graded, self.plain.sample is self.plain.data
        closeness = 0.02 * fit.traits**3
        found = climb(model, self.plain.data, model.lattice(is_fine=True), 200 if is_whole else 6, closeness, stop)
        return self.scored(found._replace(converged=found.converged or not is_whole), stop, True, fit.model.kinds)

    def scored(
        self, found: Climbed, stop: Stop, is_fine: bool = False, kinds: Ints | None = None
    ) -> Candidate[TraitFit]:
        data, sample, model, n = self.plain.data, self.plain.sample, found.model.along_axes(), self.plain.n
        lattice, k, traits = model.lattice(is_fine), len(model.logits), model.slopes.shape[1]
        rows = model.posterior(data.cells, lattice, stop)
        memberships, log_densities = posterior(rows.log_joint)
        log_likelihood = float(data.weights @ log_densities)
        length = self._classes_length(model, memberships) + self.slopes_length(model) + NAMING - log_likelihood
        kinds = kinds if kinds is not None else kinds_of(model, lattice) if self.joins and k > 1 else np.arange(k)
        by_kind = memberships @ np.eye(kinds.max() + 1)[kinds]
        sizes = np.bincount(by_kind.argmax(axis=1), data.weights, by_kind.shape[1])
        entropy = -float(data.weights @ (by_kind * np.log(by_kind + 1e-300)).sum(axis=1))
        complete = log_likelihood + float(data.weights @ np.log(by_kind.max(axis=1)))
        parameters = self.plain.parameters(Size(k)) + traits * int(self.order.is_ordered.sum()) - math.comb(traits, 2)
        parameters -= 0 if model.shifts is None else (k - 1) * self.spared_by_shifts
        scores = FitScores(
            {WITH_TRAITS: length, **likelihood_scores(log_likelihood, complete, parameters, n)},
            log_likelihood, parameters, int(np.count_nonzero(sizes)),
            details={"entropy": relative_entropy(entropy, n, len(sizes)), "smallest_group": round(float(sizes.min()))},
        )  # fmt: skip
        rows = rows if sample is data else model.posterior(sample.cells, lattice, stop)
        size = Size(len(sizes), counted(traits, "trait"))
        fit = TraitFit(size, TraitModel(model, kinds), found.loss, posterior(rows.log_joint)[0], rows.means)
        return Candidate(size, fit, scores, found.converged)

    @property
    def spared_by_shifts(self) -> int:
        """The parameters that a class needs fewer, if it has one shift for each ordered item."""
        return int((self.order.levels - 2)[self.order.is_ordered].sum())

    def _classes_length(self, model: Graded, memberships: Floats) -> float:
        data, width = self.plain.data, model.logits.shape[1]
        expected = memberships * data.weights[:, None]
        counts = count_answers(data.cells, expected, width)
        labels = log_complexity(float(round(self.plain.n)), float(len(counts)))
        if model.shifts is None:
            # What dnml-soft adds to minus the log-likelihood, for classes of these sizes and as uncertain as these.
            certain, variances = (
                dnml_terms(counts, data.bounds),
                count_answers(data.cells, expected * (1 - memberships), width),
            )
            return (
                labels + sum(dnml_terms(counts, data.bounds, variances).values()) - certain["fit"] - certain["labels"]
            )
        answered, is_ordered = np.add.reduceat(counts, data.bounds[:-1], axis=1), self.order.is_ordered
        tables = zip(answered.T, self.order.levels.astype(float), is_ordered, strict=True)
        answers = sum(
            log_complexity(float(round(size)), levels) for sizes, levels, is_shared in tables
            for size in ([sizes.sum()] if is_shared else sizes)
        )  # fmt: skip
        # The shifts' mean is in the shared logits already.
        precision = SHIFT_SPREAD**2 * answered * model.information
        widths = np.log1p(precision).sum() - np.log1p(precision.mean(axis=0)).sum()
        return labels + answers + float(widths + np.square(model.shifts / SHIFT_SPREAD).sum()) / 2

    def slopes_length(self, model: Graded) -> float:
        """Each slope under its prior, to the precision that the answers allow. Turning the traits costs nothing."""
        traits, information = model.slopes.shape[1], self._answered * model.information / model.stretch**2
        widths = np.log1p(SLOPE_SPREAD**2 * information[self.order.is_ordered]) / 2
        free = traits * len(widths) - math.comb(traits, 2)
        return float(free * widths.mean() + np.square(model.slopes / SLOPE_SPREAD).sum() / 2)

    @cached_property
    def _answered(self) -> Floats:
        data = self.plain.data
        counts = count_answers(data.cells, data.weights[:, None], int(data.bounds[-1]))[0, 1:]
        return np.bincount(self.order.items, counts * (self.order.steps >= 0)).astype(float)

    @cached_property
    def _scores(self) -> Floats:
        """The sample's standardised places on the scales, with 0 where there is none."""
        rows = self.plain.sample
        places = np.append(-1, self.order.steps)[rows.cells]
        seen = (places >= 0) * rows.weights[:, None]
        scores = (places >= 0) * (places - (seen * places).sum(axis=0) / (seen.sum(axis=0) + 1e-300))
        return scores / np.sqrt(rows.weights @ scores**2 / self.plain.n + 1e-12)

    @cached_property
    def _products(self) -> Floats:
        return (self._scores.T * self.plain.sample.weights) @ self._scores
