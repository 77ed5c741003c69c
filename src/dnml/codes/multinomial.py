"""The multinomial NML code and its normaliser C(n, k), computed exactly."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.codes.checks import whole_number, whole_numbers
from dnml.errors import InputError
from dnml.numerics.kernel import kernel


def log_multinomial_complexity(n: int, k: int) -> float:
    """ln C(n, k) of the multinomial, in O(sqrt(n)) time for any `k`.

    Sums the series of Mononen and Myllymäki (2008) outward from its largest term.

    Parameters
    ----------
    n : int
        The number of draws, at least 0.
    k : int
        The number of categories, at least 1.

    Returns
    -------
    float
        The exact ln C(n, k), in nats.

    Examples
    --------
    >>> from dnml.codes import log_multinomial_complexity
    >>> round(log_multinomial_complexity(100, 4), 3)
    6.651
    """
    return log_complexity(float(whole_number("n", n, 0)), float(whole_number("k", k, 1)))


def log_multinomial_complexity_by_recurrence(n: int, k: int) -> Floats:
    """ln C(n, 1), ..., ln C(n, k) in one pass, by the recurrence of Kontkanen and Myllymäki (2007).

    Parameters
    ----------
    n : int
        The number of draws, at least 0.
    k : int
        The largest number of categories, at least 1.

    Returns
    -------
    ndarray of shape (k,)
        Entry j is ln C(n, j + 1), in nats.

    Examples
    --------
    >>> from dnml.codes import log_multinomial_complexity_by_recurrence
    >>> log_multinomial_complexity_by_recurrence(100, 4).round(3).tolist()
    [0.0, 2.581, 4.729, 6.651]
    """
    values = np.zeros(whole_number("k", k, 1))
    _fill_by_recurrence(float(whole_number("n", n, 0)), values)
    return values


def multinomial_code_length(counts: ArrayLike) -> float:
    """NML length of a sequence with these category counts.

    Parameters
    ----------
    counts : array_like of shape (k,)
        One whole number per category. Unused categories count too.

    Returns
    -------
    float
        The code length, in nats.

    Examples
    --------
    >>> from dnml.codes import multinomial_code_length
    >>> round(multinomial_code_length([7, 3]), 3), round(multinomial_code_length([7, 3, 0]), 3)
    (7.648, 8.794)
    """
    tally = whole_numbers("counts", counts)
    if tally.ndim != 1 or tally.size == 0:
        raise InputError("counts must be a flat sequence with one entry per category.")
    return code_length(tally.astype(float))


@kernel
def code_length(counts: Floats) -> float:
    """`multinomial_code_length` for kernels. Counts may be fractional."""
    total = 0.0
    for count in counts:
        total += count
    length = log_complexity_between(total, float(len(counts)))
    for count in counts:
        if count > 0:
            length += count * (math.log(total) - math.log(count))
    return length


@kernel
def log_complexity_between(n: float, k: float) -> float:
    """ln C(n, k), interpolated linearly where `n` is an expected count."""
    below = float(math.floor(n))
    value = log_complexity(below, k)
    if n > below:
        value += (n - below) * (log_complexity(below + 1, k) - value)
    return value


@kernel
def log_complexity(n: float, k: float) -> float:
    """`log_multinomial_complexity` for kernels, without the checks."""
    if n == 0 or k == 1:
        return 0.0
    a = k - 2
    peak = min(n, float(math.ceil(2 * n * a / (k - 1 + math.sqrt((k - 1) ** 2 + 4 * n * a)))))
    total = 1.0
    term, j = 1.0, peak
    while j < n:
        ratio = (n - j) * (k - 1 + j) / (n * (j + 1))
        term *= ratio
        total += term
        j += 1
        # The ratios only fall, so a geometric series bounds the tail.
        if term * ratio < 1e-17 * total * (1 - ratio):
            break
    term, j = 1.0, peak
    while j > 0:
        j -= 1
        ratio = n * (j + 1) / ((n - j) * (k - 1 + j))
        term *= ratio
        total += term
        if term * ratio < 1e-17 * total * (1 - ratio):
            break
    return _log_term(n, a, peak) + math.log(total)


@kernel
def _log_term(n: float, a: float, j: float) -> float:
    """ln of term j of the series. Plain lgamma differences would lose 4e-6 nats at n = 1e9."""
    if j == 0:
        return 0.0
    if j == n:
        falling = 0.5 * math.log(2 * math.pi * n) - n + _stirling_error(n)
    else:
        falling = -(n - j + 0.5) * math.log1p(-j / n) - j + (_stirling_error(n) - _stirling_error(n - j))
    rising = j * math.log1p(a / j) + a * math.log1p(j / a) + 0.5 * math.log((a + j) / (2 * math.pi * a * j))
    return falling + rising + (_stirling_error(a + j) - _stirling_error(a) - _stirling_error(j))


@kernel
def _stirling_error(x: float) -> float:
    if x < 16:
        return math.lgamma(x + 1) - (x + 0.5) * math.log(x) + x - 0.5 * math.log(2 * math.pi)
    s = 1 / (x * x)
    return (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / x


@kernel
def _fill_by_recurrence(n: float, values: Floats) -> None:
    if len(values) < 2:
        return
    values[1] = log_complexity(n, 2.0)
    # C itself overflows, so carry C(n, k) / C(n, k - 1). Two levels of sums keep rounding small.
    ratio = math.exp(values[1])
    settled, recent = values[1], 0.0
    for k in range(3, len(values) + 1):
        step = n / ((k - 2) * ratio)
        ratio = 1 + step
        recent += math.log1p(step)
        values[k - 1] = settled + recent
        if k % 1024 == 0:
            settled, recent = values[k - 1], 0.0


@kernel
def fill_product_complexities(items_by_levels: Floats, values: Floats) -> None:
    """values[r] = the sum over k of items_by_levels[k] * ln C(r, k), in time linear in both lengths."""
    for r in range(1, len(values)):
        if r < 2000:
            ratio = math.exp(log_complexity(float(r), 2.0))
        else:
            # C(r, 2) is 1 + Ramanujan's Q(r), whose expansion is good to 1e-13 from here on.
            s = 1 / r
            ratio = math.sqrt(math.pi * r / 2) * (1 + s / 12 + s * s / 288 - 139 * s * s * s / 51840)
            ratio += 2 / 3 - 4 * s / 135 + 8 * s * s / 2835
        log_c = math.log(ratio)
        total = 0.0
        for k in range(2, len(items_by_levels)):
            if k > 2:
                ratio = 1 + r / ((k - 2) * ratio)
                log_c += math.log(ratio)
            total += items_by_levels[k] * log_c
        values[r] = total
