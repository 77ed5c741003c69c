"""The nested code of a graph: from the edges between groups to the edges between the blocks inside them.

The idea is Peixoto's (2014); this code is ours. Each step is conditional on the one above, so a hierarchy's length is
that of one block less the savings of its steps.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from dnml.arrays import Floats, Ints
from dnml.codes.blocks import multinomial_length
from dnml.codes.multinomial import log_complexity
from dnml.numerics.kernel import kernel


class LinkedPairs(NamedTuple):
    """The pairs of blocks that have edges. Without direction, each is listed once."""

    sources: Ints
    targets: Ints
    counts: Floats
    sums: Floats | None
    """Of the weights' scores."""
    volumes: Floats
    """(2, blocks): the ends of edges that leave and enter each block. Without direction, both rows hold all."""
    directed: bool


def partition_length(sizes: Ints) -> float:
    """Of which things share a group, without the groups' numbering."""
    return sum(multinomial_length(sizes)) - math.lgamma(len(sizes) + 1)


def step_saving(cells: LinkedPairs, groups: np.ndarray) -> float:
    """Of naming each edge's blocks, given their `groups`, against drawing each end in proportion to the volumes.

    An edge inside a group says which block it lies in, or that it lies between two. The edges between blocks in each
    pair of groups then go in the shortest of three ways: in proportion to the volumes, with free shares for each end,
    or with a free share for each pair of blocks. Their weights share one mean, or have one for each pair.
    """
    sources, targets, counts, sums, volumes, directed = cells
    groups, k = groups.astype(np.int64), len(groups)
    members = np.bincount(groups).astype(float)
    shares = np.array([side / np.maximum(np.bincount(groups, side), 1)[groups] for side in volumes])
    if not directed:
        is_turned = groups[sources] > groups[targets]
        sources, targets = np.where(is_turned, targets, sources), np.where(is_turned, sources, targets)
    pairs, pair = np.unique(groups[sources] * k + groups[targets], return_inverse=True)
    first, second = np.divmod(pairs, k)
    is_own, is_between = first == second, sources != targets
    ways = np.where(is_own & (not directed), 2, 1)

    def total(values: Floats) -> Floats:
        return np.bincount(pair, values, len(pairs)).astype(float)

    between, inside = counts * is_between, counts * ~is_between
    edges, crossing = total(counts), total(between)
    saving = -float(counts @ np.log(shares[0, sources] * shares[1, targets] * np.where(is_between, ways[pair], 1)))
    outcomes = np.where(is_own, members[first] + (members[first] > 1), 1)
    saving -= float(_nml(edges, total(xlogy(inside, inside)) + xlogy(crossing, crossing), outcomes).sum())

    room = 1 - is_own * np.bincount(groups, shares[0] * shares[1])[first]
    proportional = xlogy(crossing, np.maximum(room, 1e-300) / ways)
    proportional -= total(between * np.log(shares[0, sources] * shares[1, targets]))
    # Without direction, both ends of an edge inside a group are draws from one set of shares.
    slots = np.append(2 * pair, 2 * pair + (ways[pair] == 1))
    ends, end = np.unique(slots * k + np.append(sources, targets), return_inverse=True)
    drawn = np.bincount(end, np.tile(between, 2))
    draws, own = (
        np.bincount(ends // k, values, 2 * len(pairs)).astype(float) for values in (drawn, xlogy(drawn, drawn))
    )
    by_ends = _nml(draws, own, members[np.column_stack([first, second]).ravel()]).reshape(-1, 2).sum(axis=1)
    # Two ends never fall into one block here, so that chance goes to the other pairs.
    drawn_shares = np.zeros((2, k))
    for side, blocks in enumerate((sources, targets)):
        drawn_shares[side] = np.bincount(blocks, (between / np.maximum(crossing, 1)[pair]) * is_own[pair], k)
    alike = drawn_shares.prod(axis=0) if directed else drawn_shares.mean(axis=0) ** 2
    by_ends += xlogy(crossing, (1 - is_own * np.bincount(groups, alike)[first]) / ways)
    possible = members[first] * (members[second] - is_own) / ways
    free = _nml(crossing, total(xlogy(between, between)), possible)
    is_open = (crossing > 0) & (possible > 1)
    saving -= _shortest(np.array([proportional, by_ends, free])[:, is_open])
    if sums is None:
        return saving

    crossing_sums, gains = total(sums * is_between), _mean_saving(counts, sums, counts**2)
    first_step = total(gains * ~is_between) + _mean_saving(crossing, crossing_sums, crossing**2)
    first_step -= _mean_saving(edges, total(sums), total(inside**2) + crossing**2)
    second_step = total(gains * is_between) - _mean_saving(crossing, crossing_sums, total(between**2))
    return saving + float(first_step.sum()) - _shortest(np.array([0 * second_step, -second_step])[:, is_open])


def _mean_saving(counts: Floats, sums: Floats, added: Floats) -> Floats:
    """The log density of a sum of scores whose means add `added` to its variance, less that without them."""
    counts = np.maximum(counts, 1)
    return (sums**2 * added / (counts * (counts + added)) - np.log1p(added / counts)) / 2


def _shortest(lengths: Floats) -> float:
    """Of all columns, each in one of the ways in the rows, and of saying which. One way for all is cheap to say."""
    each = sum(multinomial_length(np.bincount(lengths.argmin(axis=0), minlength=len(lengths))))
    alike = log_complexity(float(lengths.shape[1]), float(len(lengths)))
    return float(min(lengths.min(axis=0).sum() + each, lengths.sum(axis=1).min() + alike))


def _nml(totals: Floats, own: Floats, outcomes: Floats) -> Floats:
    """Of several sequences; `own` is the sum of x ln x over each one's counts."""
    lengths = xlogy(totals, totals) - own
    _add_complexities(totals, outcomes, lengths)
    return lengths


@kernel
def _add_complexities(totals: Floats, outcomes: Floats, lengths: Floats) -> None:
    for place in range(len(totals)):
        lengths[place] += log_complexity(totals[place], outcomes[place])
