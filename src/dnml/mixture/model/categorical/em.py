"""EM for latent classes. A state is a row of expected counts per class, laid out as in `Patterns`."""

import math

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.acceleration import CONVERGED, GOING, HISTORY, NOTES, steer
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import (
    BLOCK,
    WIDTH,
    exp_of_gap,
    larger,
    largest,
    load,
    load_block,
    log,
    padded,
    spread,
    store,
    store_block,
    total,
    zeros,
)
from dnml.numerics.stop import Stop

# A probability of exactly 0 could never grow again, and would make an unseen answer impossible.
_LEAST_COUNT = 1e-12
_WEIGHT, _PEAK, _SUM = 0, 1, 2


def fit_em(
    cells: Codes, weights: Floats, bounds: Ints, start: Floats, passes: int, tolerance: float, stop: Stop
) -> tuple[Floats, float, bool]:
    """The improved state, its log-likelihood, and whether it converged."""
    state = start.copy()
    log_likelihood, ending = _iterate(
        cells, weights, bounds, state, passes, tolerance, stop,
        _table(*state.shape), _table(*state.shape), zeros(BLOCK, len(state), float), np.zeros((3, BLOCK)),
        np.empty_like(state), np.ones(state.shape[1], bool), np.empty((HISTORY, *state.shape)), np.zeros(NOTES),
    )  # fmt: skip
    return state, log_likelihood, ending == CONVERGED


def log_joint(cells: Codes, bounds: Ints, state: Floats) -> Floats:
    """ln p(row, class), as (rows, classes)."""
    table, joint = _table(*state.shape), zeros(len(cells), len(state), float)
    _fill_log_probabilities(state, bounds, table)
    _score(cells, 0, len(cells), table, joint)
    return joint[:, : len(state)].copy()


def count_answers(cells: Codes, memberships: Floats, width: int) -> Floats:
    """The state that (rows, classes) weighted memberships give."""
    counts = _table(classes := memberships.shape[1], width)
    _add_counts(cells, 0, len(cells), padded(memberships, float), counts, 0.0)
    counts[0] = counts[width]
    return counts[:width, :classes].T.copy()


def log_joint_of(cells: Codes, logs: Floats) -> Floats:
    """The same from (columns + 1, groups) log-probabilities: a row of 0, one for each answer, and the groups' own."""
    joint = zeros(len(cells), logs.shape[1], float)
    _score(cells, 0, len(cells), padded(logs, float), joint)
    return joint[:, : logs.shape[1]]


def expected_counts(cells: Codes, weights: Floats, logs: Floats, stop: Stop) -> tuple[Floats, float]:
    """One E-step for many groups, of which a row belongs to few. The counts are laid out as `logs`."""
    groups, table = logs.shape[1], padded(logs, float)
    table[-1, groups:] = -np.inf
    counts, shares, lines = zeros(len(logs), groups, float), zeros(BLOCK, groups, float), np.zeros((3, BLOCK))
    log_likelihood = _expect(cells, weights, table, groups, 1e-6 * weights.min(), stop, counts, shares, lines)
    return counts[:, :groups], log_likelihood


def _table(classes: int, width: int) -> Floats:
    """A state transposed, in lanes, with a last row for the classes' shares."""
    return zeros(width + 1, classes, float)


@kernel
def _fill_log_probabilities(state: Floats, bounds: Ints, table: Floats) -> None:
    """Row 0 stays 0, so a blank adds nothing to a row's log-likelihood. The classes that only pad are impossible."""
    classes, width = state.shape
    n = 0.0
    for k in range(classes):
        n += state[k, 0] + _LEAST_COUNT
    for k in range(table.shape[1]):
        table[width, k] = math.log((state[k, 0] + _LEAST_COUNT) / n) if k < classes else -math.inf
        for column in range(1, width):
            table[column, k] = state[k, column] + _LEAST_COUNT if k < classes else 1.0
    for k in range(0, classes, WIDTH):
        for item in range(len(bounds) - 1):
            answered = spread(table, 0)
            for column in range(bounds[item], bounds[item + 1]):
                answered += load(table, column, k)
            for column in range(bounds[item], bounds[item + 1]):
                store(table, column, k, log(load(table, column, k) / answered))


@kernel
def _score(cells: Codes, first: int, rows: int, table: Floats, joint: Floats) -> None:
    """ln p(row, class) of some rows from `first` on."""
    items = cells.shape[1]
    for k in range(0, table.shape[1], WIDTH):
        for r in range(rows):
            row, even, odd = np.uint64(first + r), load(table, len(table) - 1, k), spread(table, 0)
            for pair in range(items // 2):
                even += load(table, cells[row, np.uint64(2 * pair)], k)
                odd += load(table, cells[row, np.uint64(2 * pair + 1)], k)
            if items % 2:
                even += load(table, cells[row, np.uint64(items - 1)], k)
            store(joint, r, k, even + odd)


@kernel
def _add_counts(cells: Codes, first: int, rows: int, memberships: Floats, counts: Floats, least: float) -> None:
    """The last row of `counts` gets the classes' sizes, and row 0 the blanks. Shares below `least` may be skipped."""
    for k in range(0, counts.shape[1], WIDTH):
        sizes = load(counts, len(counts) - 1, k)
        for r in range(rows):
            row, shares = np.uint64(first + r), load(memberships, r, k)
            if least > 0 and total(shares) < least:
                continue
            sizes += shares
            for item in range(cells.shape[1]):
                store(counts, cells[row, item], k, load(counts, cells[row, item], k) + shares)
        store(counts, len(counts) - 1, k, sizes)


@kernel
def _expect(
    cells: Codes, weights: Floats, table: Floats, classes: int, least: float, stop: Stop,
    counts: Floats, shares: Floats, lines: Floats,
) -> float:  # fmt: skip
    """Fills `counts`, and returns the log-likelihood."""
    for column in range(len(counts)):
        for k in range(0, classes, WIDTH):
            store(counts, column, k, spread(counts, 0))
    log_likelihood = 0.0
    # A block of rows goes through each stage together. They are independent, so the processor overlaps them.
    for first in range(0, len(cells), BLOCK):
        if stop[0]:
            return math.nan
        rows = min(BLOCK, len(cells) - first)
        _score(cells, first, rows, table, shares)
        for r in range(BLOCK):
            lines[_WEIGHT, r], lines[_SUM, r] = weights[first + r] if r < rows else 0.0, 1.0
        for r in range(rows):
            peaks = load(shares, r, 0)
            for k in range(WIDTH, classes, WIDTH):
                peaks = larger(peaks, load(shares, r, k))
            lines[_PEAK, r] = largest(peaks)
        for r in range(rows):
            sums = spread(shares, 0)
            for k in range(0, classes, WIDTH):
                share = exp_of_gap(load(shares, r, k) - lines[_PEAK, r])
                store(shares, r, k, share)
                sums += share
            lines[_SUM, r] = total(sums)
        weight, totals = load_block(lines, _WEIGHT), load_block(lines, _SUM)
        log_likelihood += total(weight * (load_block(lines, _PEAK) + log(totals)))
        store_block(lines, _WEIGHT, weight / totals)
        for k in range(0, classes, WIDTH):
            for r in range(rows):
                store(shares, r, k, load(shares, r, k) * lines[_WEIGHT, r])
        _add_counts(cells, first, rows, shares, counts, least)
    return log_likelihood


@kernel
def _iterate(
    cells: Codes, weights: Floats, bounds: Ints, state: Floats, passes: int, tolerance: float, stop: Stop,
    table: Floats, counts: Floats, shares: Floats, lines: Floats, image: Floats,
    positive: np.ndarray, history: Floats, notes: Floats,
) -> tuple[float, int]:  # fmt: skip
    classes, width = state.shape
    ending, log_likelihood = GOING, 0.0
    while ending == GOING:
        _fill_log_probabilities(state, bounds, table)
        log_likelihood = _expect(cells, weights, table, classes, 0.0, stop, counts, shares, lines)
        if stop[0]:
            return math.nan, GOING
        for k in range(classes):
            image[k, 0] = counts[width, k]
            for column in range(1, width):
                image[k, column] = counts[column, k]
        ending = steer(passes, tolerance, log_likelihood, state, image, positive, history, notes)
    return log_likelihood, ending
