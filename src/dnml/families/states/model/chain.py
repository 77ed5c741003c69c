"""The hidden chain: forward and backward passes over many sequences, and the code of its moves.

Moves are a (states + 1, states) table. Row i holds those out of state i, and the last row the openings of sequences.
"""

import math

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.codes.multinomial import code_length
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import WIDTH, exp_of_gap, larger, largest, load, spread, store, total, zeros

# A probability of exactly 0 could never grow again, and would make a new sequence impossible.
_LEAST_CHANCE = 1e-12
_KRAFT_MARGIN = 0.01
"""Nats for each state after the first. How often a state is left depends on the path itself, and so the product of
the rows' NML probabilities can sum to a little over 1: by enumeration, up to 1.0015 for panels of three waves."""


def chances_of(counts: Floats) -> Floats:
    """Each row as probabilities. One with no counts is uniform."""
    floored = counts + (_LEAST_CHANCE * counts.sum(axis=1, keepdims=True) + 1e-300)
    return floored / floored.sum(axis=1, keepdims=True)


def count_moves(labels: Ints, is_first: Flags, k: int) -> Floats:
    before = np.where(is_first, k, np.roll(labels, 1))
    return np.bincount(before * k + labels, minlength=(k + 1) * k).reshape(k + 1, k).astype(float)


def moves_length(moves: Floats) -> float:
    """A multinomial NML code for the moves out of each state, and one for the openings."""
    return sum(map(code_length, np.ascontiguousarray(moves))) + _KRAFT_MARGIN * (moves.shape[1] - 1)


def relative_densities(logs: Floats) -> tuple[Floats, float]:
    """Each row over its largest entry, in lanes, and the sum of the logarithms of those largest entries."""
    densities = zeros(len(logs), logs.shape[1], float)
    return densities, _exponentiate(logs, densities)


def smooth(densities: Floats, is_first: Flags, chances: Floats, forward: bool = False) -> tuple[Floats, Floats, float]:
    """From (rows, states) densities in lanes: each row's state probabilities in lanes, the expected moves, and ln p.

    With `forward`, they are given the rows so far, up to a factor for each row, and there are no moves.
    """
    k = chances.shape[1]
    work = zeros(3 * k + 5, k, float)
    forth, back, sums, carried = work[: k + 1], work[k + 1 : 2 * k + 1], work[2 * k + 1 : -4], work[-4:]
    forth[:, :k], back[:, :k] = chances, chances[:k].T
    shares = np.empty_like(densities)
    scales = np.empty(len(shares))
    log_likelihood = _forward_backward(densities, is_first, forth, back, shares, scales, sums, carried, forward)
    return shares, np.concatenate([sums[:, :k] * chances[:k], carried[3:, :k]]), log_likelihood


@kernel
def _exponentiate(logs: Floats, densities: Floats) -> float:
    width, peaks = densities.shape[1], 0.0
    for t in range(len(logs)):
        for j in range(0, width, WIDTH):
            store(densities, t, j, spread(densities, -math.inf))
        for j in range(logs.shape[1]):
            densities[t, j] = logs[t, j]
    for t in range(len(logs)):
        tops = load(densities, t, 0)
        for j in range(WIDTH, width, WIDTH):
            tops = larger(tops, load(densities, t, j))
        peak = largest(tops)
        peaks += peak
        for j in range(0, width, WIDTH):
            store(densities, t, j, exp_of_gap(load(densities, t, j) - peak))
    return peaks


@kernel
def _forward_backward(
    densities: Floats, is_first: Flags, forth: Floats, back: Floats, shares: Floats, scales: Floats, sums: Floats,
    carried: Floats, forward: bool,
) -> float:  # fmt: skip
    """Rabiner's (1989) scaled recursions. `sums` get the expected moves over their chances.

    `carried` holds the messages from the following row by turns, then this row's shares, then the expected openings.
    """
    k, width = back.shape
    log_likelihood, product, scale = 0.0, 1.0, 1.0
    for t in range(len(shares)):
        mass = spread(shares, 0)
        for j in range(0, width, WIDTH):
            ahead = load(forth, k, j)
            if not is_first[t]:
                ahead = spread(shares, 0)
                for i in range(k):
                    ahead += shares[t - 1, i] * load(forth, i, j)
                ahead *= scale
            ahead *= load(densities, t, j)
            store(shares, t, j, ahead)
            mass += ahead
        scales[t] = scale = 1 / total(mass)
        product *= scale
        if product > 1e200:
            log_likelihood -= math.log(product)
            product = 1.0
    for t in range(-1 if forward else len(shares) - 1, -1, -1):
        is_last, later = t == len(shares) - 1 or is_first[t + 1], (t + 1) & 1
        for j in range(0, width, WIDTH):
            behind = spread(shares, 1)
            if not is_last:
                behind, message = spread(shares, 0), load(carried, later, j) * scales[t]
                for i in range(k):
                    behind += carried[later, i] * load(back, i, j)
                    store(sums, i, j, load(sums, i, j) + shares[t, i] * message)
            store(carried, t & 1, j, behind * (scales[t] * load(densities, t, j)))
            store(carried, 2, j, behind * (scales[t] * load(shares, t, j)))
        for j in range(0, width, WIDTH):
            store(shares, t, j, load(carried, 2, j))
            if is_first[t]:
                store(carried, 3, j, load(carried, 3, j) + load(carried, 2, j))
    return log_likelihood - math.log(product)
