"""The E step: one pass over the rows that scores them and gathers each cluster's statistics."""

import math

import numpy as np

from dnml.arrays import Codes, Flags, Floats
from dnml.mixture.model.gaussian.blanks import fill_blanks
from dnml.mixture.model.gaussian.layout import MEANS, SHARE, SUPPORT
from dnml.mixture.model.gaussian.triangular import room_for, square
from dnml.numerics.kernel import kernel
from dnml.numerics.simd import (
    BLOCK,
    WIDTH,
    add_products,
    exp_of_gap,
    is_positive,
    larger,
    load,
    load_block,
    log,
    scratch,
    spread,
    spread_block,
    store,
    store_block,
    total,
)
from dnml.numerics.stop import Stop

SOFT, HARD, GIVEN, SHARED, SCORE, DISTANCE = 0, 1, 2, 3, 4, 5
"""Gather by posterior, by most probable label (written to `labels`), by the labels given, or by the (rows, clusters)
shares in `out`. Or gather nothing, and write to `out` the log joint, or each row's
expected squared distance from its given cluster."""

LOG_LIKELIHOOD, COMPLETE, LABEL_ENTROPY, BLANK_ENTROPY, TOTALS = 0, 1, 2, 3, 4

_RUN = 16
"""Blocks whose statistics are summed in lanes before the lanes are added up."""


@kernel
def expect(
    x: Floats, weights: Floats, has_blank: Flags, state: Floats, whiteners: Floats, offsets: Floats,
    mode: int, labels: Codes, out: Floats, image: Floats, totals: Floats, stop: Stop,
) -> None:  # fmt: skip
    """Write the next state into `image`, with weights and supports not yet as shares, and the `totals`."""
    clusters, m, width = whiteners.shape
    lines = scratch((m + clusters * (1 + _RUN)) * BLOCK).reshape(-1, BLOCK)
    residuals, scores, shares = lines[:m], lines[m : m + clusters], lines[m + clusters :]
    sums = scratch(m * (width + 1) * WIDTH).reshape(-1, WIDTH)
    precisions = np.empty((clusters, m, width))
    work, covariance, factors = np.empty((m, width)), np.empty((m, width)), room_for(m, width)
    blank, tiny, blanks = np.empty(m, np.int64), np.empty(m), np.empty(_RUN, np.bool_)
    knows_precisions = False
    for j in range(m):
        tiny[j] = 1e-300
    for k in range(clusters):
        for p in range(image.shape[1]):
            image[k, p] = 0.0
    for p in range(TOTALS):
        totals[p] = 0.0
    for first in range(0, len(x), _RUN):
        if stop[0]:
            totals[LOG_LIKELIHOOD] = math.nan
            break
        run = min(_RUN, len(x) - first)
        for b in range(run):
            block, any_blank = first + b, False
            for r in range(BLOCK):
                any_blank |= has_blank[block, r]
            blanks[b] = any_blank
            if any_blank and not knows_precisions:
                for k in range(clusters):
                    square(whiteners[k], m, precisions[k])
                knows_precisions = True

            for k in range(clusters if mode != GIVEN and mode != SHARED else 0):
                offset = 0.0 if mode == DISTANCE else offsets[k] - m / 2 * math.log(2 * math.pi)
                store_block(scores, k, spread_block(offset))
                _subtract_mean(x, block, state, k, residuals)
                for r in range(BLOCK if any_blank else 0):
                    if has_blank[block, r]:
                        count, entropy = fill_blanks(
                            residuals, r, precisions[k], blank, work, factors, covariance, tiny
                        )
                        scores[k, r] += (0.0 if mode == DISTANCE else entropy) - count / 2
                        if mode == DISTANCE and labels[block, r] == k:
                            totals[BLANK_ENTROPY] += weights[block, r] * entropy
                _subtract_distances(residuals, whiteners, k, scores)

            if mode >= SCORE:
                for r in range(min(BLOCK, len(out) - block * BLOCK)):
                    for k in range(out.shape[1]):
                        value = scores[k, r] if mode == SCORE else -2 * scores[labels[block, r], r]
                        out[block * BLOCK + r, k] = value
            elif mode == SOFT:
                _share_by_posterior(scores, weights, block, b, shares, totals)
            else:
                _share_as_told(mode, scores, labels, out, block, b, shares)

        for k in range(clusters if mode < SCORE else 0):
            is_open = bool(np.bool_(False))  # A literal would compile `_add_moments` twice.
            for b in range(run):
                block, share = first + b, load_block(shares, k * _RUN + b)
                weighted = share * load_block(weights, block)
                if total(weighted) < 1e-13:
                    continue
                image[k, SHARE] += total(weighted)
                image[k, SUPPORT] += total(share * is_positive(load_block(weights, block)))
                store_block(shares, k * _RUN + b, weighted)
                # Sums are taken about the old mean, which keeps tight clusters from cancelling to noise.
                _subtract_mean(x, block, state, k, residuals)
                for r in range(BLOCK if blanks[b] else 0):
                    if has_blank[block, r]:
                        count, entropy = fill_blanks(
                            residuals, r, precisions[k], blank, work, factors, covariance, tiny
                        )
                        totals[BLANK_ENTROPY] += shares[k * _RUN + b, r] * entropy
                        for i in range(count):
                            for j in range(i + 1 if width > 1 else 1):
                                cell = blank[i] * width + (blank[j] if width > 1 else 0)
                                image[k, MEANS + m + cell] += shares[k * _RUN + b, r] * covariance[i, j]
                _add_moments(residuals, shares, k * _RUN + b, is_open, sums)
                is_open = True
            for i in range(m if is_open else 0):
                image[k, MEANS + i] += total(load(sums, i * (width + 1) + width, 0))
                for j in range(i + 1 if width > 1 else 1):
                    image[k, MEANS + m + i * width + j] += total(load(sums, i * (width + 1) + j, 0))
    _centre(image, state, m, width)


@kernel
def _subtract_mean(x: Floats, block: int, state: Floats, k: int, residuals: Floats) -> None:
    for j in range(len(residuals)):
        store_block(residuals, j, load_block(x, block * len(residuals) + j) - state[k, MEANS + j])


@kernel
def _subtract_distances(residuals: Floats, whiteners: Floats, k: int, scores: Floats) -> None:
    """Half the squared Mahalanobis distances."""
    squares = spread_block(0)
    for i in range(len(residuals)):
        line = whiteners[k, i, i if whiteners.shape[2] > 1 else 0] * load_block(residuals, i)
        for j in range(i if whiteners.shape[2] > 1 else 0):
            line += whiteners[k, i, j] * load_block(residuals, j)
        squares += line * line
    store_block(scores, k, load_block(scores, k) - 0.5 * squares)


@kernel
def _share_by_posterior(scores: Floats, weights: Floats, block: int, b: int, shares: Floats, totals: Floats) -> None:
    peak, sums, gaps = load_block(scores, 0), spread_block(0), spread_block(0)
    for k in range(1, len(scores)):
        peak = larger(load_block(scores, k), peak)
    for k in range(len(scores)):
        gap = larger(load_block(scores, k) - peak, -100.0)
        share = exp_of_gap(gap)
        store_block(shares, k * _RUN + b, share)
        sums, gaps = sums + share, gaps + share * gap
    weight, scale, log_sums = load_block(weights, block), 1 / sums, log(sums)
    for k in range(len(scores)):
        store_block(shares, k * _RUN + b, load_block(shares, k * _RUN + b) * scale)
    totals[COMPLETE] += total(weight * peak)
    totals[LOG_LIKELIHOOD] += total(weight * (peak + log_sums))
    totals[LABEL_ENTROPY] += total(weight * (log_sums - gaps * scale))


@kernel
def _share_as_told(mode: int, scores: Floats, labels: Codes, out: Floats, block: int, b: int, shares: Floats) -> None:
    for k in range(len(scores)):
        store_block(shares, k * _RUN + b, spread_block(0))
    for r in range(BLOCK):
        if mode == SHARED:
            for k in range(len(scores)):
                shares[k * _RUN + b, r] = out[min(block * BLOCK + r, len(out) - 1), k]
            continue
        if mode == HARD:
            label = 0
            for k in range(1, len(scores)):
                if scores[k, r] > scores[label, r]:
                    label = k
            labels[block, r] = label
        if 0 <= labels[block, r] < len(scores):
            shares[labels[block, r] * _RUN + b, r] = 1.0


@kernel
def _add_moments(residuals: Floats, weights: Floats, at: int, is_open: bool, sums: Floats) -> None:
    """Each column has a row of `sums` for every product that a covariance keeps, and then one for its own sum."""
    m, weight = len(residuals), load_block(weights, at)
    width = len(sums) // m - 1
    for i in range(0 if is_open else m):
        store(sums, i * (width + 1) + width, 0, spread(sums, 0))
        for j in range(i + 1 if width > 1 else 1):
            store(sums, i * (width + 1) + j, 0, spread(sums, 0))
    for i in range(m):
        own, first = load_block(residuals, i), i * (width + 1)
        store(sums, first + width, 0, add_products(load(sums, first + width, 0), weight, own))
        line = weight * own
        if width == 1:
            store(sums, first, 0, add_products(load(sums, first, 0), line, own))
            continue
        for j in range(i + 1):
            store(sums, first + j, 0, add_products(load(sums, first + j, 0), line, load_block(residuals, j)))


@kernel
def _centre(image: Floats, state: Floats, m: int, width: int) -> None:
    """From sums about the old means to new means, and covariances about those."""
    for k in range(len(image)):
        scale = 1 / max(image[k, SHARE], 1e-300)
        for i in range(m):
            image[k, MEANS + i] *= scale
            for j in range(i + 1 if width > 1 else 1):
                cell = MEANS + m + i * width + j
                other = j if width > 1 else i
                image[k, cell] = image[k, cell] * scale - image[k, MEANS + i] * image[k, MEANS + other]
                if width > 1:
                    image[k, MEANS + m + j * width + i] = image[k, cell]
        for i in range(m):
            image[k, MEANS + i] += state[k, MEANS + i]
