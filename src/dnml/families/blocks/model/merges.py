"""Merging blocks, cheapest pair first."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.block_complexities import quick_log_complexity
from dnml.families.blocks.model.costs import (
    block_cost,
    cell_cost,
    crossing_cost,
    crossing_score,
    crossing_totals,
    mean_change,
    stub_term,
)
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, PLAIN
from dnml.families.blocks.model.network import Blocks, Network, compact
from dnml.numerics.kernel import kernel, subroutine

_PARTNERS = 8


class Merges(NamedTuple):
    labels: Codes
    """Before any merge."""
    pairs: Ints
    lengths: Floats
    """The change in code length after 0, 1, 2, ... merges."""

    def after(self, steps: int) -> Codes:
        target = np.arange(int(self.labels.max()) + 1)
        for gone, kept in self.pairs[:steps][::-1].tolist():
            target[gone] = target[kept]
        return compact(target)[self.labels]


def plan_merges(network: Network, model: int, labels: Codes, steps: int) -> Merges:
    blocks = network.count(labels)
    pairs, changes = np.zeros((steps, 2), np.int64), np.zeros(steps + 1)
    _merge(blocks, model, network.directed, network.lists.has_loops, _partners(model, blocks), pairs, changes[1:])
    return Merges(labels, pairs, changes.cumsum())


def _partners(model: int, blocks: Blocks) -> Ints:
    """For each block, the few that are worth an exact look: the most alike, the largest, and its other half."""
    k = len(blocks.sizes)
    if k <= 2 * _PARTNERS:
        return np.tile(np.arange(k), (k, 1))
    links = blocks.links.astype(np.float32)
    volumes = blocks.volumes.sum(axis=0).astype(np.float32) + 1
    if model == ASSORTATIVE:
        likeness = (links + blocks.sums if len(blocks.sums) else links).sum(axis=0) / volumes
    else:
        profiles = np.sqrt(np.hstack(list(links)) / volumes[:, None])
        likeness = profiles @ profiles.T
        if len(blocks.sums):
            means = np.hstack(list(blocks.sums / (blocks.links + 1))).astype(np.float32) * profiles
            squares = (means**2).sum(axis=1)
            likeness *= np.exp((2 * means @ means.T - squares - squares[:, None]) / 8)
    np.fill_diagonal(likeness, -1)
    alike = np.argpartition(-likeness, _PARTNERS, axis=1)[:, :_PARTNERS]
    beside = (np.arange(k)[:, None] + (-1, 1)) % k
    return np.column_stack([alike, beside, np.full(k, blocks.sizes.argmax())]).astype(np.int64, order="C")


@kernel
def _merge(
    blocks: Blocks, model: int, directed: bool, has_loops: bool, partners: Ints, pairs: Ints, changes: Floats
) -> None:
    _, sizes, links, volumes, sums, kinds = blocks
    k, sides = len(sizes), len(links)
    home, partner, cost = np.zeros(k, np.int64), np.zeros(k, np.int64), np.zeros(k)
    nodes, groups, relief = np.zeros(2, np.int64), np.zeros(2, np.int64), np.zeros(2)
    ends, crossing_sum = int(np.int64(0)), crossing_score(sums, directed)
    for r in range(k):
        home[r], partner[r] = r, -1
        nodes[kinds[r]] += sizes[r]
        groups[kinds[r]] += 1
        ends += volumes[0, r] + volumes[1, r]
    for step in range(len(pairs)):
        crossing, stubs = crossing_totals(blocks, directed)
        gone, now = int(np.int64(-1)), _size_cost(model, groups, nodes, ends // 2, directed)
        for kind in range(2):
            if groups[kind] > 1:
                groups[kind] -= 1
                relief[kind] = _size_cost(model, groups, nodes, ends // 2, directed) - now
                groups[kind] += 1
        for r in range(k):
            if home[r] == r and partner[r] < 0:
                cost[r] = np.inf
                for place in range(partners.shape[1] + k):
                    # Past its own partners, a block looks further only if all of them have joined it.
                    if place >= partners.shape[1] and partner[r] >= 0:
                        break
                    s = home[partners[r, place] if place < partners.shape[1] else place - partners.shape[1]]
                    if s != r and kinds[s] == kinds[r]:
                        change = _change(blocks, model, directed, has_loops, r, s, crossing, stubs, k)
                        if len(sums):
                            change += _weights_change(links, sums, model, r, s, crossing, crossing_sum)
                        if change < cost[r]:
                            cost[r], partner[r] = change, s
            if home[r] == r and (gone < 0 or cost[r] - cost[gone] < relief[kinds[gone]] - relief[kinds[r]]):
                gone = r
        kept, left = partner[gone], k - step
        change = _change(blocks, model, directed, has_loops, gone, kept, crossing, stubs, left - 1)
        if model == ASSORTATIVE:
            change += crossing_cost(crossing, stubs, left - 1, directed) - crossing_cost(
                crossing, stubs, left, directed
            )
        if len(sums):
            change += _weights_change(links, sums, model, gone, kept, crossing, crossing_sum)
            crossing_sum -= sums[0, gone, kept] + directed * sums[0, kept, gone]
            _join_sums(sums, gone, kept)
        changes[step] = change + relief[kinds[gone]]
        groups[kinds[gone]] -= 1
        pairs[step, 0], pairs[step, 1] = gone, kept
        inside = links[0, gone, gone] + links[0, kept, kept] + links[0, gone, kept] + directed * links[0, kept, gone]
        for side in range(sides):
            volumes[side, kept] += volumes[side, gone]
            volumes[side, gone] = 0
            for t in range(k):
                if t != gone and t != kept:
                    links[side, kept, t] += links[side, gone, t]
                    links[sides - 1 - side, t, kept] = links[side, kept, t]
                links[side, gone, t] = links[sides - 1 - side, t, gone] = 0
            links[side, kept, kept] = inside
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        for r in range(k):
            if home[r] == gone:
                home[r] = kept
            if r == kept or partner[r] == gone or partner[r] == kept:
                partner[r] = -1


@kernel
def _change(
    blocks: Blocks, model: int, directed: bool, has_loops: bool, r: int, s: int, crossing: int, stubs: float, k: int
) -> float:
    """Of merging r and s, with the number of blocks held at `k`."""
    _, sizes, links, volumes, _, _ = blocks
    joining = links[0, r, s] + directed * links[0, s, r]
    size, inside = sizes[r] + sizes[s], links[0, r, r] + links[0, s, s] + joining
    out, into = volumes[0, r] + volumes[0, s], volumes[1, r] + volumes[1, s]
    change = block_cost(model, size, inside, out, into, directed, has_loops)
    new_stubs = stubs + stub_term(inside, out, into, directed)
    for t in (r, s):
        change -= block_cost(model, sizes[t], links[0, t, t], volumes[0, t], volumes[1, t], directed, has_loops)
        new_stubs -= stub_term(links[0, t, t], volumes[0, t], volumes[1, t], directed)
    if model == ASSORTATIVE:
        change -= crossing_cost(crossing, stubs, k, directed)
        return change + crossing_cost(crossing - joining, new_stubs, k, directed)
    for side in range(len(links)):
        change -= cell_cost(model, links[side, r, s], sizes[r] * sizes[s])
        for t in range(len(sizes)):
            first, second = links[side, r, t], links[side, s, t]
            if (sizes[t] if model == PLAIN else first * second) and t != r and t != s:
                change += cell_cost(model, first + second, size * sizes[t])
                change -= cell_cost(model, first, sizes[r] * sizes[t]) + cell_cost(model, second, sizes[s] * sizes[t])
    return change


@kernel
def _weights_change(links: Ints, sums: Floats, model: int, r: int, s: int, crossing: int, crossing_sum: float) -> float:
    """Of merging r and s."""
    none = int(np.int64(0))  # A literal would compile `mean_change` twice.
    count, total, change = int(np.int64(0)), 0.0, 0.0
    for side in range(len(links)):
        count, total = count + links[side, r, s], total + sums[side, r, s]
        for t in range(0 if model == ASSORTATIVE else links.shape[1]):
            if t == s or (t != r and links[side, r, t] and links[side, s, t]):
                change -= mean_change(none, 0.0, links[side, r, t], sums[side, r, t])
                if t != s:
                    change += mean_change(links[side, s, t], sums[side, s, t], links[side, r, t], sums[side, r, t])
    if model == ASSORTATIVE:
        change += mean_change(crossing, crossing_sum, -count, -total)
    change -= mean_change(none, 0.0, links[0, r, r], sums[0, r, r])
    return change + mean_change(links[0, s, s], sums[0, s, s], count + links[0, r, r], total + sums[0, r, r])


@kernel
def _join_sums(sums: Floats, gone: int, kept: int) -> None:
    sides, joined = len(sums), sums[0, gone, gone] + sums[0, kept, kept]
    for side in range(sides):
        joined += sums[side, gone, kept]
    for side in range(sides):
        for t in range(sums.shape[1]):
            sums[side, kept, t] = joined if t == kept else sums[side, kept, t] + sums[side, gone, t]
            sums[sides - 1 - side, t, kept] = sums[side, kept, t]


@subroutine
def _size_cost(model: int, groups: Ints, nodes: Ints, edges: int, directed: bool) -> float:
    """The complexities that depend only on the number of blocks of each kind."""
    k, cells = groups[0], 1
    if groups[1]:
        cells = k * groups[1]
    elif model == CORRECTED:
        cells = k * k if directed else k * (k + 1) // 2
    elif model == ASSORTATIVE and k > 1:
        cells = k + 1
    cost = quick_log_complexity(float(edges), float(cells))
    for kind in range(2):
        numberings = 0.0 if model == PLAIN else math.lgamma(groups[kind] + 1.0)
        cost += quick_log_complexity(float(nodes[kind]), float(groups[kind])) - numberings
    return cost
