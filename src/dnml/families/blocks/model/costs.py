"""The pieces of the three code lengths that a move or a merge can change."""

import math

import numpy as np
from scipy.special import xlogy

from dnml.arrays import Floats
from dnml.codes.block_complexities import log_binary_complexity, quick_log_complexity
from dnml.families.blocks.model.lengths import PLAIN
from dnml.families.blocks.model.network import Blocks
from dnml.numerics.kernel import kernel

LN2 = math.log(2)
_TABULATED = 2048
_XLOGX = xlogy(np.arange(_TABULATED), np.arange(_TABULATED))


@kernel
def xlogx(count: int) -> float:
    return _XLOGX[count] if count < _TABULATED else count * math.log(count)


@kernel
def plain_cell(links: int, pairs: int) -> float:
    length = log_binary_complexity(float(pairs))
    if 0 < links < pairs:
        rate = links / pairs
        length -= links * math.log(rate) + (pairs - links) * math.log1p(-rate)
    return length


@kernel
def cell_cost(model: int, links: int, pairs: int) -> float:
    """Of a pair of different blocks."""
    return plain_cell(links, pairs) if model == PLAIN else -xlogx(links)


@kernel
def block_cost(model: int, size: int, inside: int, out: int, into: int, directed: bool, has_loops: bool) -> float:
    """Of a block's labels and of the edges inside it; `out` and `into` are its volumes."""
    if model == PLAIN:
        pairs = size * (size - 1) // (1 if directed else 2) + (size if has_loops else 0)
        return plain_cell(inside, pairs) - xlogx(size)
    return xlogx(out) + xlogx(into) - xlogx(inside) - xlogx(size) - (0.0 if directed else inside * LN2)


@kernel
def mean_change(count: int, total: float, more: int, added: float) -> float:
    """In a cell's `means_length`, when `more` edges bring scores that sum to `added`."""
    before, after = count + 1.0, count + more + 1.0
    return (math.log(after / before) + total * total / before - (total + added) ** 2 / after) / 2


@kernel
def crossing_score(sums: Floats, directed: bool) -> float:
    """The sum of the scores of the edges between blocks."""
    total = 0.0
    for r in range(sums.shape[1]):
        for s in range(sums.shape[1]):
            total += sums[0, r, s] if r != s else 0.0
    return total if directed else total / 2


@kernel
def stub_term(inside: int, out: int, into: int, directed: bool) -> float:
    """x ln x of the ends of edges that a block shares with others."""
    return xlogx(out - inside) + xlogx(into - inside) if directed else xlogx(out - 2 * inside)


@kernel
def crossing_totals(blocks: Blocks, directed: bool) -> tuple[int, float]:
    """The edges between blocks, and the sum of `stub_term`."""
    _, sizes, links, volumes, _, _ = blocks
    ends, stubs = 0, 0.0
    for r in range(len(sizes)):
        ends += volumes[0, r] + volumes[1, r] - 2 * links[0, r, r]
        stubs += stub_term(links[0, r, r], volumes[0, r], volumes[1, r], directed)
    return ends // 2, stubs


@kernel
def crossing_cost(crossing: int, stubs: float, k: int, directed: bool) -> float:
    """Of the edges between blocks in the assortative model."""
    if k == 1:
        return 0.0
    uniform = crossing * math.log(k * (k - 1) / (1 if directed else 2))
    own = xlogx(crossing)
    if k == 2:
        return uniform - own
    if directed:
        free = 2 * own - stubs + 2 * quick_log_complexity(float(crossing), float(k))
    else:
        free = 2 * own + crossing * LN2 - stubs + quick_log_complexity(2.0 * crossing, float(k))
    gap = abs(uniform - free)
    return LN2 + min(uniform, free) - (math.log1p(math.exp(-gap)) if gap < 30 else 0.0) - own
