"""Levels above and below a partition. A level is kept only if it shortens the nested code."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from dnml.arrays import Codes
from dnml.codes.block_levels import LinkedPairs, partition_length, step_saving
from dnml.families.blocks.model.learner import MOST_BLOCKS, Learner, Partition, shortest
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED
from dnml.families.blocks.model.network import Network, compact

LEAST_SAVING = 3.0
"""In nats: odds of 20 to 1."""
_SIZES = 14
"""Tried at a time; the search then looks closer around the best."""
_TRIES = 1
_FEWEST_TO_DIVIDE = 8
_MOST_DIVIDED = 50
"""Of assortative blocks. That code has no limit to lift, and stops at large groups only where they are few."""


def nested_length(network: Network, levels: Sequence[Codes]) -> float:
    """Of the graph under the nodes' labels at each level, coarsest first, less its length with the fewest blocks."""
    length, finest = _labels_length(network, levels[-1]), network.of_blocks(levels[-1])
    for coarse, fine in pairwise([network.whole, *levels]):
        blocks, groups = finest.of_blocks(groups_of(levels[-1], fine)), groups_of(fine, coarse)
        length += _labels_length(blocks, groups) - step_saving(_cells(blocks), groups)
    return length


def levels_around(learner: Learner, labels: Codes) -> list[Codes]:
    """The nodes' labels at each level, coarsest first. `labels` is one of them."""
    levels = _down_to(learner, labels)
    finer = _divided(learner, labels)
    return _shortest(learner.network, levels, [[*levels, finer]] if finer.max() > labels.max() else [])


def deepest(learner: Learner, labels: Codes) -> list[Codes]:
    """`levels_around`, unless shorter levels do without `labels` and end in more blocks.

    One level alone has to merge small blocks, since it pays for every pair of them, and such merged blocks mean
    nothing. So they are sought anew inside each group of the level above, and inside each block if that doubles them.
    """
    levels = levels_around(learner, labels)
    place = [level is labels for level in levels].index(True)
    starts = [own for own in levels[place + 1 :] if own.max() > 2 * labels.max()]
    starts += [own for above in levels[:place][-1:] if (own := _divided(learner, above)).max() > labels.max()]
    rivals = [_down_to(learner, learner.settle(finer).labels) for finer in starts]
    return _shortest(learner.network, levels, [own for own in rivals if len(own) > 1])


def placed_under(network: Network, levels: Sequence[Codes], labels: Codes) -> list[Codes]:
    """`labels` alone, or below those of `levels` that are coarser, with each block where most of its nodes are."""
    placed = [labels]
    for level in levels[::-1]:
        shared = sparse.csr_array((np.ones(len(labels)), (placed[0], level)))
        if network.fewest_blocks <= (groups := compact(shared.argmax(axis=1))).max() < placed[0].max():
            placed.insert(0, groups[placed[0]])
    return _shortest(network, [labels], [placed] if len(placed) > 1 else [])


def groups_of(fine: np.ndarray, coarse: np.ndarray) -> Codes:
    """Each fine block's coarse one."""
    groups = np.zeros(int(fine.max()) + 1, np.int32)
    groups[fine] = coarse
    return groups


def _shortest(network: Network, simplest: list[Codes], rivals: Sequence[list[Codes]]) -> list[Codes]:
    if not rivals:
        return simplest
    lengths = [nested_length(network, simplest) - LEAST_SAVING, *(nested_length(network, own) for own in rivals)]
    return [simplest, *rivals][int(np.argmin(lengths))]


def _down_to(learner: Learner, labels: Codes) -> list[Codes]:
    return [*_between(learner, learner.network.whole, labels), labels]


def _between(learner: Learner, coarse: Codes, fine: Codes) -> list[Codes]:
    """The level that saves most between the two, and in the same way those on either side of it."""
    blocks, groups = learner.network.of_blocks(fine), groups_of(fine, coarse)
    cells, scored = _cells(blocks), dict[bytes, Partition]()
    direct = _labels_length(blocks, groups) - step_saving(cells, groups)
    sizes, tried = _spread(int(groups.max()) + 2, blocks.nodes - 1), set[int]()
    while fresh := [k for k in sizes[::-1] if k not in tried and not learner.is_late]:
        for model in (CORRECTED, ASSORTATIVE) if blocks.kinds is None else (CORRECTED,):
            walk = replace(learner, network=blocks, model=model).regroup(
                np.arange(blocks.nodes, dtype=np.int32), fresh, _TRIES
            )
            for middle in (_in_order(own * (groups.max() + 1) + groups) for own in walk):
                if middle.tobytes() not in scored and (k := int(middle.max()) + 1) < blocks.nodes:
                    above, top = blocks.of_blocks(middle), groups_of(middle, groups)
                    length = _labels_length(blocks, middle) - step_saving(cells, middle)
                    length += _labels_length(above, top) - step_saving(_cells(above), top)
                    scored[middle.tobytes()] = Partition(length, k, middle)
        tried |= set(fresh)
        if scored and (best := shortest(scored.values())).length < direct:
            below, beyond = ([k for k in tried if (k - best.k) * sign > 0] or [best.k] for sign in (-1, 1))
            sizes = _spread(max(below), min(beyond))
    least = min([direct, *(own.length for own in scored.values())])
    # Of those that pay and that the code cannot tell from the shortest, the one with the fewest groups.
    close = [own for own in scored.values() if own.length < min(direct - LEAST_SAVING, least + LEAST_SAVING)]
    if not close:
        return []
    level = min(close, key=lambda own: (own.k, own.length)).labels[fine]
    return [*_between(learner, coarse, level), level, *_between(learner, level, fine)]


def _spread(low: int, high: int) -> list[int]:
    """Sizes at even ratios."""
    return np.unique(np.geomspace(low, high, _SIZES).round().astype(int)).tolist() if low <= high else []


def _divided(learner: Learner, labels: Codes) -> Codes:
    """Each block cut into the communities of its own graph, where the size of the whole cannot hide them."""
    network, finer, count = learner.network, labels.copy(), int(labels.max()) + 1
    if network.kinds is not None or count == 1 or (learner.model == ASSORTATIVE and count > _MOST_DIVIDED):
        return finer
    for nodes in np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1]):
        part = network.among(nodes)
        if part.nodes >= _FEWEST_TO_DIVIDE and part.edges >= part.nodes and not learner.is_late:
            inner = replace(learner, network=part, model=ASSORTATIVE, points=learner.points[nodes], seen={})
            inner.descend(inner.seed(0))
            if inner.best.k > 1:
                inner.polish(4, 1)
            is_shorter = inner.best.length < inner.seen.get(1, inner.best).length - LEAST_SAVING
            if is_shorter and count + inner.best.k - 1 <= MOST_BLOCKS:
                finer[nodes], count = finer.max() + 1 + inner.best.labels, count + inner.best.k - 1
    return compact(finer)


def _labels_length(network: Network, labels: Codes) -> float:
    sizes, kinds = np.bincount(labels), groups_of(labels, network.whole)
    return sum(partition_length(sizes[kinds == kind]) for kind in range(network.fewest_blocks))


def _in_order(labels: np.ndarray) -> Codes:
    """Numbered by first appearance, so that equal partitions are equal arrays."""
    _, first, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first)).astype(np.int32)[numbers]


def _cells(blocks: Network) -> LinkedPairs:
    """Of a graph of blocks."""
    listed = sparse.coo_array(blocks.adjacency)
    sources, targets = (ends.astype(np.int64) for ends in listed.coords)
    kept = blocks.directed | (sources <= targets)
    sources, targets, counts = sources[kept], targets[kept], listed.data[kept].astype(float)
    volumes = np.array([np.bincount(ends, counts, blocks.nodes) for ends in (sources, targets)], float)
    sums = None if blocks.scores is None else blocks.scores[kept]
    return LinkedPairs(
        sources, targets, counts, sums, volumes if blocks.directed else volumes + volumes[::-1], blocks.directed
    )
