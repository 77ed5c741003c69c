"""The E step: one pass over the rows that scores them and gathers each cluster's statistics."""

import math

import numpy as np

from dnml.arrays import Codes, Flags, Floats
from dnml.kernel import kernel
from dnml.models.family import Stop
from dnml.models.gaussian.blanks import fill_blanks
from dnml.models.gaussian.layout import BLOCK, MEANS, SHARE, SUPPORT
from dnml.models.gaussian.triangular import square

SOFT, HARD, GIVEN, SHARED, SCORE, DISTANCE = 0, 1, 2, 3, 4, 5
"""Gather by posterior, by most probable label (written to `labels`), by the labels given, or by the (rows, clusters)
shares in `out`. Or gather nothing, and write to `out` the log joint, or each row's
expected squared distance from its given cluster."""
LOG_LIKELIHOOD, COMPLETE, LABEL_ENTROPY, BLANK_ENTROPY, TOTALS = 0, 1, 2, 3, 4

_NEGLIGIBLE = -36.0


@kernel
def expect(
    x: Floats, weights: Floats, has_blank: Flags, state: Floats, whiteners: Floats, offsets: Floats,
    mode: int, labels: Codes, out: Floats, image: Floats, totals: Floats, stop: Stop,
) -> None:  # fmt: skip
    """Write the next state into `image`, with weights and supports not yet as shares, and the `totals`."""
    clusters, m, width = whiteners.shape
    spreads = MEANS + m
    scores, shares = np.empty((clusters, BLOCK)), np.empty((clusters, BLOCK))
    residuals = np.empty((m, BLOCK))
    peak, total, line = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    precisions = np.empty((clusters, m, width))
    work, covariance = np.empty((m, width)), np.empty((m, width))
    blank, tiny = np.empty(m, np.int64), np.empty(m)
    knows_precisions = False
    for j in range(m):
        tiny[j] = 1e-300
    for k in range(clusters):
        for p in range(image.shape[1]):
            image[k, p] = 0.0
    log_likelihood = complete = label_entropy = blank_entropy = 0.0

    for block in range(len(x)):
        if stop[0]:
            log_likelihood = math.nan
            break
        blanks = 0
        for r in range(BLOCK):
            blanks += has_blank[block, r]
        if blanks and not knows_precisions:
            for k in range(clusters):
                square(whiteners[k], m, precisions[k])
            knows_precisions = True

        for k in range(clusters if mode != GIVEN and mode != SHARED else 0):
            offset = 0.0 if mode == DISTANCE else offsets[k] - m / 2 * math.log(2 * math.pi)
            for r in range(BLOCK):
                scores[k, r] = offset
            for j in range(m):
                mean = state[k, MEANS + j]
                for r in range(BLOCK):
                    residuals[j, r] = x[block, j, r] - mean
            for r in range(BLOCK if blanks else 0):
                if has_blank[block, r]:
                    count, entropy = fill_blanks(residuals, r, precisions[k], blank, work, covariance, tiny)
                    scores[k, r] += (0.0 if mode == DISTANCE else entropy) - count / 2
                    if mode == DISTANCE and labels[block, r] == k:
                        blank_entropy += weights[block, r] * entropy
            for i in range(m):
                factor = whiteners[k, i, i if width > 1 else 0]
                if width == 1 or i == 0:
                    for r in range(BLOCK):
                        scores[k, r] -= 0.5 * (factor * residuals[i, r]) ** 2
                    continue
                for r in range(BLOCK):
                    line[r] = factor * residuals[i, r]
                # Four columns to a pass over `line`: loads and stores, not arithmetic, set the pace.
                for group in range(i // 4):
                    j = 4 * group
                    a, b = whiteners[k, i, j], whiteners[k, i, j + 1]
                    c, d = whiteners[k, i, j + 2], whiteners[k, i, j + 3]
                    for r in range(BLOCK):
                        line[r] += a * residuals[j, r] + b * residuals[j + 1, r]
                        line[r] += c * residuals[j + 2, r] + d * residuals[j + 3, r]
                for j in range(i - i % 4, i):
                    a = whiteners[k, i, j]
                    for r in range(BLOCK):
                        line[r] += a * residuals[j, r]
                for r in range(BLOCK):
                    scores[k, r] -= 0.5 * line[r] * line[r]

        if mode >= SCORE:
            for r in range(min(BLOCK, len(out) - block * BLOCK)):
                for k in range(out.shape[1]):
                    value = scores[k, r] if mode == SCORE else -2 * scores[labels[block, r], r]
                    out[block * BLOCK + r, k] = value
            continue
        if mode == SOFT:
            for r in range(BLOCK):
                peak[r], total[r], line[r] = scores[0, r], 0.0, 0.0
            for k in range(1, clusters):
                for r in range(BLOCK):
                    peak[r] = scores[k, r] if scores[k, r] > peak[r] else peak[r]
            for k in range(clusters):
                for r in range(BLOCK):
                    gap = scores[k, r] - peak[r]
                    gap = gap if gap > _NEGLIGIBLE else _NEGLIGIBLE
                    share = _exp(gap) if gap > _NEGLIGIBLE else 0.0
                    shares[k, r] = share
                    total[r] += share
                    line[r] += share * gap
            log_totals, product = 0.0, 1.0
            for r in range(BLOCK):
                # Totals lie between 1 and K, so rows of weight 1 can share a logarithm.
                if weights[block, r] == 1:
                    product *= total[r]
                elif weights[block, r] > 0:
                    log_totals += weights[block, r] * math.log(total[r])
            log_totals += math.log(product)
            peaks = gaps = 0.0
            for r in range(BLOCK):
                total[r] = (weights[block, r] > 0) / total[r]
                peaks += weights[block, r] * peak[r]
                gaps += weights[block, r] * line[r] * total[r]
            complete += peaks
            log_likelihood += peaks + log_totals
            label_entropy += log_totals - gaps
        elif mode == SHARED:
            for r in range(BLOCK):
                total[r] = weights[block, r] > 0
                for k in range(clusters):
                    shares[k, r] = out[min(block * BLOCK + r, len(out) - 1), k]
        else:
            for r in range(BLOCK):
                if mode == HARD:
                    label = 0
                    for k in range(1, clusters):
                        if scores[k, r] > scores[label, r]:
                            label = k
                    labels[block, r] = label
                total[r] = weights[block, r] > 0
                for k in range(clusters):
                    shares[k, r] = k == labels[block, r]

        for k in range(clusters):
            weight = support = 0.0
            for r in range(BLOCK):
                support += shares[k, r] * total[r]
                peak[r] = shares[k, r] * total[r] * weights[block, r]
                weight += peak[r]
            if weight < 1e-13:
                continue
            image[k, SHARE] += weight
            image[k, SUPPORT] += support
            # Sums are taken about the old mean, which keeps tight clusters from cancelling to noise.
            for j in range(m):
                mean = state[k, MEANS + j]
                for r in range(BLOCK):
                    residuals[j, r] = x[block, j, r] - mean
            for r in range(BLOCK if blanks else 0):
                if has_blank[block, r]:
                    count, entropy = fill_blanks(residuals, r, precisions[k], blank, work, covariance, tiny)
                    blank_entropy += peak[r] * entropy
                    for i in range(count):
                        for j in range(i + 1 if width > 1 else 1):
                            cell = blank[i] * width + (blank[j] if width > 1 else 0)
                            image[k, spreads + cell] += peak[r] * covariance[i, j]
            for i in range(m):
                first = second = 0.0
                for r in range(BLOCK):
                    line[r] = peak[r] * residuals[i, r]
                    first += line[r]
                    second += line[r] * residuals[i, r]
                image[k, MEANS + i] += first
                cell = spreads + i * width
                image[k, cell + (i if width > 1 else 0)] += second
                if width == 1:
                    continue
                for group in range(i // 4):
                    j = 4 * group
                    a = b = c = d = 0.0
                    for r in range(BLOCK):
                        a += line[r] * residuals[j, r]
                        b += line[r] * residuals[j + 1, r]
                        c += line[r] * residuals[j + 2, r]
                        d += line[r] * residuals[j + 3, r]
                    image[k, cell + j] += a
                    image[k, cell + j + 1] += b
                    image[k, cell + j + 2] += c
                    image[k, cell + j + 3] += d
                for j in range(i - i % 4, i):
                    a = 0.0
                    for r in range(BLOCK):
                        a += line[r] * residuals[j, r]
                    image[k, cell + j] += a

    totals[LOG_LIKELIHOOD], totals[COMPLETE] = log_likelihood, complete
    totals[LABEL_ENTROPY], totals[BLANK_ENTROPY] = label_entropy, blank_entropy
    for k in range(clusters):
        scale = 1 / max(image[k, SHARE], 1e-300)
        for i in range(m):
            image[k, MEANS + i] *= scale
            for j in range(i + 1 if width > 1 else 1):
                cell = spreads + i * width + j
                other = j if width > 1 else i
                image[k, cell] = image[k, cell] * scale - image[k, MEANS + i] * image[k, MEANS + other]
                if width > 1:
                    image[k, spreads + j * width + i] = image[k, cell]
        for i in range(m):
            image[k, MEANS + i] += state[k, MEANS + i]


@kernel
def _exp(x: float) -> float:
    """e^x on [-36, 0] to 1e-13, in plain arithmetic: a call to math.exp would stop vectorisation."""
    y = x / 128
    value = 1 + y * (1 / 9 + y / 90)
    value = 1 + y * (1 / 6 + y * (1 / 42 + y / 336 * value))
    value = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y / 120 * value))))
    value *= value
    value *= value
    value *= value
    value *= value
    value *= value
    value *= value
    return value * value
