"""Minimising the relational model's code length, by reassignment, merges and splits."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from scipy import sparse

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.block_complexities import quick_log_complexity
from dnml.families.blocks.model import seeding
from dnml.families.blocks.model.costs import xlogx
from dnml.families.blocks.model.learner import TIE, Partition, PartitionWalk
from dnml.families.blocks.model.network import compact
from dnml.families.blocks.model.relations import Relations
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop

MOST_BLOCKS = 200
_FIRST_BLOCKS = 24


def positions(relations: Relations, rng: Generator) -> Floats:
    """The leading singular vectors of each kind's one-hot rows."""
    one_hot = sparse.hstack(relations.layers, format="csr")
    points = np.zeros((len(relations.kinds), seeding.DIMENSIONS))
    for kind in range(len(relations.related)):
        nodes = np.flatnonzero(relations.kinds == kind)
        left = seeding.singular_vectors(one_hot[nodes], rng)[0]
        points[nodes, : left.shape[1]] = left
    return points


@dataclass(eq=False)
class Coclusterer(PartitionWalk):
    """Like `Learner`, where k counts the blocks of all kinds together."""

    relations: Relations
    points: Floats
    rng: Generator
    stop: Stop
    until: float = math.inf
    seen: dict[int, Partition] = field(default_factory=dict)

    def seed(self, number: int) -> Codes:
        labels = np.zeros(len(self.points), np.int32)
        for kind in range(len(self.relations.related)):
            nodes = np.flatnonzero(self.relations.kinds == kind)
            points = seeding.directions(self.points[nodes]) if number % 2 else self.points[nodes]
            groups = min(_FIRST_BLOCKS, 2 + int(math.sqrt(len(nodes)) * self.rng.uniform(0.5, 1.5)))
            labels[nodes] = kind * _FIRST_BLOCKS + seeding.k_means(points, groups, self.rng)
        return compact(labels)

    def descend(self, labels: Codes) -> None:
        current = self.settle(labels)
        while current.k > max(len(self.relations.related), 0.6 * self.best.k) and not self.stop[0]:
            current = self.settle(self._merged(current.labels, max(1, current.k // 8)))

    def polish(self, rounds: int, patience: int) -> None:
        failures = 0
        for _ in range(rounds):
            before = self.best
            if failures == patience or self.is_late or 2 * before.k > MOST_BLOCKS:
                return
            current = self.settle(self._halves(before.labels))
            while current.k > max(len(self.relations.related), self.best.k - 1):
                current = self.settle(self._merged(current.labels, max(1, (current.k - self.best.k) // 3)))
            failures = failures + 1 if self.best.length > before.length - TIE else 0

    def resize(self, labels: Codes, k: int, tries: int = 0) -> Partition:
        for _ in range(tries + 1):
            while labels.max() + 1 < k:
                labels = self._halves(labels)
            while (excess := int(labels.max()) + 1 - k) > 0:
                labels = self._merged(labels, max(1, excess // 3))
            self.settle(labels)
            if self.is_late:
                break
            labels = self._halves(self.seen[k].labels)
        return self.seen[k]

    def settle(self, labels: Codes) -> Partition:
        """Reassign the nodes of each kind in turn while that pays. No block is emptied."""
        found = self._scored(labels)
        for _ in range(0 if self.is_late else 10):
            labels = found.labels.copy()
            for kind in range(len(self.relations.related)):
                nodes, blocks, scores = self.relations.log_posteriors(labels, kind)
                chosen = blocks[scores.argmax(axis=1)]
                if self.relations.related[kind, kind]:
                    # Neighbours that all move at once can swap places for ever.
                    chosen = np.where(self.rng.random(len(nodes)) < 0.7, chosen, labels[nodes])
                while len(emptied := np.setdiff1d(blocks, chosen)):
                    stayer = np.where(labels[nodes] == emptied[0], -scores.max(axis=1), -np.inf).argmax()
                    chosen[stayer] = emptied[0]
                labels[nodes] = chosen
            if np.array_equal(labels, found.labels) or (moved := self._scored(labels)).length > found.length - TIE:
                break
            found = moved
        return self._keep(found)

    def _scored(self, labels: Codes) -> Partition:
        assessment = self.relations.assess(labels)
        return Partition(assessment.scores["dnml"], assessment.occupied or 0, labels)

    def _merged(self, labels: Codes, most: int) -> Codes:
        """After up to `most` of the cheapest merges that share no block."""
        counts, sizes, kinds = self.relations.tally(labels)
        changes = np.full(counts.shape[:2], np.inf)
        fill_merge_changes(counts.astype(np.int64, order="C"), sizes, kinds, changes)
        target, free = np.arange(len(sizes)), np.ones(len(sizes), bool)
        for r, s in zip(*np.unravel_index(changes.argsort(axis=None)[:most], changes.shape), strict=True):
            if free[r] and free[s] and changes[r, s] < np.inf:
                target[s], free[[r, s]] = r, False
        return compact(target)[labels]

    def _halves(self, labels: Codes) -> Codes:
        points = seeding.directions(self.points) if self.rng.random() < 0.5 else self.points
        return compact(seeding.cut(labels, seeding.split_by_position(points, labels, self.rng), self.rng))


@kernel
def fill_merge_changes(counts: Ints, sizes: Ints, kinds: Ints, changes: Floats) -> None:
    """For r < s of one kind: how merging them changes the code length."""
    k, _, categories = counts.shape
    joined, own = np.zeros(categories, np.int64), np.zeros((k, k))
    for r in range(k):
        for t in range(k):
            own[r, t] = _cell(counts[r, t])
    for r in range(k):
        nodes = groups = 0.0
        for t in range(k):
            if kinds[t] == kinds[r]:
                nodes, groups = nodes + sizes[t], groups + 1
        for s in range(r + 1, k):
            if kinds[s] != kinds[r]:
                continue
            change = xlogx(sizes[r]) + xlogx(sizes[s]) - xlogx(sizes[r] + sizes[s]) - own[s, s]
            change += quick_log_complexity(nodes, groups - 1) - quick_log_complexity(nodes, groups)
            for t in range(k):
                if t != s:
                    for category in range(categories):
                        joined[category] = counts[r, t, category] + counts[s, t, category]
                        joined[category] += counts[s, s, category] if t == r else 0
                    change += _cell(joined) - own[r, t] - own[s, t]
            changes[r, s] = change


@kernel
def _cell(counts: Ints) -> float:
    total, length = int(np.int64(0)), 0.0
    for count in counts:
        total += count
        length -= xlogx(count)
    return length + xlogx(total) + quick_log_complexity(float(total), float(len(counts)))
