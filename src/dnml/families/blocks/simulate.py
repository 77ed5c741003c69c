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
    """A network with planted blocks.

    An edge joins a node to its own block or, if `disassortative`, to the next.

    Parameters
    ----------
    n_nodes : int, default 300
        The number of nodes.
    n_blocks : int, default 3
        The number of blocks, whose sizes are as equal as they can be.
    degree : float, default 16.0
        The mean degree, roughly. In a directed network it counts edges in and out together.
    mixing : float, default 0.15
        The share of the edges that go to any node instead.
    tail : float, optional
        If given, degrees follow a power law with this exponent, which must exceed 1.
    disassortative : bool, default False
        Whether edges go to the next block in place of a node's own.
    directed : bool, default False
        Whether edges have a direction. Otherwise the matrix is symmetric.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    adjacency : sparse array of shape (n_nodes, n_nodes)
        Zeros and ones, without loops.
    labels : ndarray of shape (n_nodes,)
        Each node's block.

    Examples
    --------
    >>> from dnml.datasets import make_blocks
    >>> adjacency, labels = make_blocks(60, 3)
    >>> adjacency.shape, labels[::20].tolist()
    ((60, 60), [0, 1, 2])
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
    """An undirected network whose nodes have Dirichlet shares of the blocks.

    Parameters
    ----------
    n_nodes : int, default 200
        The number of nodes.
    n_blocks : int, default 3
        The number of blocks.
    concentration : float, default 0.1
        The Dirichlet parameter of the shares. A larger one mixes the blocks more.
    inside : float, default 0.7
        The probability of an edge between two nodes that act in the same block.
    between : float, default 0.02
        The probability of an edge between two that act in different blocks.
    random_state : int, Generator or None, default 0
        The seed or generator. None gives new data on each call.

    Returns
    -------
    adjacency : sparse array of shape (n_nodes, n_nodes)
        Symmetric zeros and ones, without loops.
    shares : ndarray of shape (n_nodes, n_blocks)
        Each node's shares of the blocks.

    Examples
    --------
    >>> from dnml.datasets import make_mixed_blocks
    >>> adjacency, shares = make_mixed_blocks(50, 2)
    >>> adjacency.shape, shares.shape
    ((50, 50), (50, 2))
    """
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
