"""Penalised estimates of a precision matrix from a correlation matrix, one column at a time.

Each column's update is a small lasso, and keeps the matrix positive definite whatever the number of rows.
"""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.numerics.kernel import kernel

_BATCH = 32
"""The columns that change before the whole inverse follows them. Between batches, Ctrl-C gets through."""
_CACHED_CELLS = 50_000


class Penalty(NamedTuple):
    slope: float | Floats
    """At 0, in standard errors of a correlation. The lasso may have a matrix of them."""
    bends: bool = True
    """The penalty of uLNML, which grows as a logarithm far from 0. Otherwise the lasso's."""
    entry: float = 0.0
    """Nats for each edge."""
    grows: bool = True
    """Whether new edges may enter."""


class SparsePrecision(NamedTuple):
    precision: Floats
    covariance: Floats

    @classmethod
    def empty(cls, size: int) -> "SparsePrecision":
        return cls(np.eye(size), np.eye(size))

    def edges(self) -> Floats:
        """The entries above the diagonal that are not 0."""
        return self.precision[np.triu(self.precision != 0, 1)]

    def loss(self, correlations: Floats, degrees: float) -> float:
        """Minus the log-likelihood, without its constant."""
        return degrees / 2 * float(np.vdot(correlations, self.precision) - np.linalg.slogdet(self.precision)[1])


def bent_costs(values: Floats, curvature: float) -> Floats:
    """What uLNML charges for an entry, once its ridge penalty is minimised out."""
    a = math.sqrt(curvature) * np.abs(values)
    return a / (a + np.sqrt(a * a + 4)) + np.arcsinh(a / 2)


def solve(
    correlations: Floats, degrees: float, penalty: Penalty, start: SparsePrecision, tolerance: float = 0.02
) -> SparsePrecision:
    """`tolerance` is in standard errors. `start` may come from other correlations."""
    precision, covariance, root = start.precision.copy(), start.covariance.copy(), math.sqrt(degrees)
    bend = float(penalty.slope) * root if penalty.bends else 0.0
    slopes: Floats = np.atleast_2d(penalty.slope / root)
    terms = slopes, bend, penalty.entry / degrees, tolerance / root, penalty.grows
    m, variances = len(correlations), covariance.diagonal().copy()
    weights, vectors = np.empty((2, 2 * _BATCH, m))
    band = max(_BATCH, _CACHED_CELLS // m)
    # Very strong correlations creep on for hundreds of sweeps. Stopping early only lengthens the code.
    for _ in range(min(max(10**9 // m**3, 20), 200)):
        j, has_moved = 0, False
        while j < m:
            j, owed = _renew_columns(correlations, precision, covariance, variances, weights, vectors, j, *terms)
            has_moved |= owed > 0
            for first in range(0, m if owed else 0, band):
                covariance[first : first + band] += weights[:owed, first : first + band].T @ vectors[:owed]
        if not has_moved:
            break
    return SparsePrecision(precision, covariance)


@kernel
def _renew_columns(
    correlations: Floats, precision: Floats, covariance: Floats, variances: Floats, weights: Floats, vectors: Floats,
    first: int, slopes: Floats, bend: float, entry: float, tolerance: float, grows: bool,
) -> tuple[int, int]:  # fmt: skip
    """Until `vectors` is full. Returns the next column, and how many vectors were filled.

    Without column j, the inverse is covariance - old old'; with it, + new new'. Those terms are left to the caller, as
    weights' vectors: one product of matrices is much faster than a pass for each. `variances` is never behind.
    """
    m, owed = len(correlations), int(np.int64(0))  # A literal 0 would compile `_catch_up` twice.
    for j in range(first, m):
        if owed == len(vectors):
            return j, owed
        _catch_up(covariance, weights, vectors, owed, j)
        own, old, new, variance, over_all = precision[j], vectors[owed], vectors[owed + 1], variances[j], True
        moved, root = abs(variance - 1) > tolerance, math.sqrt(variance)
        for i in range(m):
            old[i], new[i] = covariance[j, i] / root, covariance[j, i] / variance
        for _ in range(40):
            steps = 0
            for i in range(m):
                if i == j or not ((over_all and grows) or own[i]):
                    continue
                slope = slopes[j, i] if len(slopes) > 1 else slopes[0, 0]
                curvature = max(variances[i] - old[i] * old[i], 1e-12)
                pull = curvature * own[i] + new[i] - correlations[j, i]
                # Most pairs have no edge and are far from one, which shows without a root or a logarithm.
                if not own[i] and (pull * pull <= 2 * curvature * entry if entry else abs(pull) <= slope):
                    continue
                a = bend * abs(own[i] if own[i] or not entry else pull / curvature)
                excess = max(abs(pull) - 2 * slope / (a + math.sqrt(a * a + 4)), 0.0)
                value = math.copysign(excess, pull) / curvature
                if entry and value:
                    a = bend * abs(value)
                    cost = (a / (a + math.sqrt(a * a + 4)) + math.asinh(a / 2)) * slope / bend
                    value = value if pull * value - curvature * value * value / 2 > cost + entry else 0.0
                step = value - own[i]
                if abs(step) * math.sqrt(curvature) > tolerance or (step and not value):
                    _catch_up(covariance, weights, vectors, owed, i)
                    own[i], steps, row, shared = value, steps + 1, covariance[i], step * old[i]
                    for k in range(m):
                        new[k] += shared * old[k] - step * row[k]
            moved |= steps > 0
            if over_all and not steps:
                break
            over_all = not steps
        if not moved:
            continue
        own[j], total = 0.0, 1.0
        for i in range(m):
            total -= own[i] * new[i]
            precision[i, j], weights[owed, i], weights[owed + 1, i] = own[i], -old[i], new[i]
            variances[i] += new[i] * new[i] - old[i] * old[i]
        own[j], owed = total, owed + 2
    return m, owed


@kernel
def _catch_up(covariance: Floats, weights: Floats, vectors: Floats, owed: int, i: int) -> None:
    """Add to row i now what it is owed."""
    for q in range(0, owed, 2):
        before, now = weights[q, i], weights[q + 1, i]
        if before or now:
            weights[q, i] = weights[q + 1, i] = 0.0
            for k in range(len(covariance)):
                covariance[i, k] += before * vectors[q, k] + now * vectors[q + 1, k]
