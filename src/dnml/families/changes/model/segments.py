"""The code length of any segment in constant time, from running sums. docs/changes.md gives the formulas."""

import math
from typing import NamedTuple, cast

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.numerics.kernel import kernel

GAUSSIAN, POISSON, OVERDISPERSED, CATEGORICAL = range(4)
# A column's row of `laws`. Its sums begin at PLACE, with the count of its values.
KIND, PLACE, RHO, NU, PRIOR, FLOOR, LEVEL, SLOPE, HAS_BLANKS, LEVELS, CONTEXTS, NORMALISER, FIELDS = range(13)
# The sums of a Gaussian column, whitened: y is the value and v the time. A row also holds the next value and its time.
Y, YY, VY, V, VV, NEXT, NEXT_TIME, GAUSSIAN_WIDTH = range(1, 9)
OWN, SHARED = 2, 256
"""As many imagined values hold a segment's variance to the typical one."""
_NO_CHANGE = 0.9
"""The share of the code that goes to a series without any change."""
# A literal True or False would have its callee compiled once for each.
_FRESH = _LIKELIEST = cast(bool, np.True_)
_CONTINUED = _MIXTURE = cast(bool, np.False_)
_LOG_TWO_PI = math.log(2 * math.pi)


class Sums(NamedTuple):
    running: Floats
    """(rows + 1, width). Row t sums the rows before t."""
    laws: Floats
    log_gammas: Floats
    """ln Gamma(i / 2)."""


@kernel
def fill_gaussian(values: Floats, rho: float, running: Floats, place: int) -> None:
    n = len(values)
    count = sy = syy = svy = sv = svv = last = last_time = 0.0
    for t in range(n):
        if not math.isnan(values[t]):
            time = t - n / 2
            if count == 0:
                last_time = time - 1
            y, v = values[t] - rho * last, time - rho * last_time
            count, sy, syy, svy, sv, svv = count + 1, sy + y, syy + y * y, svy + v * y, sv + v, svv + v * v
            last, last_time = values[t], time
        running[t + 1, place], running[t + 1, place + Y], running[t + 1, place + YY] = count, sy, syy
        running[t + 1, place + VY], running[t + 1, place + V], running[t + 1, place + VV] = svy, sv, svv
    for t in range(n - 1, -1, -1):
        if not math.isnan(values[t]):
            last, last_time = values[t], t - n / 2
        running[t, place + NEXT], running[t, place + NEXT_TIME] = last, last_time


@kernel
def whiten(values: Floats, rho: float, theta: float, errors: Floats) -> float:
    """The errors of an ARMA(1, 1) about 0, and the sum of their squares."""
    expected = squares = 0.0
    for t in range(len(values)):
        errors[t] = error = values[t] - expected
        if not math.isnan(error):
            expected, squares = rho * values[t] - theta * error, squares + error * error
    return squares


@kernel
def least_squares(
    running: Floats, laws: Floats, j: int, s: int, t: int, is_fresh: bool
) -> tuple[float, float, float, float, float]:
    """What a level and a line leave, the weight of the level, its height at mid-segment, and the slope.

    A fresh segment draws its first value from the stationary law. Otherwise it goes on from the value before it.
    """
    p, rho, middle = int(laws[j, PLACE]), laws[j, RHO], (len(running) - 1) / 2
    first_time, u = running[s, p + NEXT_TIME], 1 - rho
    a = int(first_time + middle + 1.5) if is_fresh else s
    m, sy = running[t, p] - running[a, p], running[t, p + Y] - running[a, p + Y]
    syy, sv = running[t, p + YY] - running[a, p + YY], running[t, p + V] - running[a, p + V]
    origin = (s + t - 1) / 2 - middle
    svy = running[t, p + VY] - running[a, p + VY] - u * origin * sy
    if laws[j, HAS_BLANKS]:
        svv = running[t, p + VV] - running[a, p + VV] - u * origin * (2 * sv - m * u * origin)
        sv -= m * u * origin
    else:
        # The running sum of squared times would lose its digits in a long series.
        mean = u * (a - s) / 2 + rho
        sv, svv = m * mean, m * (mean * mean + u * u * (m * m - 1) / 12)
    w, x, v = (1 - rho * rho) * is_fresh, running[s, p + NEXT], first_time - origin
    suu, suy, suv = m * u * u + w, u * sy + w * x, u * sv + w * v
    level, drift = suy / suu, suv / suu
    flat = max(syy + w * x * x - level * suy, 0.0)
    svv, svy = svv + w * v * v - drift * suv, svy + w * v * x - drift * suy
    slope = svy / svv if m + is_fresh > 1 and svv > 0 else 0.0
    return flat, max(flat - slope * svy, 0.0), suu, level, slope


@kernel
def gaussian_lengths(
    running: Floats, laws: Floats, log_gammas: Floats, j: int, s: int, t: int, m: float
) -> tuple[float, float]:
    """As a level, and as a line."""
    flat, sloped, weight, _, _ = least_squares(running, laws, j, s, t, _FRESH)
    degrees, added = m - 1 + laws[j, NU], laws[j, PRIOR] + m * laws[j, FLOOR]
    shared = laws[j, LEVEL] + laws[j, NORMALISER] + math.log(weight) / 2
    level = degrees / 2 * math.log(math.pi * (flat + added)) - log_gammas[int(degrees)]
    line = (degrees - 1) / 2 * math.log(math.pi * (sloped + added)) - log_gammas[int(degrees) - 1]
    # A difference of log gammas stands for (ln m) / 2, and saves a logarithm.
    return shared + level, shared + line + laws[j, SLOPE] + log_gammas[int(m) + 2] - log_gammas[int(m) + 1]


@kernel
def _discrete(running: Floats, laws: Floats, log_gammas: Floats, j: int, s: int, t: int, is_best: bool) -> float:
    """Under the mixture over the parameters or, if `is_best`, at the likeliest ones."""
    p, total = int(laws[j, PLACE]), 0.0
    if laws[j, KIND] == POISSON:
        m, events, prior = running[t, p] - running[s, p], running[t, p + 1] - running[s, p + 1], laws[j, PRIOR]
        total = running[t, p + 2] - running[s, p + 2]
        if is_best:
            return total + events * (1 - math.log(max(events, 1.0) / m))
        return total + (events + 1) * math.log(m + prior) - math.lgamma(events + 1) - math.log(prior)
    if laws[j, KIND] == OVERDISPERSED:
        # Negative binomial with NU as its shape, and a beta prior that centres on the column's mean.
        waits, events = laws[j, NU] * (running[t, p] - running[s, p]), running[t, p + 1] - running[s, p + 1]
        total, odds = running[t, p + 2] - running[s, p + 2], laws[j, NU] * laws[j, PRIOR]
        if is_best:
            return total + waits * math.log1p(events / waits) + events * math.log1p(waits / max(events, 1.0))
        a, b = max(odds, 1.0), max(1 / odds, 1.0)
        total += math.lgamma(a + b + waits + events) - math.lgamma(a + waits) - math.lgamma(b + events)
        return total - math.log(a * b)
    levels = int(laws[j, LEVELS])
    for context in range(int(laws[j, CONTEXTS])):
        m = 0.0
        for place in range(p + 1 + context * levels, p + 1 + (context + 1) * levels):
            count = running[t, place] - running[s, place]
            if count:
                m += count
                total -= count * math.log(count) if is_best else log_gammas[2 * int(count) + 1] - log_gammas[1]
        if m:
            total += m * math.log(m) if is_best else log_gammas[2 * int(m) + levels] - log_gammas[levels]
    return total


@kernel
def segment_length(running: Floats, laws: Floats, log_gammas: Floats, s: int, t: int) -> float:
    """Of rows s to t - 1, in standardised units."""
    total = 0.0
    for j in range(len(laws)):
        m = running[t, int(laws[j, PLACE])] - running[s, int(laws[j, PLACE])]
        if m and laws[j, KIND] == GAUSSIAN:
            level, line = gaussian_lengths(running, laws, log_gammas, j, s, t, m)
            total += min(level, line)
        elif m:
            total += _discrete(running, laws, log_gammas, j, s, t, _MIXTURE)
    return total


@kernel
def least_extension(running: Floats, laws: Floats, log_gammas: Floats, s: int, t: int) -> float:
    """No segment that ends at s grows by less on going on to t: a mixture never beats the likeliest parameters."""
    total = 0.0
    for j in range(len(laws)):
        m = running[t, int(laws[j, PLACE])] - running[s, int(laws[j, PLACE])]
        if m and laws[j, KIND] == GAUSSIAN:
            variance = least_squares(running, laws, j, s, t, _CONTINUED)[1] / m + laws[j, FLOOR]
            least = m / 2 * (math.log(variance) + _LOG_TWO_PI + 1)
            if laws[j, HAS_BLANKS]:
                # The segment may hold no value of this column yet.
                level, line = gaussian_lengths(running, laws, log_gammas, j, s, t, m)
                least = min(least, level, line)
            total += least
        elif m:
            total += _discrete(running, laws, log_gammas, j, s, t, _LIKELIEST)
    return total


@kernel
def fill_lengths(running: Floats, laws: Floats, log_gammas: Floats, starts: Ints, ends: Ints, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = segment_length(running, laws, log_gammas, starts[i], ends[i])


@kernel
def set_variance(laws: Floats, j: int, nu: float, variance: float) -> None:
    laws[j, NU], laws[j, PRIOR] = nu, nu * variance
    laws[j, NORMALISER] = math.lgamma(nu / 2) - nu / 2 * math.log(math.pi * nu * variance)


@kernel
def try_variances(
    running: Floats, laws: Floats, log_gammas: Floats, bounds: Ints, j: int
) -> tuple[float, float, float]:
    """The column's typical variance about its segments' lines, and its length with OWN and with SHARED variances."""
    logs = degrees = own = shared = 0.0
    for i in range(len(bounds) - 1):
        m = running[bounds[i + 1], 0] - running[bounds[i], 0] - 2
        if m > 0:
            left = least_squares(running, laws, j, bounds[i], bounds[i + 1], _FRESH)[1]
            logs, degrees = logs + m * math.log(left / m + laws[j, FLOOR]), degrees + m
    # A geometric mean over the rows, rounded so that it can be stated.
    variance = math.exp(math.floor(4 * logs / degrees + 0.5) / 4) if degrees else 1.0
    for nu in (float(OWN), float(SHARED)):
        set_variance(laws, j, nu, variance)
        own, shared = shared, 0.0
        for i in range(len(bounds) - 1):
            shared += segment_length(running, laws, log_gammas, bounds[i], bounds[i + 1])
    return variance, own, shared


def lengths_of(sums: Sums, starts: Ints | int, ends: Ints | int) -> Floats:
    out = np.empty(np.broadcast(starts, ends).size)
    fill_lengths(*sums, np.full(len(out), starts, np.int64), np.full(len(out), ends, np.int64), out)
    return out


def change_cost(rows: int) -> float:
    """Each gap between rows holds a change with odds of 1 to the number of rows."""
    return math.log(rows)


def places_length(rows: int, changes: int) -> float:
    if not changes:
        return -math.log(_NO_CHANGE)
    return changes * change_cost(rows) + math.log(math.expm1((rows - 1) * math.log1p(1 / rows)) / (1 - _NO_CHANGE))


def segments_length(sums: Sums, bounds: Ints) -> float:
    """`bounds` are 0, the changes, and the number of rows."""
    fill_lengths(*sums, bounds[:-1], bounds[1:], lengths := np.empty(len(bounds) - 1))
    return float(lengths.sum())
