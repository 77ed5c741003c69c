"""The exact search: optimal partitioning (Jackson et al. 2005), with starts pruned in nested blocks. Our extension.

A block of starts keeps the least length that any of them had at its end. That, with the least that the rows since
then can cost, bounds them all at once. So a step looks at about log n blocks, whether or not there are changes.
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
_BITS = 2
"""A block holds 2 ** _BITS smaller ones."""
_PATIENCE, _PATIENCE_PER_ROW = 2e7, 200
"""The blocks and starts that a search may look at. It usually needs a few dozen for each row."""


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
    n = len(before) - 1
    starts, blocks, stack = np.zeros(n + 1, np.int64), np.full(n + 1, np.inf), np.empty((256, 2), np.int64)
    _partition(*sums, change_cost(len(sums.running) - 1), before, after, starts, blocks, stack, stop, grid, patience)
    if stop[0]:
        raise Stopped
    return starts


@kernel
def _partition(
    running: Floats, laws: Floats, log_gammas: Floats, cost: float, before: Floats, after: Floats,
    starts: Ints, blocks: Floats, stack: Ints, stop: Stop, grid: int, patience: float,
) -> None:  # fmt: skip
    """after[t] is the least of before[s] + length(s, t) + cost. A block's bound lies at its middle in `blocks`."""
    start = 0
    for t in range(LEAST_ROWS, len(after)):
        if stop[0] or patience < 0:
            return
        end, row = t - LEAST_ROWS + 1, min(t * grid, len(running) - 1)
        patience += _PATIENCE_PER_ROW * grid
        bits = _BITS
        while not end & ((1 << bits) - 1):
            first, least = end - (1 << bits), math.inf
            for s in range(first, end):
                least = min(least, before[s] + segment_length(running, laws, log_gammas, s * grid, end * grid))
            blocks[(first + end) >> 1] = least
            bits += _BITS
        least = before[start] + segment_length(running, laws, log_gammas, start * grid, row)
        held, edge, bits = 0, end, 0
        while edge:
            while not edge & ((1 << bits + _BITS) - 1):
                bits += _BITS
            stack[held, 0], stack[held, 1] = edge, bits
            held, edge = held + 1, edge - (1 << bits)
        while held:
            held, patience = held - 1, patience - 1
            edge, bits = stack[held, 0], stack[held, 1]
            first = edge - (1 << bits)
            if bits == 0:
                length = before[first] + segment_length(running, laws, log_gammas, first * grid, row)
                if length < least:
                    least, start = length, first
            elif blocks[(first + edge) >> 1] + least_extension(running, laws, log_gammas, edge * grid, row) < least:
                for part in range(edge, first, -(1 << bits - _BITS)):
                    stack[held, 0], stack[held, 1] = part, bits - _BITS
                    held += 1
        after[t], starts[t] = least + cost, start
