"""First partitions and proposed splits. They only suggest: the code length judges them."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.cluster.vq import vq

from dnml.arrays import Codes, Floats, Ints
from dnml.families.blocks.model.network import Network, compact
from dnml.numerics.kernel import kernel

DIMENSIONS = 16
_POWER_STEPS = 10


def singular_vectors(matrix: Any, rng: Generator) -> tuple[Floats, Floats]:
    """Leading left and right vectors of the matrix scaled by its regularised degrees, weighted by their values."""
    scales = [1 / np.sqrt(d + d.mean() + 1e-9) for d in (abs(matrix).sum(axis=1), abs(matrix).sum(axis=0))]
    scaled = sparse.csr_array(sparse.diags_array(scales[0]) @ matrix @ sparse.diags_array(scales[1]), dtype=np.float32)
    right = rng.standard_normal((matrix.shape[1], min(DIMENSIONS, *matrix.shape)), np.float32)
    for _ in range(_POWER_STEPS):
        right = scaled.T @ (scaled @ right)
        squares, axes = np.linalg.eigh((right.T @ right).astype(float))
        right = right @ (axes / np.sqrt(np.maximum(squares, 1e-6 * squares.max() + 1e-30))).astype(np.float32)
    left = scaled @ right
    return scaled @ (scaled.T @ left), scaled.T @ left


def positions(network: Network, rng: Generator) -> Floats:
    """A point for each node. Nodes with like neighbours, or like weights if there are any, lie close."""
    matrix = network.adjacency.astype(float) if network.scores is None else network.holding(network.scores)
    left, right = singular_vectors(matrix, rng)
    return directions(np.hstack([left, right]) if network.directed else left)


def directions(points: Floats) -> Floats:
    """On the unit sphere, where a node's degree no longer shows."""
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-20)


def k_means(points: Floats, k: int, rng: Generator) -> Codes:
    """A few rounds from random centres. Fewer than `k` groups may be left."""
    centres = points[rng.choice(len(points), min(k, len(points)), replace=False)]
    for _ in range(5):
        labels = compact(vq(points, centres, check_finite=False)[0])
        centres = (indicator(labels).T @ points / np.bincount(labels)[:, None]).astype(points.dtype)
    return labels


def indicator(labels: np.ndarray, k: int = 0) -> Any:
    """The sparse (nodes, groups) matrix of ones."""
    n = len(labels)
    return sparse.csr_array((np.ones(n), labels, np.arange(n + 1)), (n, k or int(labels.max()) + 1))


def tight_groups(symmetric: Any, most: int, rng: Generator) -> Codes:
    """At most `most` small, densely linked groups: modularity moves at a resolution that falls until they fit."""
    labels, volumes = np.arange(symmetric.shape[0], dtype=np.int32), symmetric.sum(axis=1)
    graph, resolution = symmetric, most / 4
    while np.count_nonzero(np.diff(graph.indptr)) >= most or graph is symmetric:
        own = np.arange(len(volumes))
        lists = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data
        _gather(*lists, volumes, resolution / max(volumes.sum(), 1), rng.permutation(len(own)), own)
        members = indicator(groups := compact(own))
        graph = sparse.csr_array(members.T @ graph @ members)
        graph = sparse.csr_array(graph - sparse.diags_array(graph.diagonal()))
        labels, volumes, resolution = groups[labels], members.T @ volumes, resolution / 2
    # The smallest components share the last group.
    ranks = np.argsort(np.argsort(-volumes, kind="stable"))
    return compact(np.minimum(ranks, min(most - 1, int(np.count_nonzero(volumes))))[labels])


def split_by_diffusion(symmetric: Any, labels: Codes, rng: Generator) -> Floats:
    """Noise smoothed along the edges inside each block, so that its sign follows a thin cut."""
    inner = symmetric.copy()
    inner.data *= np.repeat(labels, np.diff(inner.indptr)) == labels[inner.indices]
    degrees, sizes = inner.sum(axis=1), np.bincount(labels)
    damping = degrees + 0.5 * degrees.mean() + 1e-9
    values = rng.standard_normal(len(labels))
    for _ in range(2 * _POWER_STEPS):
        values = 0.3 * values + inner @ values / damping
        values -= (np.bincount(labels, values) / sizes)[labels]
    return values


def split_by_position(points: Floats, labels: Codes, rng: Generator) -> Floats:
    """Each node's place along the main axis of its block's points."""
    sums = indicator(labels).T
    centred = points - (sums @ points / np.bincount(labels)[:, None])[labels]
    values = rng.standard_normal(len(labels))
    for _ in range(4):
        values = np.einsum("ij,ij->i", centred, directions(sums @ (centred * values[:, None]))[labels])
    return values


def cut(labels: Codes, values: Floats, rng: Generator) -> Ints:
    """Block r becomes 2r and 2r + 1 by the sign of `values`, or at random where all signs agree."""
    sides, sizes = values > 0, np.bincount(labels)
    for block in np.flatnonzero((np.bincount(labels, sides) % sizes == 0) & (sizes > 1)):
        members = rng.permutation(np.flatnonzero(labels == block))
        sides[members] = np.arange(len(members)) % 2
    return 2 * labels.astype(np.int64) + sides


@kernel
def _gather(
    bounds: Ints, neighbours: Ints, weights: Floats, volumes: Floats, price: float, order: Ints, groups: Ints
) -> None:
    totals, pull = volumes.copy(), np.zeros(len(groups))
    for _ in range(3):
        for node in order:
            best = groups[node]
            totals[best] -= volumes[node]
            for entry in range(bounds[node], bounds[node + 1]):
                pull[groups[neighbours[entry]]] += weights[entry]
            most = pull[best] - price * volumes[node] * totals[best]
            for entry in range(bounds[node], bounds[node + 1]):
                group = groups[neighbours[entry]]
                gain = pull[group] - price * volumes[node] * totals[group]
                if gain > most:
                    best, most = group, gain
                pull[group] = 0
            groups[node] = best
            totals[best] += volumes[node]
