"""Adding a variable to a subset, or removing one, by updates of rank one.

K is the covariance of the target under the current subset, and G the Gram matrix under the background alone.
"""

import math
from typing import NamedTuple

from dnml.arrays import Floats, Ints
from dnml.numerics.kernel import kernel, subroutine

COLUMNS, SIZE, CURSOR, WORK = range(4)
SQUARES, LOG_DETERMINANT, SLAB, DEGREES, FLOOR = range(5)


class State(NamedTuple):
    z: Floats
    weights: Floats
    starts: Ints
    size_costs: Floats
    counts: Ints
    sums: Floats
    scores: Floats
    """x' inv(K) y for every column."""
    blocks: Floats
    """x' inv(K) x within each variable: lower triangles, one after another."""
    block_starts: Ints
    members: Ints
    """The selected columns."""
    places: Ints
    """Of each column among the members, or -1."""
    inverse: Floats
    """Of the members' G + I / slab."""
    coefficients: Floats
    gram: Floats
    """Rows of G: those of the members, and of columns that were members lately."""
    slots: Ints
    owners: Ints
    direction: Floats
    loads: Floats
    scratch: Floats


@kernel
def length_change(saved: float, log_ratio: float, squares: float, degrees: float, floor: float) -> float:
    return (degrees * math.log(max(squares - saved, floor) / max(squares, floor)) + log_ratio) / 2


@subroutine
def flip_change(state: State, variable: int) -> float:
    """In the length of the data, if the variable left or joined. Infinite if there is no room."""
    first, width = state.starts[variable], state.starts[variable + 1] - state.starts[variable]
    is_member, slab, a = state.places[first] >= 0, state.sums[SLAB], state.scratch
    if not is_member and state.counts[COLUMNS] + width > len(state.members):
        return math.inf
    at, form, log_ratio = state.block_starts[variable], 0.0, 0.0
    for i in range(width):
        place = state.places[first + i]
        for j in range(i + 1):
            value = state.inverse[place, state.places[first + j]] if is_member else state.blocks[at]
            at += 1
            for c in range(j):
                value -= a[i, c] * a[j, c]
            if j < i:
                a[i, j] = value / a[j, j]
            else:
                pivot = max(value, 1e-300) if is_member else max(value, 0.0) + 1 / slab
                a[i, i] = math.sqrt(pivot)
                log_ratio += math.log(pivot / slab if is_member else pivot * slab)
        value = state.coefficients[place] if is_member else state.scores[first + i]
        for c in range(i):
            value -= a[i, c] * a[width, c]
        a[width, i] = value / a[i, i]
        form += a[width, i] ** 2
    sums = state.sums
    return length_change(-form if is_member else form, log_ratio, sums[SQUARES], sums[DEGREES], sums[FLOOR])


@kernel
def _gram_row(state: State, column: int) -> int:
    if state.slots[column] < 0:
        slot = state.counts[CURSOR]
        while state.owners[slot] >= 0 and state.places[state.owners[slot]] >= 0:
            slot = (slot + 1) % len(state.owners)
        if state.owners[slot] >= 0:
            state.slots[state.owners[slot]] = -1
        state.owners[slot], state.slots[column] = column, slot
        state.counts[CURSOR] = (slot + 1) % len(state.owners)
        z, weights, gram = state.z, state.weights, state.gram
        for j in range(z.shape[0]):
            total = 0.0
            for i in range(z.shape[1]):
                total += z[column, i] * weights[i] * z[j, i]
            gram[slot, j] = total
        state.counts[WORK] += z.size
    return state.slots[column]


@kernel
def _flip_column(state: State, column: int) -> None:
    k, place, slab = state.counts[COLUMNS], state.places[column], state.sums[SLAB]
    u, w, inverse, gram = state.loads, state.direction, state.inverse, state.gram
    scores, blocks, starts, coefficients = state.scores, state.blocks, state.starts, state.coefficients
    if place < 0:
        slot = _gram_row(state, column)
        for a in range(k):
            w[a] = gram[slot, state.members[a]]
        for a in range(k):
            total = 0.0
            for b in range(k):
                total -= inverse[a, b] * w[b]
            u[a] = total
        for j in range(len(w)):
            w[j] = gram[slot, j]
    else:
        for a in range(k):
            u[a] = inverse[place, a]
        for j in range(len(w)):
            w[j] = 0.0
    for a in range(k):
        slot, load = state.slots[state.members[a]], u[a]
        for j in range(len(w)):
            w[j] += load * gram[slot, j]
    pivot = max(w[column], 0.0) + 1 / slab if place < 0 else -max(u[place], 1e-300)
    step, gain = (scores[column] if place < 0 else coefficients[place]) / pivot, 1 / pivot
    state.sums[SQUARES] -= step * step * pivot
    state.sums[LOG_DETERMINANT] += math.log(pivot * slab if place < 0 else -pivot / slab)
    for j in range(len(w)):
        scores[j] -= step * w[j]
    if len(blocks) == len(w):
        for j in range(len(w)):
            blocks[j] -= gain * w[j] * w[j]
    else:
        at = 0
        for variable in range(len(starts) - 1):
            for i in range(starts[variable], starts[variable + 1]):
                for j in range(starts[variable], i + 1):
                    blocks[at] -= gain * w[i] * w[j]
                    at += 1
    for a in range(k):
        coefficients[a] += step * u[a]
        load = gain * u[a]
        for b in range(k):
            inverse[a, b] += load * u[b]
    if place < 0:
        for a in range(k):
            inverse[a, k] = inverse[k, a] = gain * u[a]
        inverse[k, k], coefficients[k], state.members[k], state.places[column] = gain, step, column, k
    else:
        last = k - 1
        for a in range(last):
            inverse[a, place] = inverse[place, a] = inverse[last, a]
        inverse[place, place], coefficients[place] = inverse[last, last], coefficients[last]
        state.members[place] = state.members[last]
        state.places[state.members[place]] = place
        state.places[column] = -1
    state.counts[COLUMNS] += 1 if place < 0 else -1
    state.counts[WORK] += k * (len(w) + 2 * k) + 2 * len(blocks)


@subroutine
def flip(state: State, variable: int) -> None:
    state.counts[SIZE] += 1 if state.places[state.starts[variable]] < 0 else -1
    for column in range(state.starts[variable], state.starts[variable + 1]):
        _flip_column(state, column)
