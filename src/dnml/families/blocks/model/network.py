"""A graph as the kernels read it, and the counts of a partition of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln, xlogy

from dnml.arrays import Codes, Floats, Ints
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
    scores: Floats
    """Of the weights, beside `neighbours`; empty in a graph without them."""
    loop_scores: Floats


class Blocks(NamedTuple):
    """Kernels change these arrays in place."""

    labels: Codes
    sizes: Ints
    links: Ints
    """(sides, blocks, blocks). A directed graph has a second side, the transpose of the first."""
    volumes: Ints
    """(2, blocks): the degrees summed over each block."""
    sums: Floats
    """Of the weights' scores, beside `links`; empty in a graph without them."""
    kinds: Ints
    """Of each block: 0, or 1 on the second side of a two-sided graph."""


@dataclass(frozen=True, eq=False)
class Network:
    adjacency: Any
    """A CSR array of whole numbers; symmetric if undirected, where a loop counts once."""
    directed: bool
    scores: Floats | None = None
    """The standard scores of the weights, beside `adjacency.data`. Those of repeated edges are summed."""
    kinds: Ints | None = None
    """Each node's side, in an undirected graph whose edges all join two sides. No block holds both."""

    @property
    def nodes(self) -> int:
        return int(self.adjacency.shape[0])

    @property
    def fewest_blocks(self) -> int:
        return 1 if self.kinds is None else 2

    @property
    def whole(self) -> Codes:
        """The partition with the fewest blocks."""
        return np.zeros(self.nodes, np.int32) if self.kinds is None else self.kinds.astype(np.int32)

    def holding(self, values: np.ndarray) -> Any:
        """The matrix with `values` in place of `adjacency.data`."""
        return sparse.csr_array((values, self.adjacency.indices, self.adjacency.indptr), self.adjacency.shape)

    def among(self, nodes: Ints) -> "Network":
        return self._like(self._paired[nodes][:, nodes], None if self.kinds is None else self.kinds[nodes])

    def of_blocks(self, labels: np.ndarray) -> "Network":
        """The graph whose nodes are the blocks, with an edge for every edge."""
        k, listed = int(labels.max()) + 1, sparse.coo_array(self._paired)
        ends, kinds = labels[np.array(listed.coords)], np.zeros(k, np.int64)
        # Without direction, an edge inside a block is listed both ways, and becomes a loop that counts once.
        kept = self.directed | (ends[0] != ends[1]) | (listed.coords[0] <= listed.coords[1])
        kinds[labels] = self.whole
        cells = sparse.csr_array((listed.data[kept], tuple(ends[:, kept])), (k, k))
        return self._like(cells, None if self.kinds is None else kinds)

    @cached_property
    def _paired(self) -> Any:
        """Scores ride as imaginary parts, so that sparse operations keep them beside their edges."""
        return self.adjacency if self.scores is None else self.holding(self.adjacency.data + 1j * self.scores)

    def _like(self, paired: Any, kinds: Ints | None) -> "Network":
        paired.sort_indices()
        counts = sparse.csr_array((paired.data.real.astype(np.int64), paired.indices, paired.indptr), paired.shape)
        return Network(counts, self.directed, None if self.scores is None else paired.data.imag.copy(), kinds)

    @cached_property
    def edges(self) -> int:
        return int(self.lists.degrees[0].sum()) // (1 if self.directed else 2)

    @cached_property
    def is_simple(self) -> bool:
        return bool(self.adjacency.data.max(initial=0) <= 1)

    @cached_property
    def without_loops(self) -> Any:
        return _without_loops(self.adjacency)

    @cached_property
    def symmetric(self) -> Any:
        """Without direction or loops, in floats. An edge with a heavy weight counts for more."""
        bare = self.without_loops.astype(float)
        if self.scores is not None:
            bare = _without_loops(self.holding(self.adjacency.data * np.exp(self.scores / self.adjacency.data)))
        return sparse.csr_array(bare + bare.T) if self.directed else bare

    @cached_property
    def lists(self) -> Lists:
        n, bare = self.nodes, self.without_loops if self.scores is None else _without_loops(self._paired)
        incoming = bare.T if self.directed else sparse.csr_array((n, n), dtype=bare.dtype)
        rows = sparse.vstack([bare, incoming], format="csr")[np.arange(2 * n).reshape(2, n).T.ravel()]
        loops = self.adjacency.diagonal().astype(np.int64)
        degrees = np.asarray(rows.sum(axis=1).real, np.int64).reshape(n, 2).T.copy()
        degrees += np.outer((1, 1) if self.directed else (2, 0), loops)
        arrays = rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.real.astype(np.int32)
        scores = np.zeros(0), np.zeros(0)
        if self.scores is not None:
            scores = rows.data.imag.copy(), self.holding(self.scores).diagonal()
        return Lists(*arrays, loops, degrees, bool(self.directed), bool(loops.any()), *scores)

    @cached_property
    def degree_length(self) -> float:
        """Of the degrees, which the degree-corrected codes send first: the largest, then each by NML."""
        length = 0.0
        for side in self.lists.degrees[: 1 + self.directed]:
            values = int(side.max()) + 1
            length += log_star(values) + sum(multinomial_length(np.unique(side, return_counts=True)[1], values))
        return length

    @cached_property
    def score_length(self) -> float:
        """Of the weights' scores under the standard normal law."""
        assert self.scores is not None
        squares = self.holding(self.scores**2)
        return float((squares if self.directed else sparse.triu(squares)).sum() + self.edges * np.log(2 * np.pi)) / 2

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
        sums, kinds = np.zeros((0, 0, 0) if self.scores is None else links.shape), np.zeros(k, np.int64)
        if self.kinds is not None:
            kinds[labels] = self.kinds
        blocks = Blocks(labels.astype(np.int32), np.bincount(labels, minlength=k), links, volumes, sums, kinds)
        _fill_counts(self.lists, blocks)
        return blocks


def compact(labels: np.ndarray) -> Codes:
    """The same groups, numbered without gaps."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - np.int32(1))[labels]


def _without_loops(matrix: Any) -> Any:
    return sparse.csr_array(sparse.triu(matrix, 1) + sparse.tril(matrix, -1))


@kernel
def _fill_counts(lists: Lists, blocks: Blocks) -> None:
    labels, _, links, volumes, sums, _ = blocks
    bounds, neighbours, repeats, loops, degrees, directed, _, scores, loop_scores = lists
    for node in range(len(labels)):
        own = labels[node]
        for side in range(len(links)):
            volumes[side, own] += degrees[side, node]
            links[side, own, own] += loops[node] if directed else 2 * loops[node]
            for entry in range(bounds[2 * node + side], bounds[2 * node + side + 1]):
                links[side, own, labels[neighbours[entry]]] += repeats[entry]
            if len(sums):
                sums[side, own, own] += loop_scores[node] if directed else 2 * loop_scores[node]
                for entry in range(bounds[2 * node + side], bounds[2 * node + side + 1]):
                    sums[side, own, labels[neighbours[entry]]] += scores[entry]
    if not directed:
        for block in range(links.shape[1]):
            links[0, block, block] //= 2
            if len(sums):
                sums[0, block, block] /= 2
