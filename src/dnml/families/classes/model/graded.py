"""Classes with normal traits inside them: Samejima's (1969) graded response model, with thresholds for each class.

An item's answers on its scale follow P(at most r) = logistic(b[class, r] - slopes . traits). Answers that are off the
scale, and those of an unordered item, depend on the class alone. The traits are integrated out on a lattice, which
makes the model one of many latent classes, so that their E-step serves.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.categorical.data import item_bounds
from dnml.mixture.model.categorical.em import log_joint_of
from dnml.mixture.model.posterior import chunks, posterior
from dnml.numerics.stop import Stop
from dnml.records import stored

LOGISTIC_VARIANCE = 1.702**2
"""Of the normal law that is closest to the logistic."""
_RADII = {1: 4.8, 2: 4.3, 3: 4.0}
_MOST_NODES = {1: 100, 2: 400, 3: 600}
_FINENESS = {1: (1.0, 1.6), 2: (0.95, 1.3), 3: (0.88, 1.12)}
"""While searching, and for a model that is reported."""
_FLOOR = 1e-18


@stored("answer-order")
@dataclass(frozen=True, eq=False)
class AnswerOrder:
    levels: Ints
    steps: Ints
    """For the answers of all items in a row: each one's place on its item's scale, or -1."""

    @cached_property
    def items(self) -> Ints:
        """Of each answer."""
        return np.repeat(np.arange(len(self.levels)), self.levels)

    @cached_property
    def same_item(self) -> Floats:
        return (self.items[:, None] == self.items).astype(float)

    @cached_property
    def pooled(self) -> Floats:
        """(answers, answers): 1 for two on the same scale, and on the diagonal."""
        return np.maximum(self.same_item * np.outer(self.steps >= 0, self.steps >= 0), np.eye(len(self.steps)))

    @cached_property
    def cuts(self) -> tuple[Ints, Ints]:
        """The answers just below and just above each threshold."""
        return np.nonzero(self.pooled * (self.steps[:, None] + 1 == self.steps))  # type: ignore[return-value]

    @cached_property
    def sides(self) -> tuple[Floats, Floats]:
        """(thresholds, answers): those below each threshold, and those above."""
        own, is_below = self.pooled[self.cuts[0]], self.steps <= self.steps[self.cuts[0], None]
        return own * is_below, own * ~is_below

    @cached_property
    def is_ordered(self) -> np.ndarray:
        """By item."""
        return np.bincount(self.items[self.cuts[0]], minlength=len(self.levels)) > 0


class Lattice(NamedTuple):
    points: Floats
    """(nodes, traits)."""
    weights: Floats


class ItemCurves(NamedTuple):
    """The model on a lattice, with what its gradient needs. Answers and thresholds run down the first axis."""

    margins: Floats
    odds: Floats
    cumulative: Floats
    """(thresholds, classes, nodes)."""
    on_scale: Floats
    """(answers, classes, nodes): an answer's probability, given that it is on the scale. 1 for the others."""
    table: Floats
    """As `log_joint_of` takes it, with each node of each class as a group."""


class TraitPosterior(NamedTuple):
    log_joint: Floats
    """(rows, classes)."""
    means: Floats
    """(rows, traits)."""
    covariances: Floats


@stored("graded-model")
@dataclass(frozen=True, eq=False)
class Graded:
    order: AnswerOrder
    logits: Floats
    """Per class: that of its share, then one for each answer. They give nearly the class's answer probabilities.

    Thresholds are their cumulative log-odds times `stretch`. So they stay in order, and need not move with the slopes.
    """
    slopes: Floats
    """(items, traits), on the logit scale."""
    shifts: Floats | None = None
    """(classes, items), added to the log-odds. With them, all classes have the same logits for an ordered item."""

    @property
    def shares(self) -> Floats:
        return posterior(self.logits[None, :, 0])[0][0]

    @property
    def stretch(self) -> Floats:
        return np.sqrt(1 + np.square(self.slopes).sum(axis=1) / LOGISTIC_VARIANCE)

    @property
    def margins(self) -> Floats:
        """(answers, classes)."""
        sizes = np.exp(self.logits[:, 1:].T.clip(-60, 60))
        return sizes / (self.order.same_item @ sizes)

    @property
    def information(self) -> Floats:
        """About what each item tells of its own logit, from one answer (Samejima 1969)."""
        on_scale = self.margins**3 * (self.order.steps >= 0)[:, None] @ self.shares
        return (1 - np.bincount(self.order.items, on_scale)) / 3 * self.order.is_ordered

    def along_axes(self) -> Self:
        """The same model, with the traits turned to the slopes' principal axes."""
        return replace(self, slopes=self.slopes @ np.linalg.svd(self.slopes, full_matrices=False)[2].T)

    def lattice(self, is_fine: bool = False) -> Lattice:
        """Evenly spaced, at under two standard deviations of a row's traits: the error then falls as a normal tail."""
        traits = self.slopes.shape[1]
        fineness = _FINENESS[traits][is_fine]
        precision = 1 + self.information / np.sqrt(self.stretch) @ np.square(self.slopes)
        spacing, radius = np.minimum(1.9 / np.sqrt(precision), 1.0) / fineness, _RADII[traits] + 2 * (fineness - 1)
        ball = math.pi ** (traits / 2) / math.gamma(traits / 2 + 1) * radius**traits / (1 + 0.41 * (traits == 3))
        spacing *= max(1, ball / spacing.prod() / (_MOST_NODES[traits] * fineness**traits)) ** (1 / traits)
        # In three dimensions, a body-centred lattice is as accurate with fewer nodes.
        spacing /= math.sqrt(2) if traits == 3 else 1
        reach = (radius / spacing).astype(int)
        places = np.indices(2 * reach + 1).reshape(traits, -1).T - reach
        points = places[np.ptp(places % 2, axis=1) == 0 if traits == 3 else slice(None)] * spacing
        points = points[np.square(points).sum(axis=1) <= radius**2]
        weights = np.exp(-np.square(points).sum(axis=1) / 2)
        weights /= weights.sum()
        return Lattice(points / np.sqrt(weights @ np.square(points)), weights)

    def thresholds(self) -> Floats:
        """(thresholds, classes)."""
        return self._odds(self.margins) * self.stretch[self.order.items[self.order.cuts[0]], None]

    def _odds(self, margins: Floats) -> Floats:
        (below, above), items = self.order.sides, self.order.items[self.order.cuts[0]]
        return np.log(below @ margins / (above @ margins)) + (0 if self.shifts is None else self.shifts.T[items])

    def curves(self, lattice: Lattice) -> ItemCurves:
        order, margins = self.order, self.margins
        (low, high), odds, items = order.cuts, self._odds(margins), order.items[order.cuts[0]]
        pushes = np.exp((self.slopes @ lattice.points.T).clip(-200, 200))[items]
        cumulative = np.exp((-odds * self.stretch[items, None]).clip(-200, 200))[:, :, None] * pushes[:, None]
        cumulative += 1
        np.reciprocal(cumulative, out=cumulative)
        on_scale = np.ones((len(margins), *cumulative.shape[1:]))
        on_scale[low] = cumulative
        on_scale[high] -= cumulative
        np.maximum(on_scale, _FLOOR, out=on_scale)
        table = np.zeros((len(margins) + 2, *cumulative.shape[1:]))
        np.log(on_scale, out=table[1:-1])
        if (order.steps < 0).any():
            table[1:-1] += np.log(order.pooled @ margins)[:, :, None]
        table[-1] = np.log(np.outer(self.shares, lattice.weights) + 1e-300)
        return ItemCurves(margins, odds, cumulative, on_scale, table.reshape(len(table), -1))

    def gradient(self, lattice: Lattice, curves: ItemCurves, counts: Floats) -> tuple[Floats, Floats, Floats]:
        """Of the log-likelihood, by the logits, slopes and shifts. `counts` are expected, and laid out as the table."""
        order, margins, stretch = self.order, curves.margins, self.stretch
        (low, high), (below, above) = order.cuts, order.sides
        counts = counts.reshape(len(counts), len(self.logits), -1)
        ratios, items = counts[1:-1] / curves.on_scale, order.items[low]
        pulls = (ratios[low] - ratios[high]) * curves.cumulative * (1 - curves.cumulative)
        by_threshold, answers, sizes = pulls.sum(axis=2), counts[1:-1].sum(axis=2), counts[-1].sum(axis=1)
        by_odds = by_threshold * stretch[items, None]
        by_margin = below.T @ (by_odds / (below @ margins)) - above.T @ (by_odds / (above @ margins))
        by_margin += order.pooled @ (answers / (order.pooled @ margins)) - order.same_item @ answers
        by_slope = (by_threshold * curves.odds).sum(axis=1)[:, None] * (self.slopes / stretch[:, None])[items]
        slopes, shifts = np.zeros_like(self.slopes), np.zeros((len(stretch), len(sizes)))
        np.add.at(shifts, items, by_odds)
        np.add.at(slopes, items, by_slope / LOGISTIC_VARIANCE - pulls.sum(axis=1) @ lattice.points)
        return np.column_stack([sizes - sizes.sum() * self.shares, (margins * by_margin).T]), slopes, shifts.T

    def probabilities(self, lattice: Lattice) -> Floats:
        """(answers, classes, nodes)."""
        return np.exp(self.curves(lattice).table[1:-1]).reshape(-1, len(self.logits), len(lattice.weights))

    def posterior(self, cells: Codes, lattice: Lattice, stop: Stop) -> TraitPosterior:
        table, (nodes, traits), k = self.curves(lattice).table, lattice.points.shape, len(self.logits)
        found = TraitPosterior(*(np.empty((len(cells), *shape)) for shape in ((k,), (traits,), (traits, traits))))
        squares = (lattice.points[:, :, None] * lattice.points[:, None]).reshape(nodes, -1)
        for rows in chunks(len(cells), 4 * k * nodes, stop):
            shares, log_densities = posterior(log_joint_of(cells[rows], table))
            shares = shares.reshape(-1, k, nodes)
            found.log_joint[rows] = np.log(shares.sum(axis=2) + 1e-300) + log_densities[:, None]
            found.means[rows] = means = (at_nodes := shares.sum(axis=1)) @ lattice.points
            found.covariances[rows] = (at_nodes @ squares).reshape(-1, traits, traits) - means[:, :, None] * means[
                :, None
            ]
        return found

    @property
    def bounds(self) -> Ints:
        return item_bounds(self.order.levels)
