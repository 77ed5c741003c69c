"""Minimising one model's code length over partitions, by merges, splits and node moves."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats
from dnml.families.blocks.model import seeding
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, PLAIN, exact_length
from dnml.families.blocks.model.merges import plan_merges
from dnml.families.blocks.model.moves import EVERYWHERE, NEARBY, SIBLING, STAY, sweep
from dnml.families.blocks.model.network import Blocks, Network, compact
from dnml.families.blocks.model.simple import simple_length
from dnml.numerics.stop import Stop
from dnml.records import stored

MOST_BLOCKS = 1_000
TIE = 0.01

_SHRINK = 0.7
_GREEDY_SWEEPS = 8
_COOLING = (1.0, 1.0, 0.8, 0.6, 0.4, 0.2)


@stored("partition")
class Partition(NamedTuple):
    length: float
    k: int
    labels: Codes


class PartitionWalk:
    """One task's walk. It keeps the shortest partition that it has seen at each number of blocks."""

    stop: Stop
    until: float
    """A time on the wall clock, which other machines share. After it the walk only ties up its ends."""
    seen: dict[int, Partition]

    @property
    def best(self) -> Partition:
        return shortest(self.seen.values())

    @property
    def is_late(self) -> bool:
        return bool(self.stop[0]) or time.time() > self.until

    def _keep(self, found: Partition) -> Partition:
        self.seen[found.k] = shortest([self.seen.get(found.k, found), found])
        return found


@dataclass(eq=False)
class Learner(PartitionWalk):
    network: Network
    model: int
    points: Floats
    """The nodes' spectral positions."""
    rng: Generator
    stop: Stop
    until: float = math.inf
    is_simple: bool = False
    """Partitions are judged by `simple_length`."""
    seen: dict[int, Partition] = field(default_factory=dict)

    def seed(self, number: int) -> Codes:
        """Too many blocks: small communities, or for an odd `number` nodes with like neighbours."""
        network, kinds = self.network, self.network.fewest_blocks
        if number % 2:
            most = max(2, min(network.nodes // 3, int(self.rng.integers(32, 64))))
            groups = seeding.k_means(self.points, most, self.rng)
        else:
            most = min(MOST_BLOCKS // kinds, 2 + int(2 * network.edges**0.5))
            groups = seeding.tight_groups(network.symmetric, most, self.rng)
        return compact(kinds * groups + network.whole)

    def descend(self, labels: Codes) -> None:
        """From too many blocks, merge and settle down to one. The length can dip more than once on the way."""
        current = self.settle(labels, sweeps=3)
        while current.k > self.network.fewest_blocks and not self.stop[0]:
            steps = current.k - self._fewer(current.k)
            merges = plan_merges(self.network, self.model, current.labels, steps)
            if 0 < (turn := int(merges.lengths.argmin())) < steps:
                self.settle(merges.after(turn), sweeps=3)
            current = self.settle(merges.after(steps), sweeps=3 if 2 * current.k > self.best.k else 1)

    def polish(self, rounds: int, patience: int) -> None:
        """Split every block, merge while that pays, and settle; until that stops paying."""
        failures = 0
        for round_ in range(rounds):
            if failures == patience or self.is_late:
                return
            before = self.best
            halves = self._halves(before.labels, round_)
            count = int(halves.max()) + 1
            merges = plan_merges(self.network, self.model, halves, count - self._fewer(before.k))
            least = max(0, count - MOST_BLOCKS)
            self.settle(merges.after(least + int(merges.lengths[least:].argmin())), _COOLING)
            failures = failures + 1 if self.best.length > before.length - self._small_gain else 0

    def resize(self, labels: Codes, k: int, tries: int = 0) -> Partition:
        """The shortest partition with exactly `k` blocks, after one is made from `labels` and `tries` more from it."""
        for attempt in range(tries + 1):
            while (count := int(labels.max()) + 1) < k:
                labels = self._halves(labels, attempt)
            merged = plan_merges(self.network, self.model, labels, count - k).after(count - k)
            self.settle(merged, _COOLING if attempt else ())
            if attempt == tries or self.is_late or k == self.network.fewest_blocks:
                break
            labels = self._halves(self.seen[k].labels, attempt + 1)
        return self.seen[k]

    def regroup(self, labels: Codes, sizes: Iterable[int], tries: int) -> list[Codes]:
        """A group for each block of `labels`, at each of the falling `sizes`.

        Whole blocks move here. Single nodes cannot carry a tight block from one large group to another.
        """
        graph = self.network.of_blocks(labels)
        model, points = CORRECTED if self.model == PLAIN else self.model, seeding.positions(graph, self.rng)
        above, found = (
            Learner(graph, model, points, self.rng, self.stop, self.until),
            [np.arange(graph.nodes, dtype=np.int32)],
        )
        for k in sizes:
            if not self.is_late:
                found.append(above.resize(found[-1], k, tries).labels)
        return found[1:]

    def settle(self, labels: Codes, heats: Sequence[float] = (), sweeps: int = _GREEDY_SWEEPS) -> Partition:
        blocks = self.network.count(labels)
        if len(blocks.sizes) > 1:
            self._move(blocks, NEARBY, heats, sweeps)
        length = (simple_length if self.is_simple else exact_length)(self.network, self.model, blocks)
        return self._keep(Partition(length, len(blocks.sizes), blocks.labels))

    def sureness(self, labels: Codes) -> Floats:
        """Each node's probability of its block, given the blocks of all the others."""
        blocks, n = self.network.count(labels), len(labels)
        sure = np.ones(n)
        reach = EVERYWHERE if len(blocks.sizes) * (n + self.network.edges) < 5e7 else NEARBY
        sweep(self.network.lists, blocks, self.model, reach, STAY, np.arange(n), np.ones(n, bool), sure, self.rng)
        return sure

    @property
    def _small_gain(self) -> float:
        return max(TIE, 2e-4 * self.network.edges)

    def _fewer(self, k: int) -> int:
        return max(self.network.fewest_blocks, int(k * _SHRINK))

    def _move(self, blocks: Blocks, reach: int, heats: Sequence[float], sweeps: int) -> None:
        n = self.network.nodes
        awake, sure = np.ones(n, bool), np.empty(n)
        # Nodes are visited in shuffled runs, which keeps their lists in the processor's cache.
        run = 1 + n // 2_000
        order = (self.rng.permutation(math.ceil(n / run))[:, None] * run + np.arange(run)).ravel()
        order = order[order < n]
        for heat in [*heats, *[0.0] * sweeps]:
            change = sweep(self.network.lists, blocks, self.model, reach, heat, order, awake, sure, self.rng)
            if self.is_late or (not heat and -change < self._small_gain / 4):
                return
            awake |= heat > 0

    def _halves(self, labels: Codes, way: int) -> Codes:
        """Every block of two or more nodes, cut in two."""
        # No edge lies inside a block of a two-sided graph, so there is nothing to diffuse along.
        if self.network.kinds is not None or (way % 2 and (self.model != ASSORTATIVE or way % 4 == 1)):
            values = seeding.split_by_position(self.points, labels, self.rng)
        else:
            values = seeding.split_by_diffusion(self.network.symmetric, labels, self.rng)
        blocks = self.network.count(seeding.cut(labels, values, self.rng), 2 * (int(labels.max()) + 1))
        self._move(blocks, SIBLING, (), 4)
        return compact(blocks.labels)


def shortest(partitions: Iterable[Partition]) -> Partition:
    return min(partitions, key=lambda partition: (partition.length, partition.k))
