"""One topic per document, as the search sees it: the same learner for words and for vectors."""

import math
from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import entr, gammaln

from dnml.arrays import Floats, Ints, Singles
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import FitScores, Size, nats
from dnml.search.learner import IterativeLearner

SEPARATION, MIXTURE = "separation", "mixture"
AXES = 64
"""Of the space in which starts are made, and in which vectors are fitted."""

_EVERY_SIZE_UP_TO = 12
_SPLIT_STEPS = 6
_LLOYD_STEPS = 25


@stored("topic mixture fit")
@dataclass(frozen=True, eq=False)
class TopicMixtureFit:
    members: Singles
    """(documents, topics) probabilities."""
    loss: float = np.inf
    converged: bool = False

    @property
    def size(self) -> Size:
        return Size(self.members.shape[1])

    @property
    def losses(self) -> tuple[float, ...]:
        return (self.loss,)

    def occupied(self) -> "TopicMixtureFit":
        """Without the topics that are no document's main one."""
        members = self.members[:, np.unique(self.members.argmax(axis=1))]
        return replace(self, members=members / members.sum(axis=1, keepdims=True))


class TopicMixture(IterativeLearner[TopicMixtureFit], ABC):
    criteria = nats(SEPARATION, MIXTURE)
    watched = (SEPARATION, MIXTURE)
    survivors = (1,)
    tie = 1.0
    averaged: float
    """The share of the margins that count, from the narrowest up. The widest, of near copies, would swamp the rest."""
    is_short = False

    def __init__(self, directions: Any) -> None:
        """`directions` has a row of length 1 per document, and is sparse or dense."""
        self.directions, self.documents = directions, directions.shape[0]
        self.largest = self.documents

    @property
    @abstractmethod
    def coordinates(self) -> Singles:
        """The documents on their main axes, the widest first."""

    @abstractmethod
    def of_rows(self, rows: Ints) -> "TopicMixture":
        """The same model of some of the documents."""

    @abstractmethod
    def learn(self, members: Singles, is_brief: bool, stop: Stop) -> TopicMixtureFit:
        """Rows of zeros stand for documents that have no topic yet."""

    @abstractmethod
    def terms(self, members: Singles) -> dict[str, float]:
        """The parts of the code length."""

    @abstractmethod
    def closeness(self, members: Singles) -> Floats:
        """(documents, topics): how well each topic, without the document itself, describes it."""

    def looking_to(self, least_top: int) -> "TopicMixture":
        learner = copy(self)
        learner.least_top = least_top
        return learner

    def plain_length(self) -> float:
        """The shortest code that has no topics in it."""
        return sum(self.terms(np.ones((self.documents, 1), np.float32)).values())

    def margins(self, members: Singles) -> Floats:
        """By how much each document's topic describes it better than the best other one does."""
        closeness, own = self.closeness(members), (np.arange(self.documents), members.argmax(axis=1))
        ours, closeness[own] = closeness[own], -np.inf
        return ours - closeness.max(axis=1)

    def separation(self, members: Singles) -> float:
        """The typical margin, times the chance that two documents are of different topics, for every document.

        Cutting a theme in two narrows its margins, and joining two blurs them. Without the second factor, the
        one cleanest cut would always win.
        """
        if members.shape[1] == 1:
            return 0.0
        shares = np.bincount(members.argmax(axis=1)) / self.documents
        margins = np.sort(self.margins(members))[: math.ceil(self.averaged * self.documents)]
        return self.documents * float(margins.mean() * (1 - shares @ shares))

    def starts(self, size: Size) -> int:
        return 1

    def next_size(self, k: int) -> int:
        return k + 1 if k < _EVERY_SIZE_UP_TO else math.ceil(1.2 * k)

    def start(self, size: Size, number: int, rng: Generator) -> TopicMixtureFit:
        """K-means on the first few axes, which hold the broad differences and little of the noise."""
        if size.k == 1:
            return TopicMixtureFit(np.ones((self.documents, 1), np.float32))
        points = unit_rows(self.coordinates[:, : size.k + (size.k // 2 + 1) * (1 + number % 2)])
        return TopicMixtureFit(lloyd(points, _seeded(points, size.k, rng), _LLOYD_STEPS))

    def adapt(self, fit: TopicMixtureFit, size: Size, rng: Generator) -> list[TopicMixtureFit]:
        members = fit.members
        while members.shape[1] < size.k:
            members = self._split(members, min(size.k - members.shape[1], members.shape[1]), rng)
        if members.shape[1] > size.k:
            members = members @ one_hot(self.joins(members, size.k)[-1], size.k)
        return [TopicMixtureFit(members)]

    def improve(self, fit: TopicMixtureFit, round_: int, stop: Stop) -> TopicMixtureFit:
        return self.learn(fit.members, round_ == 0, stop)

    def assess(self, fit: TopicMixtureFit, stop: Stop) -> FitScores:
        terms, occupied = self.terms(fit.members), len(np.unique(fit.members.argmax(axis=1)))
        scores = {SEPARATION: 0.0 - self.separation(fit.members), MIXTURE: sum(terms.values())}
        return FitScores(scores, 0.0 - next(iter(terms.values())), occupied=occupied, terms=terms)

    def joins(self, members: Singles, least: int) -> list[Ints]:
        """Each topic's group after every join, by Ward's cost, down to `least` groups."""
        sums = self.directions.T @ members
        products, sizes = (sums.T @ sums).astype(float), members.sum(axis=0, dtype=float) + 1e-9
        groups = [np.arange(len(sizes))]
        for k in range(len(sizes), least, -1):
            joining = one_hot(groups[-1], k)
            size = sizes @ joining
            between = joining.T @ products @ joining / np.outer(size, size)
            costs = (np.add.outer(between.diagonal(), between.diagonal()) - 2 * between) / np.add.outer(
                1 / size, 1 / size
            )
            first, second = np.transpose(pairs := np.triu_indices(k, 1))[costs[pairs].argmin()]
            groups.append(np.where(groups[-1] == second, first, groups[-1] - (groups[-1] > second)))
        return groups[1:]

    def _split(self, members: Singles, count: int, rng: Generator) -> Singles:
        """Halve every topic along its own main axis, and keep the `count` cuts that explain most."""
        weights = members / (members.sum(axis=0) + np.float32(1e-9))
        sides = rng.standard_normal(members.shape, np.float32)
        for step in range(_SPLIT_STEPS + 1):
            sides -= (weights * sides).sum(axis=0)
            # Saturating keeps a few odd documents from making a half of their own.
            sides = np.tanh(sides / np.sqrt((weights * sides * sides).sum(axis=0) + np.float32(1e-30)))
            if step < _SPLIT_STEPS:
                pulls = members * (sides - (weights * sides).sum(axis=0))
                sides = self.directions @ (self.directions.T @ pulls) - pulls
        first = members * (1 + np.tanh(3 * sides)) / 2
        second = members - first
        gains = self._explained(first) + self._explained(second) - self._explained(members)
        chosen = np.argsort(-gains, kind="stable")[:count]
        members = np.hstack([members, second[:, chosen]])
        members[:, chosen] = first[:, chosen]
        return members

    def _explained(self, members: Singles) -> Singles:
        return ((self.directions.T @ members) ** 2).sum(axis=0) / (members.sum(axis=0) + np.float32(1e-9))


def label_length(members: Singles) -> float:
    """Under Jeffreys' prior, less the refund for labels that are uncertain."""
    sizes, k = members.sum(axis=0, dtype=float), members.shape[1]
    length = gammaln(sizes.sum() + k / 2) - gammaln(k / 2) - (gammaln(sizes + 0.5) - gammaln(0.5)).sum()
    return float(length - entr(np.maximum(members, 0)).sum(dtype=float))


def lloyd(points: Singles, members: Singles, steps: int) -> Singles:
    """Steps of k-means."""
    labels = np.full(len(points), -1)
    for _ in range(steps):
        centres = members.T @ points / (members.sum(axis=0)[:, None] + np.float32(1e-9))
        before, labels = labels, (points @ centres.T - (centres * centres).sum(axis=1) / 2).argmax(axis=1)
        members = one_hot(labels, len(centres))
        if np.count_nonzero(labels != before) <= 1e-3 * len(points):
            break
    return members


def one_hot(labels: Ints, k: int) -> Singles:
    return np.eye(k, dtype=np.float32)[labels]


def unit_rows(points: Any) -> Singles:
    lengths = np.sqrt(np.einsum("dj,dj->d", points, points, dtype=float))
    return points * (1 / np.maximum(lengths, 1e-30)).astype(np.float32)[:, None]


def _seeded(points: Singles, k: int, rng: Generator) -> Singles:
    """One member per topic, by greedy k-means++."""
    members, distances = np.zeros((len(points), k), np.float32), np.full(len(points), 4.0)
    for topic in range(k):
        tried = np.searchsorted(np.cumsum(distances), rng.random(4) * distances.sum()).clip(max=len(points) - 1)
        after = np.minimum(distances, np.maximum(2 - 2 * points[tried] @ points.T, 1e-9))
        best = after.sum(axis=1).argmin()
        members[tried[best], topic], distances = 1, after[best]
    return members
