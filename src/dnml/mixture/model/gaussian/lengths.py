"""The luckiness code of the rows given their clusters, for every covariance form.

It is `dnml.codes.gaussian_luckiness_code_length` on standardised columns, centred on their mean. Three
settings come from a lattice and are paid for: the typical variance of a cluster, how strongly clusters are
held to it (nu), and how close their means are expected to lie (kappa). docs/method.md gives the formulas.
"""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.mixture.model.gaussian.forms import CORRELATED, FORMS, OWN, SCALED, SPHERICAL, Form
from dnml.mixture.model.gaussian.layout import LOG_SCALE, MEANS, SHARE
from dnml.mixture.model.gaussian.triangular import factorise, room_for
from dnml.numerics.kernel import kernel, subroutine

# Each setting is a power of two; the variance's exponent is in quarters.
VARIANCE, NU, KAPPA = 0, 1, 2
_LOWEST = (-200, 0, -50)
_HIGHEST = (4, 10, 10)
_CHOICES = math.log(len(FORMS) * math.prod(b - a + 1 for a, b in zip(_LOWEST, _HIGHEST, strict=True)))
# The prior of a cluster's multiple of a shared precision is Gamma(shape, shape).
_SCALE_SHAPE = 2.0


class Luckiness(NamedTuple):
    length: float
    nu: float
    kappa: float


def shortest_length(statistics: Floats, sizes: Floats, form: Form, n: float, floors: Floats) -> Luckiness:
    """The length at the best settings near a moment estimate. Any settings would give a valid length.

    `sizes` count each cluster's rows. They differ from its share of `n` where rows carry a precision.
    """
    m = len(floors)
    exponents = np.empty(3, np.int64)
    work = np.empty((m, (statistics.shape[1] - MEANS - m) // m))
    length = _descend(statistics, sizes, form.structure, form.sharing, n, floors, exponents, work, np.empty(m))
    _, nu, kappa = exponents.tolist()
    return Luckiness(length + _CHOICES, 2.0**nu + work.shape[1] - 1, 2.0**kappa)


def log_cluster_complexities(n: int, m: int, form: Form, luckiness: Luckiness) -> Floats:
    """ln C of one cluster on 0..n rows under this luckiness, less any part that the labels cannot change."""
    sizes = np.arange(n + 1.0)
    values = m / 2 * np.log1p(sizes / luckiness.kappa)
    if form.sharing == OWN:
        _add_spread_complexities(values, m, form.structure, luckiness.nu)
    return values


@kernel
def _add_spread_complexities(values: Floats, m: int, structure: int, nu: float) -> None:
    pooled = m if structure == SPHERICAL else 1
    width = m if structure == CORRELATED else 1
    at_zero = 0.0
    for r in range(len(values)):
        half = (nu + r) * pooled / 2
        value = m / pooled * (half * (math.log(half) - 1) - _log_gammas(2 * half, width) / width)
        if r == 0:
            at_zero = value
        values[r] += value - at_zero


@kernel
def _log_gammas(degrees: float, count: int) -> float:
    """The sum of ln Gamma((degrees - j) / 2) over j below `count`. Each pair is one term, by Legendre's duplication."""
    total = math.lgamma(degrees / 2) if count % 2 else 0.0
    lowest, pairs = degrees - count + 1, count // 2
    term = math.lgamma(lowest) if pairs else 0.0
    for pair in range(pairs):
        doubled = lowest + 2 * pair
        total += term + (1 - doubled) * math.log(2) + math.log(math.pi) / 2
        term += math.log(doubled * (doubled + 1))
    return total


@kernel
def _descend(
    statistics: Floats, sizes: Floats, structure: int, sharing: int, n: float, floors: Floats,
    exponents: Ints, work: Floats, least_pivots: Floats,
) -> float:  # fmt: skip
    m, width = work.shape
    factors, log_variance, between = room_for(m, width), 0.0, 0.0
    for k in range(len(statistics)):
        for j in range(m):
            variance = statistics[k, MEANS + m + j * width + (j if width > 1 else 0)]
            between += statistics[k, MEANS + j] ** 2 / (m * len(statistics))
            log_variance += statistics[k, SHARE] * math.log2(max(variance, 0.0) + floors[j]) / m
    exponents[VARIANCE] = int(4 * log_variance)
    exponents[NU] = 2
    exponents[KAPPA] = int(log_variance - math.log2(between + 1e-3))
    for setting in range(3):
        exponents[setting] = min(max(exponents[setting], _LOWEST[setting]), _HIGHEST[setting])
    least = _length(statistics, sizes, structure, sharing, n, floors, exponents, work, least_pivots, factors)
    # Coordinate descent, with steps that double while they help.
    setting = settled = 0
    while settled < 3:
        step, settled, failures = 1, settled + 1, 0
        while failures < 2:
            old = exponents[setting]
            exponents[setting] = min(max(old + step, _LOWEST[setting]), _HIGHEST[setting])
            length = least
            if exponents[setting] != old:
                length = _length(
                    statistics, sizes, structure, sharing, n, floors, exponents, work, least_pivots, factors
                )
            if length < least - 1e-7:
                least, step, settled, failures = length, 2 * step, 1, 0
            else:
                exponents[setting] = old
                failures += abs(step) == 1
                step = -step if abs(step) == 1 else step // abs(step)
        setting = (setting + 1) % 3
    return least


@subroutine
def _length(
    statistics: Floats, sizes: Floats, structure: int, sharing: int, n: float, floors: Floats,
    exponents: Ints, work: Floats, least_pivots: Floats, factors: Floats,
) -> float:  # fmt: skip
    m, width = work.shape
    clusters = len(statistics)
    nu, kappa = 2.0 ** exponents[NU] + width - 1, 2.0 ** exponents[KAPPA]
    prior = nu * 2.0 ** (exponents[VARIANCE] / 4)
    length = n * m / 2 * math.log(math.pi)
    rows, centre_weight, of_prior = 0.0, 0.0, _log_gammas(nu, width)
    for k in range(clusters):
        if sharing == OWN or k == 0:
            rows = 0.0
            for i in range(m):
                least_pivots[i] = prior
                for j in range(width):
                    work[i, j] = prior if width == 1 or i == j else 0.0
        size, mass = sizes[k], statistics[k, SHARE] * n
        rows += size
        pull = mass * kappa / (mass + kappa)
        centre_weight += pull
        length += m / 2 * math.log1p(mass / kappa)
        multiple = 1.0
        if sharing == SCALED:
            # The multiple is stated by bits back, from a gamma distribution as sharp as the rows make it.
            shape = _SCALE_SHAPE + size * m / 2
            multiple = shape / (_SCALE_SHAPE + size * m / 2 * math.exp(statistics[k, LOG_SCALE]))
            length += math.lgamma(_SCALE_SHAPE) - math.lgamma(shape) - _SCALE_SHAPE * math.log(_SCALE_SHAPE)
            length += shape * math.log(shape / multiple) - shape + _SCALE_SHAPE * multiple
        for i in range(m):
            mean = statistics[k, MEANS + i]
            for j in range(i + 1 if width > 1 else 1):
                other = j if width > 1 else i
                # A recorded value stands for its whole rounding interval, whose variance is the floor.
                spread = statistics[k, MEANS + m + i * width + j] + (floors[i] if other == i else 0.0)
                work[i, j] += multiple * (mass * spread + pull * mean * statistics[k, MEANS + other])
        if sharing != OWN and k < clusters - 1:
            continue
        if structure == SPHERICAL:
            total = 0.0
            for i in range(m):
                total += work[i, 0]
            length += math.lgamma(nu * m / 2) - math.lgamma((nu + rows) * m / 2)
            length += (nu + rows) * m / 2 * math.log(total) - nu * m / 2 * math.log(prior * m)
            continue
        length += (nu + rows) / 2 * factorise(work, least_pivots, m, factors) - nu * m / 2 * math.log(prior)
        length += m / width * (of_prior - _log_gammas(nu + rows, width))
    # The centre is read off the data. Charging for it keeps one cluster from getting its mean for nothing.
    return length + m / 2 * math.log1p(centre_weight)
