"""The M step: from each cluster's own statistics to the covariances that its form allows."""

import math

from dnml.arrays import Floats
from dnml.mixture.model.gaussian.forms import CORRELATED, OWN, SCALED, SPHERICAL
from dnml.mixture.model.gaussian.layout import LOG_SCALE, MEANS, SHARE, SUPPORT
from dnml.mixture.model.gaussian.triangular import factorise, invert, square
from dnml.numerics.kernel import kernel

# Rows that are all alike count one by one only when there are this many, beyond the usual repeats.
LEAST_TIE = 8.0


@kernel
def maximise(
    state: Floats, structure: int, sharing: int, rows: float, typical_rows: float, floors: Floats,
    whiteners: Floats, offsets: Floats, log_scales: Floats, pooled: Floats, factors: Floats, precision: Floats,
) -> None:  # fmt: skip
    """Write each cluster's inverse Cholesky factor, and ln(share / sqrt(det covariance)).

    `rows` counts the distinct rows, and `typical_rows` the weight in units of a typical row's.
    """
    clusters, m, width = whiteners.shape
    spreads = MEANS + m
    total = 0.0
    for k in range(clusters):
        total += state[k, SHARE]
        log_scales[k] = state[k, LOG_SCALE] if sharing == SCALED else 0.0
    for i in range(m):
        for j in range(width):
            pooled[i, j] = 0.0
    for k in range(clusters):
        weight = state[k, SHARE] / total * math.exp(-log_scales[k])
        for i in range(m):
            for j in range(width):
                pooled[i, j] += weight * state[k, spreads + i * width + j]
    if sharing == SCALED:
        factorise(pooled, floors, m, factors)
        invert(factors, m, whiteners[0])
        square(whiteners[0], m, precision)

    needed = m + 2.0 if structure == CORRELATED and sharing == OWN else 3.0
    mean_log_scale = 0.0
    for k in range(clusters):
        # Too few rows would give a singular covariance, so the pooled one makes up the number.
        support = state[k, SUPPORT] * rows
        if state[k, SHARE] * typical_rows > LEAST_TIE:
            support = max(support, state[k, SHARE] * typical_rows)
        trust = min(1.0, support / needed)
        own, shared = (trust, 1 - trust) if sharing == OWN else (0.0, 1.0)
        if sharing == SCALED:
            # One step of the fixed-point iteration for the scales; EM itself repeats it.
            trace = 0.0
            for i in range(m):
                for j in range(width):
                    trace += precision[i, j] * state[k, spreads + i * width + j]
            shared = max(trust * trace / m + 1 - trust, 1e-12)
            log_scales[k] = math.log(shared)
            mean_log_scale += state[k, SHARE] / total * log_scales[k]
        whitener = whiteners[k]
        for i in range(m):
            for j in range(width):
                whitener[i, j] = own * state[k, spreads + i * width + j] + shared * pooled[i, j]
        if structure == SPHERICAL:
            variance = 0.0
            for i in range(m):
                variance += whitener[i, 0] / m
            for i in range(m):
                whitener[i, 0] = variance
        offsets[k] = math.log(max(state[k, SHARE] / total, 1e-300)) - factorise(whitener, floors, m, factors) / 2
        invert(factors, m, whitener)
    for k in range(clusters):
        log_scales[k] -= mean_log_scale
