"""Greedy steps and Gibbs sweeps through the subsets."""

import math
from typing import NamedTuple

from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.families.regress.model.updates import (
    COLUMNS,
    DEGREES,
    FLOOR,
    LOG_DETERMINANT,
    SIZE,
    SLAB,
    SQUARES,
    WORK,
    State,
    flip,
    flip_change,
    length_change,
)
from dnml.numerics.kernel import kernel


class Visited(NamedTuple):
    """The shortest code met at each size, up to a constant, and its columns, which -1 ends."""

    lengths: Floats
    columns: Ints
    changes: Floats
    """Room for one number per variable."""


@kernel
def remember(state: State, visited: Visited) -> float:
    sums, size, k = state.sums, state.counts[SIZE], state.counts[COLUMNS]
    length = (sums[DEGREES] * math.log(max(sums[SQUARES], sums[FLOOR])) + sums[LOG_DETERMINANT]) / 2
    length += state.size_costs[size]
    if length < visited.lengths[size] - 1e-7:
        visited.lengths[size] = length
        for a in range(k):
            visited.columns[size, a] = state.members[a]
        visited.columns[size, k] = -1
    return length


@kernel
def _best(state: State, changes: Floats, joining: bool) -> int:
    """Scores each variable that could join, or each that could leave. Of equals, the first is kept."""
    starts, places, blocks, scores, at = state.starts, state.places, state.blocks, state.scores, state.block_starts
    squares, slab, degrees, floor = state.sums[SQUARES], state.sums[SLAB], state.sums[DEGREES], state.sums[FLOOR]
    best, least, has_room = -1, math.inf, state.counts[COLUMNS] < len(state.members)
    for v in range(len(changes)):
        if (places[starts[v]] < 0) != joining:
            changes[v] = math.inf
        elif joining and has_room and starts[v + 1] - starts[v] == 1:
            ratio = 1 + slab * max(blocks[at[v]], 0.0)
            changes[v] = length_change(slab * scores[starts[v]] ** 2 / ratio, math.log(ratio), squares, degrees, floor)
        else:
            changes[v] = flip_change(state, v)
        if changes[v] < least - 1e-7:
            best, least = v, changes[v]
    return best


@kernel
def greedy_step(state: State, visited: Visited, joining: bool) -> float:
    """Returns the new length, or NaN if no step is possible."""
    is_full = joining and state.counts[SIZE] + 1 == len(state.size_costs)
    variable = -1 if is_full else _best(state, visited.changes, joining)
    if variable < 0:
        return math.nan
    flip(state, variable)
    return remember(state, visited)


@kernel
def _swap(state: State, visited: Visited, joining: bool, rng: Generator) -> None:
    """Remove a member at random and draw its successor, so that near copies of a variable take turns."""
    skipped, changes = int(rng.random() * state.counts[SIZE]), visited.changes
    for v in range(len(changes)):
        if state.places[state.starts[v]] >= 0:
            if skipped == 0:
                flip(state, v)
                break
            skipped -= 1
    best = _best(state, changes, joining)
    if best < 0:
        return
    least, total = changes[best], 0.0
    for v in range(len(changes)):
        if changes[v] < least + 20:
            weight = math.exp(least - changes[v])
            total += weight
            if rng.random() * total < weight:
                best = v
    flip(state, best)
    remember(state, visited)


@kernel
def sweep(
    state: State, visited: Visited, sweeps: int, background: float, inclusion: Floats, means: Floats, rng: Generator
) -> None:
    """Adds each sweep's probabilities of inclusion and mean coefficients to the totals."""
    starts, places, blocks, scores, at = state.starts, state.places, state.blocks, state.scores, state.block_starts
    sums, counts, costs, room = state.sums, state.counts, state.size_costs, len(state.members)
    slab, degrees, floor = sums[SLAB], sums[DEGREES], sums[FLOOR]
    for _ in range(sweeps):
        for v in range(len(inclusion)):
            j, size = starts[v], counts[SIZE]
            is_member = places[j] >= 0
            if not is_member and (size + 1 == len(costs) or counts[COLUMNS] == room):
                continue
            if not is_member and starts[v + 1] - j == 1:
                ratio = 1 + slab * max(blocks[at[v]], 0.0)
                change = length_change(slab * scores[j] ** 2 / ratio, math.log(ratio), sums[SQUARES], degrees, floor)
            else:
                change = flip_change(state, v)
            chance = 1 / (1 + math.exp(change + costs[size - 1 if is_member else size + 1] - costs[size]))
            if math.isnan(chance):
                chance = 0.0
            inclusion[v] += 1 - chance if is_member else chance
            if rng.random() < chance:
                flip(state, v)
                remember(state, visited)
        if counts[SIZE]:
            _swap(state, visited, counts[SIZE] > 0, rng)
        for j in range(len(means)):
            means[j] += background * scores[j]
        for a in range(counts[COLUMNS]):
            means[state.members[a]] += state.coefficients[a]
        counts[WORK] += 100 * len(blocks)
