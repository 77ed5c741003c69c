"""Moving single nodes between blocks. No block is ever emptied, so their number stays."""

import math

import numpy as np
from numpy.random import Generator

from dnml.arrays import Flags, Floats, Ints
from dnml.families.blocks.model.costs import (
    block_cost,
    cell_cost,
    crossing_cost,
    crossing_score,
    crossing_totals,
    mean_change,
    plain_cell,
    stub_term,
)
from dnml.families.blocks.model.lengths import ASSORTATIVE, PLAIN
from dnml.families.blocks.model.network import Blocks, Lists
from dnml.numerics.kernel import kernel, subroutine

NEARBY, SIBLING, EVERYWHERE = range(3)
"""Where a node may go: to blocks around it, to the block whose number differs in the last bit, or to any."""
STAY = -1.0
"""A heat at which nothing moves."""

_FEW_BLOCKS = 8
_DRAWS = 4


@kernel
def sweep(
    lists: Lists, blocks: Blocks, model: int, reach: int, heat: float, order: Ints, awake: Flags, sure: Floats,
    rng: Generator,
) -> float:  # fmt: skip
    """Give each awake node its best block, or with `heat` a random one, and return the change in length.

    A node that moves wakes its neighbours. `sure` gets the probability of its old block, given all other labels.
    """
    bounds, neighbours, repeats, loops, degrees, directed, has_loops, scores, loop_scores = lists
    labels, sizes, links, volumes, sums, kinds = blocks
    sides, k = len(links), len(sizes)
    tally, touched, options = np.zeros((2, k), np.int64), np.zeros(k, np.int64), np.zeros(k, np.int64)
    offered, resizing = np.zeros(k, np.int64), np.zeros((2, k))
    crossing, stubs = crossing_totals(blocks, directed)
    between = crossing_cost(crossing, stubs, k, directed)
    is_weighted, heft, crossing_sum = len(sums) > 0, np.zeros((2, k)), crossing_score(sums, directed)
    largest, total = 0, 0.0
    for r in range(k):
        largest = r if sizes[r] > sizes[largest] else largest
        if model == PLAIN:
            _refresh(links, sizes, r, resizing)
    for node in order:
        r = int(np.int64(labels[node]))
        if not awake[node] or sizes[r] == 1:
            continue
        awake[node], seen = False, 0
        for side in range(sides):
            for entry in range(bounds[2 * node + side], bounds[2 * node + side + 1]):
                t = labels[neighbours[entry]]
                if tally[0, t] + tally[1, t] == 0:
                    touched[seen] = t
                    seen += 1
                tally[side, t] += repeats[entry]
                if is_weighted:
                    heft[side, t] += scores[entry]

        first, around = bounds[2 * node], bounds[2 * node + 2] - bounds[2 * node]
        everywhere = reach == EVERYWHERE or (reach == NEARBY and k <= _FEW_BLOCKS)
        local = seen if model == ASSORTATIVE else min(seen, 2 * _DRAWS)
        draws = 0 if model == ASSORTATIVE or not around else _DRAWS
        count, offered[r] = 0, node + 1
        for place in range(1 if reach == SIBLING else k if everywhere else local + draws + 1):
            if reach == SIBLING:
                s = r ^ 1
            elif everywhere:
                s = place
            elif place == local + draws:
                s = largest
            elif place < local and local == seen:
                s = touched[place]
            else:
                other = neighbours[first + int(rng.random() * around)]
                if place >= local:
                    # Nodes of one block share neighbours even where they are not linked to each other.
                    start = bounds[2 * other]
                    other = neighbours[start + int(rng.random() * (bounds[2 * other + 2] - start))]
                s = labels[other]
            if offered[s] != node + 1 and sizes[s] and kinds[s] == kinds[r]:
                offered[s], options[count] = node + 1, s
                count += 1

        out, into, n_r = degrees[0, node], degrees[1, node], sizes[r]
        lost = tally[0, r] + tally[1, r] + loops[node]
        inside, out_r, in_r = links[0, r, r], volumes[0, r], volumes[1, r]
        leave, stubs_left = resizing[0, r], stubs
        if count:
            leave += block_cost(model, n_r - 1, inside - lost, out_r - out, in_r - into, directed, has_loops)
            leave -= block_cost(model, n_r, inside, out_r, in_r, directed, has_loops)
        if count and model == ASSORTATIVE:
            stubs_left += stub_term(inside - lost, out_r - out, in_r - into, directed)
            stubs_left -= stub_term(inside, out_r, in_r, directed)
        elif count:
            for side in range(sides):
                for place in range(seen):
                    t = touched[place]
                    if t != r and tally[side, t]:
                        old, pairs = links[side, r, t], (n_r - 1) * sizes[t]
                        leave += cell_cost(model, old - tally[side, t], pairs) - cell_cost(model, old, pairs)
        loop_score = loop_scores[node] if is_weighted else 0.0
        lost_score, apart = heft[0, r] + heft[1, r] + loop_score, 0 if model == ASSORTATIVE else seen
        if count and is_weighted:
            leave += mean_change(inside, sums[0, r, r], -lost, -lost_score)
            for side in range(sides):
                for place in range(apart):
                    t = touched[place]
                    if t != r:
                        leave += mean_change(links[side, r, t], sums[side, r, t], -tally[side, t], -heft[side, t])

        best, best_change, best_stubs, best_between, odds = r, 0.0, stubs, between, 1.0
        best_score = heat * math.log(-math.log(1 - rng.random())) if heat > 0 and count else -1e-7
        for option in range(count):
            s = options[option]
            gained, n_s = tally[0, s] + tally[1, s] + loops[node], sizes[s]
            inside, out_s, in_s = links[0, s, s], volumes[0, s], volumes[1, s]
            change = leave + resizing[1, s] - block_cost(model, n_s, inside, out_s, in_s, directed, has_loops)
            change += block_cost(model, n_s + 1, inside + gained, out_s + out, in_s + into, directed, has_loops)
            new_stubs, new_between = stubs_left, between
            if model == ASSORTATIVE:
                new_stubs += stub_term(inside + gained, out_s + out, in_s + into, directed)
                new_stubs -= stub_term(inside, out_s, in_s, directed)
                new_between = crossing_cost(crossing + lost - gained, new_stubs, k, directed)
                change += new_between - between
            else:
                for side in range(sides):
                    for place in range(seen):
                        t = touched[place]
                        if t != r and t != s and tally[side, t]:
                            old, pairs = links[side, s, t], (n_s + 1) * sizes[t]
                            change += cell_cost(model, old + tally[side, t], pairs) - cell_cost(model, old, pairs)
                    old = links[side, s, r]
                    rest = old - tally[sides - 1 - side, s]
                    change += cell_cost(model, rest + tally[side, r], (n_s + 1) * (n_r - 1))
                    change -= cell_cost(model, rest, n_s * (n_r - 1))
                    if model == PLAIN:
                        change += plain_cell(old, n_s * n_r) - plain_cell(old, (n_s + 1) * n_r)
            if is_weighted:
                gained_score = heft[0, s] + heft[1, s] + loop_score
                change += mean_change(inside, sums[0, s, s], gained, gained_score)
                if model == ASSORTATIVE:
                    change += mean_change(crossing, crossing_sum, lost - gained, lost_score - gained_score)
                for side in range(sides):
                    for place in range(apart):
                        t = touched[place]
                        if t != s:
                            # The node's edges to s have already left the cell that joins r and s.
                            old = links[side, s, t] - (t == r) * tally[sides - 1 - side, s]
                            old_sum = sums[side, s, t] - (t == r) * heft[sides - 1 - side, s]
                            change += mean_change(old, old_sum, tally[side, t], heft[side, t])
            score = change
            if heat == STAY:
                odds += math.exp(min(-change, 500.0))
            elif heat > 0 and change < best_score + 10 * heat:
                # The least of the costs plus Gumbel noise is a draw from their Boltzmann distribution.
                score += heat * math.log(-math.log(1 - rng.random()))
            if score < best_score and heat != STAY:
                best, best_score, best_change, best_stubs, best_between = s, score, change, new_stubs, new_between
        sure[node] = 1 / odds

        if best != r:
            crossing += tally[0, r] + tally[1, r] - tally[0, best] - tally[1, best]
            crossing_sum += heft[0, r] + heft[1, r] - heft[0, best] - heft[1, best]
            stubs, between, labels[node] = best_stubs, best_between, best
            total += best_change
            for block, sign in ((r, -1), (best, 1)):
                sizes[block] += sign
                for side in range(sides):
                    volumes[side, block] += sign * degrees[side, node]
                    links[side, block, block] += sign * (tally[0, block] + tally[1, block] + loops[node])
                    if is_weighted:
                        sums[side, block, block] += sign * (heft[0, block] + heft[1, block] + loop_score)
                    for place in range(seen):
                        t = touched[place]
                        if t != block:
                            links[side, block, t] += sign * tally[side, t]
                            links[sides - 1 - side, t, block] += sign * tally[side, t]
                            if is_weighted:
                                sums[side, block, t] += sign * heft[side, t]
                                sums[sides - 1 - side, t, block] += sign * heft[side, t]
            if model == PLAIN:
                _refresh(links, sizes, r, resizing)
                _refresh(links, sizes, best, resizing)
            for entry in range(first, first + around):
                awake[neighbours[entry]] = True
        for place in range(seen):
            tally[0, touched[place]] = tally[1, touched[place]] = 0
            heft[0, touched[place]] = heft[1, touched[place]] = 0.0
    return total


@subroutine
def _refresh(links: Ints, sizes: Ints, r: int, resizing: Floats) -> None:
    """What block r's cells cost with one node fewer and one more, at the same edges.

    The plain model counts non-links, so a move changes whole rows of cells. These sums spare it that work;
    those of the blocks that a move does not touch go slightly stale until the next sweep.
    """
    fewer = more = 0.0
    for side in range(len(links)):
        for t in range(len(sizes)):
            if t != r and sizes[r]:
                now = plain_cell(links[side, r, t], sizes[r] * sizes[t])
                fewer += plain_cell(links[side, r, t], (sizes[r] - 1) * sizes[t]) - now
                more += plain_cell(links[side, r, t], (sizes[r] + 1) * sizes[t]) - now
    resizing[0, r], resizing[1, r] = fewer, more
