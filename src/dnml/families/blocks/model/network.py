"""A graph as the kernels read it, and the counts of a partition of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln, xlogy

from dnml.arrays import Codes, Ints
from dnml.codes.blocks import multinomial_length
from dnml.codes.integers import log_star
from dnml.numerics.kernel import kernel


class Lists(NamedTuple):
    """Row 2i holds the nodes that i points to, and row 2i + 1 those that point to i. Loops stand apart.

    An undirected graph has all its neighbours in the first row.
    """

    bounds: Ints
    neighbours: Codes
    repeats: Codes
    loops: Ints
    degrees: Ints
    """(2, nodes)."""
    directed: bool
    has_loops: bool


class Blocks(NamedTuple):
    """Kernels change these arrays in place."""

    labels: Codes
    sizes: Ints
    links: Ints
    """(sides, blocks, blocks). A directed graph has a second side, the transpose of the first."""
    volumes: Ints
    """(2, blocks): the degrees summed over each block."""


@dataclass(frozen=True, eq=False)
class Network:
    adjacency: Any
    """A CSR array of whole numbers; symmetric if undirected, where a loop counts once."""
    directed: bool

    @property
    def nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @cached_property
    def edges(self) -> int:
        return int(self.lists.degrees[0].sum()) // (1 if self.directed else 2)

    @cached_property
    def is_simple(self) -> bool:
        return bool(self.adjacency.data.max(initial=0) <= 1)

    @cached_property
    def without_loops(self) -> Any:
        return sparse.csr_array(sparse.triu(self.adjacency, 1) + sparse.tril(self.adjacency, -1))

    @cached_property
    def symmetric(self) -> Any:
        """Without direction or loops, in floats."""
        bare = self.without_loops.astype(float)
        return sparse.csr_array(bare + bare.T) if self.directed else bare

    @cached_property
    def lists(self) -> Lists:
        n, bare = self.nodes, self.without_loops
        incoming = bare.T if self.directed else sparse.csr_array((n, n), dtype=bare.dtype)
        rows = sparse.vstack([bare, incoming], format="csr")[np.arange(2 * n).reshape(2, n).T.ravel()]
        loops = self.adjacency.diagonal().astype(np.int64)
        degrees = np.asarray(rows.sum(axis=1), np.int64).reshape(n, 2).T.copy()
        degrees += np.outer((1, 1) if self.directed else (2, 0), loops)
        arrays = rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.int32)
        return Lists(*arrays, loops, degrees, bool(self.directed), bool(loops.any()))

    @cached_property
    def degree_length(self) -> float:
        """Of the degrees, which the degree-corrected codes send first: the largest, then each by NML."""
        tallies = [np.bincount(side) for side in self.lists.degrees[: 1 + self.directed]]
        return sum(log_star(len(tally)) + sum(multinomial_length(tally)) for tally in tallies)

    @cached_property
    def ordering_length(self) -> float:
        """What the degree-corrected codes add for any partition: a graph is its list of edges in any order."""
        lists, each = self.lists, self.adjacency if self.directed else sparse.triu(self.adjacency)
        orders = gammaln(self.edges + 1) - gammaln(each.data + 1.0).sum()
        one_way = 0 if self.directed else lists.loops.sum() * np.log(2)
        return float(one_way - orders - xlogy(lists.degrees, lists.degrees).sum())

    def count(self, labels: np.ndarray, k: int = 0) -> Blocks:
        """Of a copy of `labels`, in `k` blocks or as many as they use."""
        k = k or int(labels.max()) + 1
        links, volumes = np.zeros((1 + self.directed, k, k), np.int64), np.zeros((2, k), np.int64)
        blocks = Blocks(labels.astype(np.int32), np.bincount(labels, minlength=k), links, volumes)
        _fill_counts(self.lists, blocks)
        return blocks


def compact(labels: np.ndarray) -> Codes:
    """The same groups, numbered without gaps."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - np.int32(1))[labels]


@kernel
def _fill_counts(lists: Lists, blocks: Blocks) -> None:
    labels, _, links, volumes = blocks
    bounds, neighbours, repeats, loops, degrees, directed, _ = lists
    for node in range(len(labels)):
        own = labels[node]
        for side in range(len(links)):
            volumes[side, own] += degrees[side, node]
            links[side, own, own] += loops[node] if directed else 2 * loops[node]
            for entry in range(bounds[2 * node + side], bounds[2 * node + side + 1]):
                links[side, own, labels[neighbours[entry]]] += repeats[entry]
    if not directed:
        for block in range(links.shape[1]):
            links[0, block, block] //= 2
