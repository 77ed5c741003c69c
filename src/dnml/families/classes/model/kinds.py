"""Which classes of a graded model are kinds of people, and the model in terms of those. Our extension.

Traits are never quite normal, and some people favour the ends of every scale. Further classes soak that up, without
answering differently on average. Two classes are distinct kinds only if their mean answers lie so far apart that two
equal normal groups would show two peaks.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats, Ints
from dnml.families.classes.model.graded import LOGISTIC_VARIANCE, Graded, Lattice, TraitPosterior
from dnml.mixture.model.categorical.data import to_cells
from dnml.numerics.rotation import oriented_turn
from dnml.numerics.stop import never_stop
from dnml.records import stored

TWO_PEAKS = 2.0
"""A Mahalanobis distance."""


def kinds_of(model: Graded, lattice: Lattice) -> Ints:
    """Each class's kind. The closest two are joined for as long as they are not distinct."""
    order, shares, kinds = model.order, model.shares, np.arange(len(model.logits))
    # An item counts by its place on the scale, and each answer off the scale by itself.
    places = (order.items[:, None] == np.flatnonzero(order.is_ordered)) * np.maximum(order.steps, 0)[:, None]
    features = np.hstack([places, np.eye(len(order.steps))[:, order.steps < 0]])
    means, squares = [], []
    for chances in model.probabilities(lattice).transpose(1, 0, 2):
        margins = chances @ lattice.weights
        pairs = (chances * lattice.weights) @ chances.T * (1 - order.same_item) + np.diag(margins)
        means.append(margins @ features)
        squares.append(features.T @ pairs @ features)

    def distance(pair: tuple[int, int]) -> float:
        own = [shares * (kinds == kind) for kind in pair]
        centres = [weights @ means / weights.sum() for weights in own]
        within = np.tensordot(own[0] + own[1], squares, 1)
        within -= sum(weights.sum() * np.outer(centre, centre) for weights, centre in zip(own, centres, strict=True))
        within, gap = within / np.sum(own) + 1e-3 * np.eye(len(within)), centres[0] - centres[1]
        return float(np.sqrt(gap @ np.linalg.solve(within, gap)))

    while distances := {pair: distance(pair) for pair in combinations(np.unique(kinds).tolist(), 2)}:
        first, second = min(distances, key=distances.__getitem__)
        if distances[first, second] > TWO_PEAKS:
            break
        kinds[kinds == second] = first
    return np.unique(kinds, return_inverse=True)[1]


@stored("trait-components")
@dataclass(frozen=True, eq=False)
class TraitModel:
    graded: Graded
    """Along its principal axes, which the lattice follows."""
    kinds: Ints
    """Of each of its classes."""

    @cached_property
    def lattice(self) -> Lattice:
        return self.graded.lattice(is_fine=True)

    @cached_property
    def turn(self) -> Floats:
        """From the lattice's axes to the reported traits, by varimax."""
        return oriented_turn(self._loadings.T, "varimax")

    @property
    def slopes(self) -> Floats:
        return self.graded.slopes @ self.turn.T

    @property
    def loadings(self) -> Floats:
        """(items, traits) correlations, within a class, with the measurement that underlies the item."""
        return self._loadings @ self.turn.T

    @property
    def levels(self) -> Ints:
        return self.graded.order.levels

    @property
    def shares(self) -> Floats:
        return np.bincount(self.kinds, self.graded.shares).astype(float)

    @cached_property
    def probabilities(self) -> list[Floats]:
        """For each item, (kinds, categories), averaged over the traits."""
        by_class = self.graded.probabilities(self.lattice) @ self.lattice.weights * self.graded.shares
        return np.split((by_class @ self._joins / self.shares).T, self.graded.bounds[1:-1] - 1, axis=1)

    def keep(self, groups: Ints) -> Self:
        classes = np.concatenate([np.flatnonzero(self.kinds == group) for group in groups])
        kinds = (self.kinds[classes, None] == groups).argmax(axis=1)
        shifts = None if self.graded.shifts is None else self.graded.shifts[classes]
        return replace(
            self, graded=replace(self.graded, logits=self.graded.logits[classes], shifts=shifts), kinds=kinds
        )

    def posterior(self, cells: Codes) -> TraitPosterior:
        """By kind, and on the reported traits."""
        joint, means, covariances = self.graded.posterior(cells, self.lattice, never_stop())
        peak = joint.max(axis=1, keepdims=True)
        joint = np.log(np.exp(joint - peak) @ self._joins + 1e-300) + peak
        return TraitPosterior(joint, means @ self.turn.T, self.turn @ covariances @ self.turn.T)

    def log_joint(self, columns: Codes) -> Floats:
        """ln p(row, kind) for (items, rows) answers, -1 for a blank."""
        return self.posterior(to_cells(columns, self.graded.bounds)).log_joint

    def draw(self, groups: Ints, rng: Generator) -> Codes:
        """(items, rows) answers for rows of these kinds."""
        within = (self._joins.T * self.graded.shares / self.shares[:, None]).cumsum(axis=1)[:, :-1]
        classes = (rng.random((len(groups), 1)) >= within[groups]).sum(axis=1)
        nodes = rng.choice(len(self.lattice.weights), len(groups), p=self.lattice.weights)
        items = np.split(self.graded.probabilities(self.lattice), self.graded.bounds[1:-1] - 1)
        tops = (item[:-1, classes, nodes].cumsum(axis=0) for item in items)
        return np.array([(rng.random(len(groups)) >= top).sum(axis=0) for top in tops], np.int32)

    @property
    def _joins(self) -> Floats:
        return np.eye(self.kinds.max() + 1)[self.kinds]

    @property
    def _loadings(self) -> Floats:
        return self.graded.slopes / self.graded.stretch[:, None] / np.sqrt(LOGISTIC_VARIANCE)
