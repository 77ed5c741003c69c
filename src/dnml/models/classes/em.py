"""EM for latent classes. A state is a row of expected counts per class, laid out as in `Patterns`."""

import math

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.kernel import kernel
from dnml.models.family import Stop
from dnml.models.mixture.acceleration import CONVERGED, GOING, HISTORY, NOTES, steer

# A probability of exactly 0 could never grow again, and would make an unseen answer impossible.
_LEAST_COUNT = 1e-12
# e^-36 is below the rounding error of a sum that holds a 1.
_NEGLIGIBLE = -36.0
_LANES = 4


def fit_em(
    cells: Codes, weights: Floats, bounds: Ints, start: Floats, passes: int, tolerance: float, stop: Stop
) -> tuple[Floats, float, bool]:
    """The improved state, its log-likelihood, and whether it converged."""
    state = start.copy()
    table = _table_for(state)
    log_likelihood, ending = _iterate(
        cells, weights, bounds, state, passes, tolerance, stop,
        table, np.empty_like(table), np.empty(table.shape[1]), np.empty_like(state),
        np.ones(state.shape[1], bool), np.empty((HISTORY, *state.shape)), np.zeros(NOTES),
    )  # fmt: skip
    return state, log_likelihood, ending == CONVERGED


def log_joint(cells: Codes, bounds: Ints, state: Floats) -> Floats:
    """ln p(row, class), as (rows, classes)."""
    table = _table_for(state)
    joint = np.empty((len(cells), len(state)))
    _fill_log_joint(cells, bounds, state, table, joint)
    return joint


def count_answers(cells: Codes, memberships: Floats, width: int) -> Floats:
    """The state that (rows, classes) weighted memberships give."""
    counts = np.zeros((width, memberships.shape[1]))
    _add_counts(cells, np.ascontiguousarray(memberships), counts)
    return np.ascontiguousarray(counts.T)


def _table_for(state: Floats) -> Floats:
    """(columns + 1, classes rounded up to whole lanes). The last row is for the classes' shares."""
    return np.zeros((state.shape[1] + 1, -(-len(state) // _LANES) * _LANES))


@kernel
def _fill_log_probabilities(state: Floats, bounds: Ints, table: Floats) -> None:
    """Row 0 stays 0, so a blank adds nothing to a row's log-likelihood."""
    classes, width = state.shape
    n = 0.0
    for k in range(classes):
        n += state[k, 0] + _LEAST_COUNT
    for k in range(classes):
        table[width, k] = math.log((state[k, 0] + _LEAST_COUNT) / n)
        for item in range(len(bounds) - 1):
            answered = 0.0
            for column in range(bounds[item], bounds[item + 1]):
                answered += state[k, column] + _LEAST_COUNT
            for column in range(bounds[item], bounds[item + 1]):
                table[column, k] = math.log((state[k, column] + _LEAST_COUNT) / answered)


@kernel
def _fill_log_joint(cells: Codes, bounds: Ints, state: Floats, table: Floats, joint: Floats) -> None:
    _fill_log_probabilities(state, bounds, table)
    for row in range(len(cells)):
        for k in range(len(state)):
            total = table[len(table) - 1, k]
            for item in range(cells.shape[1]):
                total += table[np.uint32(cells[row, item]), k]
            joint[row, k] = total


@kernel
def _add_counts(cells: Codes, memberships: Floats, counts: Floats) -> None:
    for row in range(len(cells)):
        for k in range(memberships.shape[1]):
            share = memberships[row, k]
            if share > 0:
                counts[0, k] += share
                for item in range(cells.shape[1]):
                    if cells[row, item] > 0:
                        counts[cells[row, item], k] += share


@kernel
def _iterate(
    cells: Codes, weights: Floats, bounds: Ints, state: Floats, passes: int, tolerance: float, stop: Stop,
    table: Floats, counts: Floats, shares: Floats, image: Floats,
    positive: np.ndarray, history: Floats, notes: Floats,
) -> tuple[float, int]:  # fmt: skip
    classes, width = state.shape
    items = cells.shape[1]
    ending, log_likelihood = GOING, 0.0
    while ending == GOING:
        _fill_log_probabilities(state, bounds, table)
        for column in range(width + 1):
            for k in range(counts.shape[1]):
                counts[column, k] = 0.0
        log_likelihood = 0.0
        for row in range(len(cells)):
            if stop[0]:
                return math.nan, GOING
            # Four classes at a time stay in registers; a loop over so few classes would not vectorise.
            for block in range(table.shape[1] // _LANES):
                k = block * _LANES
                a, b, c, d = table[width, k], table[width, k + 1], table[width, k + 2], table[width, k + 3]
                for item in range(items):
                    cell = np.uint32(cells[row, item])
                    a += table[cell, k]
                    b += table[cell, k + 1]
                    c += table[cell, k + 2]
                    d += table[cell, k + 3]
                shares[k], shares[k + 1], shares[k + 2], shares[k + 3] = a, b, c, d
            peak = shares[0]
            for k in range(1, classes):
                peak = max(peak, shares[k])
            total = 0.0
            for k in range(classes):
                gap = shares[k] - peak
                shares[k] = math.exp(gap) if gap > _NEGLIGIBLE else 0.0
                total += shares[k]
            log_likelihood += weights[row] * (peak + math.log(total))
            scale = weights[row] / total
            for k in range(classes):
                share = shares[k] * scale
                if share > 0:
                    counts[width, k] += share
                    for item in range(items):
                        counts[np.uint32(cells[row, item]), k] += share
        for k in range(classes):
            image[k, 0] = counts[width, k]
            for column in range(1, width):
                image[k, column] = counts[column, k]
        ending = steer(passes, tolerance, log_likelihood, state, image, positive, history, notes)
    return log_likelihood, ending
