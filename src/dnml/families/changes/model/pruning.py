"""The exact search: optimal partitioning (Jackson et al. 2005), with starts pruned in blocks. Our extension.

The starts form one block for each bit of their number, and two blocks of a size merge. A block keeps the length that
each of its starts had at its end. That, with the least that the rows since then can cost, bounds each of them. So a
step codes about log n segments, whether or not there are changes, and however many columns there are.
Only along a smooth curve are so many starts nearly as good as the best that the bound fails.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.changes.model.segments import Sums, change_cost, least_extension, segment_length
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop

LEAST_ROWS = 2
"""Of a segment."""
_LEAST_BLOCK, _LAG = 4, 5
"""A block ends at least _LAG rows ago, since a line fits fewer rows too well to bound anything."""
_PATIENCE, _PATIENCE_PER_ROW = 2e7, 200
"""The starts that a search may try. It usually needs about ten for each row."""


class Stopped(Exception):
    """Nobody waits for the result any more."""


def shortest_bounds(sums: Sums, stop: Stop, grid: int = 1) -> Ints | None:
    """Over all numbers of changes, and all places that are multiples of `grid`. None if that takes too long."""
    n = len(sums.running) - 1
    lengths = np.append(0.0, np.full(-(-n // grid), np.inf))
    starts, bounds = _sweep(sums, lengths, lengths, stop, grid, _PATIENCE), [len(lengths) - 1]
    if lengths[-1] == np.inf:
        return None
    while bounds[-1]:
        bounds.append(starts[bounds[-1]])
    return np.minimum(grid * np.array(bounds[::-1], np.int64), n)


def shortest_with(sums: Sums, sizes: Sequence[int], stop: Stop) -> Iterator[Ints]:
    """Over all places of each of these numbers of changes, with one sweep for each segment of the largest."""
    n = len(sums.running) - 1
    lengths, layers = np.append(0.0, np.full(n, np.inf)), []
    for changes in range(max(sizes) + 1):
        before, lengths = lengths, np.full(n + 1, np.inf)
        layers.append(_sweep(sums, before, lengths, stop, 1, math.inf))
        if changes in sizes:
            bounds = [n]
            for starts in reversed(layers):
                bounds.append(starts[bounds[-1]])
            yield np.array(bounds[::-1], np.int64)


def _sweep(sums: Sums, before: Floats, after: Floats, stop: Stop, grid: int, patience: float) -> Ints:
    starts, cost, height = np.zeros(len(before), np.int64), change_cost(len(sums.running) - 1), len(before).bit_length()
    _partition(*sums, cost, before, after, starts, np.empty(2 << height), height, stop, grid, patience)
    if stop[0]:
        raise Stopped
    return starts


@kernel
def _partition(
    running: Floats, laws: Floats, log_gammas: Floats, cost: float, before: Floats, after: Floats,
    starts: Ints, tree: Floats, height: int, stop: Stop, grid: int, patience: float,
) -> None:  # fmt: skip
    """after[t] is the least of before[s] + length(s, t) + cost.

    The leaves of `tree` are the starts' lengths at the ends of their blocks. Node i is the least of 2i and 2i + 1.
    """
    leaves, blocked = 1 << height, 0
    for t in range(LEAST_ROWS, len(after)):
        if stop[0] or patience < 0:
            return
        patience += _PATIENCE_PER_ROW * grid
        if t - _LAG == blocked + _LEAST_BLOCK:
            blocked += _LEAST_BLOCK
            low, high = leaves + (blocked & (blocked - 1)), leaves + blocked
            for s in range(low - leaves, blocked):
                tree[leaves + s] = before[s] + segment_length(running, laws, log_gammas, s * grid, blocked * grid)
            while high - low > 1:
                low, high = low >> 1, high >> 1
                for node in range(low, high):
                    tree[node] = min(tree[2 * node], tree[2 * node + 1])
        row, held, s, edge, growth = min(t * grid, len(running) - 1), starts[t - 1], 0, 0, 0.0
        least, start = before[held] + segment_length(running, laws, log_gammas, held * grid, row), held
        block_bits = bits = height
        while s <= t - LEAST_ROWS:
            if s >= blocked:
                bits = 0
            else:
                if s == edge:
                    while s + (1 << block_bits) > blocked:
                        block_bits -= 1
                    edge, bits = s + (1 << block_bits), block_bits
                    growth = least_extension(running, laws, log_gammas, edge * grid, row)
                while bits and tree[(leaves + s) >> bits] + growth < least:
                    bits -= 1
            if s != held and (s >= blocked or tree[(leaves + s) >> bits] + growth < least):
                patience -= 1
                length = before[s] + segment_length(running, laws, log_gammas, s * grid, row)
                if length < least:
                    least, start = length, s
            s += 1 << bits
            while not s & (1 << bits):
                bits += 1
        after[t], starts[t] = least + cost, start
