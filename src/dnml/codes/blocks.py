"""DNML code lengths of block models, from the counts of a partition.

`links[r, s]` counts the edges from block r to block s. For an undirected graph it is symmetric,
and its diagonal counts each edge once.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlog1py, xlogy

from dnml.arrays import Floats, Ints
from dnml.codes.block_complexities import log_binary_complexities
from dnml.codes.multinomial import log_complexity


class Length(NamedTuple):
    """Of one part of a code, in nats."""

    fit: float
    """Minus the maximised log-likelihood."""
    complexity: float


def multinomial_length(counts: Ints | Floats, categories: int = 0) -> Length:
    """`categories` is needed only if `counts` leaves out some that are empty."""
    total = float(counts.sum())
    fit = float(xlogy(total, total) - xlogy(counts, counts).sum())
    return Length(fit, log_complexity(total, float(categories or len(counts))))


def bernoulli_length(links: Ints | Floats, pairs: Ints | Floats) -> Length:
    """The sum over cells of the NML length of `links` successes in `pairs` trials."""
    rates = np.minimum(links / np.maximum(pairs, 1e-300), 1)
    fit = -(xlogy(links, rates) + xlog1py(np.where(rates < 1, pairs - links, 0), -rates)).sum()
    return Length(float(fit), float(log_binary_complexities(np.asarray(pairs, float).ravel())))


def possible_pairs(sizes: Ints, directed: bool, loops: bool) -> Ints:
    pairs = np.outer(sizes, sizes)
    inside = sizes * (sizes - 1) // (1 if directed else 2)
    np.fill_diagonal(pairs, inside + sizes * loops)
    return pairs


def cells_of(matrix: np.ndarray, directed: bool) -> np.ndarray:
    """Each pair of blocks once."""
    return matrix.ravel() if directed else matrix[np.triu_indices(len(matrix))]


def plain_length(sizes: Ints, links: Ints, directed: bool, loops: bool) -> Length:
    """Of a simple graph given its blocks, as in Yamanishi et al. (2019)."""
    return bernoulli_length(cells_of(links, directed), cells_of(possible_pairs(sizes, directed, loops), directed))


def corrected_length(links: Ints, directed: bool) -> Length:
    """Of the pair of blocks that each edge joins, in a list of edges."""
    return multinomial_length(cells_of(links, directed))


def assortative_length(links: Ints, directed: bool) -> Length:
    """Like `corrected_length`, with a rate for each block's inside and none for single pairs of blocks.

    An edge between blocks takes its pair uniformly, or its two ends independently; the code mixes both ways.
    """
    k, inside = len(links), links.diagonal()
    if k == 1:
        return Length(0.0, 0.0)
    leaving, entering = links.sum(axis=1) - inside, links.sum(axis=0) - inside
    crossing = int(leaving.sum()) // (1 if directed else 2)
    kinds = multinomial_length(np.append(inside, crossing))
    uniform = crossing * math.log(k * (k - 1) / (1 if directed else 2))
    if k == 2:
        return Length(kinds.fit + uniform, kinds.complexity)
    ends = [multinomial_length(side) for side in (leaving, entering)[: 1 + directed]]
    free_fit = sum(end.fit for end in ends) - (0 if directed else crossing * math.log(2))
    free = free_fit + sum(end.complexity for end in ends)
    mixed = math.log(2) - float(np.logaddexp(-uniform, -free))
    fit = free_fit if free < uniform else uniform
    return Length(kinds.fit + fit, kinds.complexity + mixed - fit)


def endpoint_length(links: Ints, volumes: Ints, directed: bool) -> float:
    """The part that depends on the blocks, of choosing each end inside its block in proportion to the nodes' weights.

    `volumes` is (sides, blocks): the weights summed over each block, outgoing then incoming.
    """
    inside = links.diagonal()
    ends = [links.sum(axis=1), links.sum(axis=0)] if directed else [links.sum(axis=1) + inside]
    either_way = 0 if directed else float(inside.sum()) * math.log(2)
    return float(xlogy(ends, volumes[: len(ends)]).sum()) - either_way


def means_length(counts: Ints, sums: Floats) -> Length:
    """What a mean for each cell adds to the standard normal code of the scores in it.

    The scores have variance 1 about their cell's mean, which is itself standard normal and is integrated out.
    """
    fit = -float((sums**2 / np.maximum(counts, 1)).sum()) / 2
    return Length(fit, float((np.log1p(counts) - sums**2 / (counts + 1)).sum()) / 2 - fit)


def mixed_length(roles: Ints, outcomes: Ints, directed: bool) -> Length:
    """Of a graph and a pair of roles for each pair of nodes.

    `roles[i, r]` counts how often node i takes role r; `outcomes[0]` and `outcomes[1]` count the absent and the
    present edges by the roles of the first node and the second.
    """
    if not directed:
        outcomes = np.triu(outcomes) + np.tril(outcomes, -1).transpose(0, 2, 1)
    edges = bernoulli_length(cells_of(outcomes[1], directed), cells_of(outcomes.sum(axis=0), directed))
    taken = float(roles[0].sum())
    fit = float(len(roles) * xlogy(taken, taken) - xlogy(roles, roles).sum())
    return Length(edges.fit + fit, edges.complexity + len(roles) * log_complexity(taken, float(roles.shape[1])))


def categorical_length(counts: Floats) -> Length:
    """The sum of the NML lengths of cells, from their (cells, categories) counts."""
    totals, categories = counts.sum(axis=1), counts.shape[1]
    if categories == 2:
        return bernoulli_length(counts[:, 1], totals)
    distinct, copies = np.unique(totals, return_counts=True)
    complexity = sum(m * log_complexity(float(n), float(categories)) for n, m in zip(distinct, copies, strict=True))
    return Length(float(xlogy(totals, totals).sum() - xlogy(counts, counts).sum()), float(complexity))
