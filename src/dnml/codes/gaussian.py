"""NML for the multivariate Gaussian on a bounded domain: the exact normaliser and the published bound."""

import math
from decimal import Decimal, localcontext

import numpy as np
from numpy.typing import ArrayLike

from dnml.arrays import Floats
from dnml.codes.checks import finite_rows, positive_range, whole_number
from dnml.errors import InputError


def log_gaussian_complexity(n: int, m: int, *, max_squared_norm: float, eigenvalue_range: tuple[float, float]) -> float:
    """Exact ln C of the multivariate Gaussian on a bounded domain.

    Our derivation, through de Bruijn's (1955) Pfaffian. The domain holds the data whose mean and covariance keep to the
    limits below.

    Parameters
    ----------
    n : int
        The number of points, more than `m`.
    m : int
        The number of dimensions.
    max_squared_norm : float
        The largest squared norm of the mean.
    eigenvalue_range : (float, float)
        The positive limits of all the covariance's eigenvalues.

    Returns
    -------
    float
        ln C, in nats.

    Examples
    --------
    >>> from dnml.codes import log_gaussian_complexity
    >>> round(log_gaussian_complexity(100, 2, max_squared_norm=1, eigenvalue_range=(0.01, 0.3)), 3)
    13.547
    """
    low, high = positive_range("eigenvalue_range", eigenvalue_range)
    shared = _log_density_factor(n, m, max_squared_norm)
    rotations = m * m / 2 * math.log(math.pi) - log_multivariate_gamma(m / 2, m)
    return shared - math.lgamma(m / 2 + 1) + rotations + _log_eigenvalue_integral(m, low, high)


def log_gaussian_complexity_bound(n: int, m: int, *, max_squared_norm: float, min_eigenvalue: float) -> float:
    """Hirai and Yamanishi's (2013) bound on ln C of the multivariate Gaussian.

    Exact for m = 1. For m >= 2 it is a bound only if the eigenvalues are also small (below 0.318 for m = 2).

    Parameters
    ----------
    n : int
        The number of points, more than `m`.
    m : int
        The number of dimensions.
    max_squared_norm : float
        The largest squared norm of the mean.
    min_eigenvalue : float
        The positive lower limit of the covariance's eigenvalues.

    Returns
    -------
    float
        The bound, in nats.

    Examples
    --------
    >>> from dnml.codes import log_gaussian_complexity_bound
    >>> round(log_gaussian_complexity_bound(100, 2, max_squared_norm=1, min_eigenvalue=0.01), 3)
    16.549
    """
    if not min_eigenvalue > 0:
        raise InputError(f"min_eigenvalue must be positive, not {min_eigenvalue!r}.")
    shared = _log_density_factor(n, m, max_squared_norm)
    return shared + (m + 1) * math.log(2 / m) - m * m / 2 * math.log(min_eigenvalue) - math.lgamma(m / 2)


def gaussian_code_length_published(
    x: ArrayLike, *, squared_norm_range: tuple[float, float], eigenvalue_range: tuple[float, float]
) -> float:
    """One Gaussian cluster's length as in Yamanishi et al. (2019).

    It depends on the units and origin of `x`.

    Parameters
    ----------
    x : array_like of shape (n, m) or (n,)
        Finite points, one a row. A flat sequence is one column.
    squared_norm_range : (float, float)
        The positive limits of the squared norm of a cluster's mean.
    eigenvalue_range : (float, float)
        The positive limits of all the covariance's eigenvalues.

    Returns
    -------
    float
        The code length, in nats. No points cost 0. It is infinite for 1 to m points, or estimates outside the ranges.

    Examples
    --------
    >>> from dnml.codes import gaussian_code_length_published
    >>> x = [1.0, 2.0, 4.0, 5.0]
    >>> round(gaussian_code_length_published(x, squared_norm_range=(1, 100), eigenvalue_range=(0.1, 10)), 3)
    10.138
    """
    rows = finite_rows(x)
    if len(rows) == 0:
        return 0.0
    mean = rows.mean(axis=0)
    covariance = (rows - mean).T @ (rows - mean) / len(rows)
    return published_length(len(rows), mean, covariance, squared_norm_range, eigenvalue_range)


def published_length(
    n: float,
    mean: Floats,
    covariance: Floats,
    squared_norm_range: tuple[float, float],
    eigenvalue_range: tuple[float, float],
) -> float:
    """`gaussian_code_length_published` from a cluster's statistics."""
    near, far = positive_range("squared_norm_range", squared_norm_range)
    low, high = positive_range("eigenvalue_range", eigenvalue_range)
    m = len(mean)
    eigenvalues = np.linalg.eigvalsh(covariance)
    squared_norm = float(mean @ mean)
    if n <= m or eigenvalues[0] < low or eigenvalues[-1] > high or not near <= squared_norm <= far:
        return math.inf
    return (
        m * n / 2 * math.log(math.pi * n)
        + (n - m) / 2 * float(np.log(eigenvalues).sum())
        - log_multivariate_gamma((n - 1) / 2, m)
        + m / 2 * math.log(squared_norm)
        - math.lgamma(m / 2)
        + math.log(math.log(far / near))
        + m * math.log(math.log(high / low))
    )


def log_multivariate_gamma(a: float, m: int) -> float:
    return m * (m - 1) / 4 * math.log(math.pi) + sum(math.lgamma(a - j / 2) for j in range(m))


def _log_density_factor(n: int, m: int, max_squared_norm: float) -> float:
    """The part of ln C that does not depend on the eigenvalues."""
    m = whole_number("m", m, 1)
    n = whole_number("n", n, m + 1)
    if not max_squared_norm > 0:
        raise InputError(f"max_squared_norm must be positive, not {max_squared_norm!r}.")
    return (
        m * n / 2 * math.log(n / (2 * math.e))
        - log_multivariate_gamma((n - 1) / 2, m)
        + m / 2 * math.log(max_squared_norm)
    )


def _log_eigenvalue_integral(m: int, low: float, high: float) -> float:
    """ln of the integral of prod(l_i ^ (-m/2 - 1)) prod(l_i - l_j) over ordered eigenvalues."""
    with localcontext() as context:
        # The matrix is nearly singular, more so on a narrow range: doubles give no correct digit.
        context.prec = 60 + math.ceil(m * (6 + 2 * abs(math.log10(math.log(high / low)))))
        a, b = Decimal(low), Decimal(high)
        root_a, root_b, log_a, log_b = a.sqrt(), b.sqrt(), a.ln(), b.ln()

        def single(p: int) -> Decimal:
            """Integral of x ^ (p/2 - 1)."""
            return (root_b**p - root_a**p) * 2 / p if p else log_b - log_a

        def signed(p: int, q: int) -> Decimal:
            """Integral of sign(y - x) x ^ (p/2 - 1) y ^ (q/2 - 1)."""
            if p == q:
                return Decimal(0)
            if p == 0:
                return -signed(q, p)
            return (single(p + q) - root_a**p * single(q)) * 4 / p - single(p) * single(q)

        powers = [2 * i - m for i in range(m)]
        matrix = [[signed(p, q) for q in powers] for p in powers]
        if m % 2:
            matrix = [[*row, single(p)] for row, p in zip(matrix, powers, strict=True)]
            matrix.append([*(-single(p) for p in powers), Decimal(0)])
        return float(_absolute_determinant(matrix).ln()) / 2


def _absolute_determinant(matrix: list[list[Decimal]]) -> Decimal:
    determinant = Decimal(1)
    while matrix:
        pivot, *rest = sorted(matrix, key=lambda row: -abs(row[0]))
        determinant *= abs(pivot[0])
        matrix = [
            [value - row[0] / pivot[0] * top for value, top in zip(row[1:], pivot[1:], strict=True)] for row in rest
        ]
    return determinant
