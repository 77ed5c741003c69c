"""Penalised estimates of a precision matrix from a correlation matrix, one column at a time.

Each column's update is a small lasso, and keeps the matrix positive definite whatever the number of rows.
"""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.numerics.kernel import kernel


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
    graph, root = SparsePrecision(start.precision.copy(), start.covariance.copy()), math.sqrt(degrees)
    bend = float(penalty.slope) * root if penalty.bends else 0.0
    slopes: Floats = np.atleast_2d(penalty.slope / root)
    terms = bend, penalty.entry / degrees, tolerance / root
    # Short calls let Ctrl-C through.
    stride = max(1, 100_000_000 // len(correlations) ** 2)
    # Very strong correlations creep on for hundreds of sweeps. Stopping early only lengthens the code.
    for _ in range(int(np.clip(1e9 / len(correlations) ** 3, 20, 200))):
        firsts = range(0, len(correlations), stride)
        if not sum(
            _renew_columns(correlations, *graph, first, first + stride, slopes, *terms, penalty.grows)
            for first in firsts
        ):
            break
    return graph


@kernel
def _renew_columns(
    correlations: Floats, precision: Floats, covariance: Floats, first: int, last: int,
    slopes: Floats, bend: float, entry: float, tolerance: float, grows: bool,
) -> int:  # fmt: skip
    """Counts the columns that changed. Without column j, the inverse is covariance - old old'; with it, + new new'."""
    m, changed = len(correlations), 0
    old, new = np.empty(m), np.empty(m)
    for j in range(first, min(last, m)):
        own, variance, over_all = precision[j], covariance[j, j], True
        moved, root = abs(variance - 1) > tolerance, math.sqrt(variance)
        for i in range(m):
            old[i], new[i] = covariance[j, i] / root, covariance[j, i] / variance
        for _ in range(40):
            steps = 0
            for i in range(m):
                if i == j or not ((over_all and grows) or own[i]):
                    continue
                slope = slopes[j, i] if len(slopes) > 1 else slopes[0, 0]
                curvature = max(covariance[i, i] - old[i] * old[i], 1e-12)
                pull = curvature * own[i] + new[i] - correlations[j, i]
                a = bend * abs(own[i] if own[i] or not entry else pull / curvature)
                excess = max(abs(pull) - 2 * slope / (a + math.sqrt(a * a + 4)), 0.0)
                value = math.copysign(excess, pull) / curvature
                if entry and value:
                    a = bend * abs(value)
                    cost = (a / (a + math.sqrt(a * a + 4)) + math.asinh(a / 2)) * slope / bend
                    value = value if pull * value - curvature * value * value / 2 > cost + entry else 0.0
                step = value - own[i]
                if abs(step) * math.sqrt(curvature) > tolerance or (step and not value):
                    own[i], steps, row, shared = value, steps + 1, covariance[i], step * old[i]
                    for k in range(m):
                        new[k] += shared * old[k] - step * row[k]
            moved |= steps > 0
            if over_all and not steps:
                break
            over_all = not steps
        if not moved:
            continue
        changed, own[j], total = changed + 1, 0.0, 1.0
        for i in range(m):
            total -= own[i] * new[i]
            precision[i, j], row, now, before = own[i], covariance[i], new[i], old[i]
            for k in range(m):
                row[k] += now * new[k] - before * old[k]
        own[j] = total
    return changed
