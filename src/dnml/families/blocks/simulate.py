"""Planted networks."""

from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
from scipy import sparse

from dnml.arrays import Floats, Ints


def make_blocks(
    n_nodes: int = 300,
    n_blocks: int = 3,
    *,
    degree: float = 16.0,
    mixing: float = 0.15,
    tail: float | None = None,
    disassortative: bool = False,
    directed: bool = False,
    random_state: int | Generator | None = 0,
) -> tuple[Any, Ints]:
    """A sparse adjacency matrix without loops, and each node's block.

    An edge joins a node to its own block or, if `disassortative`, to the next; a share `mixing` of the edges go to
    any node instead. Mean degree is about `degree`. With `tail`, degrees follow a power law with that exponent.
    """
    rng = default_rng(random_state)
    labels = np.arange(n_nodes) * n_blocks // n_nodes
    weights = np.ones(n_nodes) if tail is None else np.minimum(1 + rng.pareto(tail - 1, n_nodes), n_nodes / 10)
    reach = np.append(0, weights.cumsum())
    bounds = reach[np.searchsorted(labels, np.arange(n_blocks + 1))]
    count = round(n_nodes * degree / 2)
    sources = np.searchsorted(reach, rng.uniform(0, reach[-1], count), "right") - 1
    aim, is_stray = (labels[sources] + disassortative) % n_blocks, rng.random(count) < mixing
    low, high = np.where(is_stray, 0, bounds[aim]), np.where(is_stray, reach[-1], bounds[aim + 1])
    targets = np.searchsorted(reach, rng.uniform(low, high), "right") - 1
    kept = sources != targets
    listed = sparse.csr_array((np.ones(kept.sum()), (sources[kept], targets[kept])), (n_nodes, n_nodes))
    return ((listed if directed else listed + listed.T) > 0).astype(np.int64), labels


def make_mixed_blocks(
    n_nodes: int = 200,
    n_blocks: int = 3,
    *,
    concentration: float = 0.1,
    inside: float = 0.7,
    between: float = 0.02,
    random_state: int | Generator | None = 0,
) -> tuple[Any, Floats]:
    """An undirected adjacency matrix, and each node's Dirichlet shares of the blocks."""
    rng = default_rng(random_state)
    shares = rng.dirichlet(np.full(n_blocks, concentration), n_nodes)
    later = [
        node
        + 1
        + np.flatnonzero(rng.random(n_nodes - node - 1) < between + (inside - between) * shares[node + 1 :] @ own)
        for node, own in enumerate(shares)
    ]
    bounds = np.cumsum([0, *map(len, later)])
    upper = sparse.csr_array((np.ones(bounds[-1], np.int64), np.concatenate(later), bounds), (n_nodes, n_nodes))
    return sparse.csr_array(upper + upper.T), shares
