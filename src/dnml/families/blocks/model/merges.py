"""Merging blocks, cheapest pair first."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.block_complexities import quick_log_complexity
from dnml.families.blocks.model.costs import block_cost, cell_cost, crossing_cost, crossing_totals, stub_term
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, PLAIN
from dnml.families.blocks.model.network import Blocks, Network, compact
from dnml.numerics.kernel import kernel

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
        likeness = links.sum(axis=0) / volumes
    else:
        profiles = np.sqrt(np.hstack(list(links)) / volumes[:, None])
        likeness = profiles @ profiles.T
    np.fill_diagonal(likeness, -1)
    alike = np.argpartition(-likeness, _PARTNERS, axis=1)[:, :_PARTNERS]
    beside = (np.arange(k)[:, None] + (-1, 1)) % k
    return np.column_stack([alike, beside, np.full(k, blocks.sizes.argmax())]).astype(np.int64, order="C")


@kernel
def _merge(
    blocks: Blocks, model: int, directed: bool, has_loops: bool, partners: Ints, pairs: Ints, changes: Floats
) -> None:
    _, sizes, links, volumes = blocks
    k, sides = len(sizes), len(links)
    home, partner, cost = np.zeros(k, np.int64), np.zeros(k, np.int64), np.zeros(k)
    nodes = ends = int(np.int64(0))
    for r in range(k):
        home[r], partner[r] = r, -1
        nodes += sizes[r]
        ends += volumes[0, r] + volumes[1, r]
    for step in range(len(pairs)):
        crossing, stubs = crossing_totals(blocks, directed)
        gone = int(np.int64(-1))
        for r in range(k):
            if home[r] == r and partner[r] < 0:
                cost[r] = np.inf
                for place in range(partners.shape[1] + k):
                    # Past its own partners, a block looks further only if all of them have joined it.
                    if place >= partners.shape[1] and partner[r] >= 0:
                        break
                    s = home[partners[r, place] if place < partners.shape[1] else place - partners.shape[1]]
                    if s != r:
                        change = _change(blocks, model, directed, has_loops, r, s, crossing, stubs, k)
                        if change < cost[r]:
                            cost[r], partner[r] = change, s
            if home[r] == r and (gone < 0 or cost[r] < cost[gone]):
                gone = r
        kept, left = partner[gone], k - step
        change = _change(blocks, model, directed, has_loops, gone, kept, crossing, stubs, left - 1)
        if model == ASSORTATIVE:
            change += crossing_cost(crossing, stubs, left - 1, directed) - crossing_cost(
                crossing, stubs, left, directed
            )
        changes[step] = change + _size_cost(model, left - 1, nodes, ends // 2, directed)
        changes[step] -= _size_cost(model, left, nodes, ends // 2, directed)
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
    _, sizes, links, volumes = blocks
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
def _size_cost(model: int, k: int, nodes: int, edges: int, directed: bool) -> float:
    """The complexities that depend on the number of blocks alone."""
    cells = 1
    if model == CORRECTED:
        cells = k * k if directed else k * (k + 1) // 2
    elif model == ASSORTATIVE and k > 1:
        cells = k + 1
    numberings = 0.0 if model == PLAIN else math.lgamma(k + 1.0)
    return quick_log_complexity(float(nodes), float(k)) - numberings + quick_log_complexity(float(edges), float(cells))
