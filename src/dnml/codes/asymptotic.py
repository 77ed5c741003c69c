"""Rissanen's (1996) formula for ln C, and his code for one-dimensional Gaussian data."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dnml.codes.checks import finite_rows, whole_number
from dnml.codes.gaussian import log_gaussian_complexity_bound
from dnml.codes.integers import log_star
from dnml.codes.quadrature import Bounds, Weight, box_of, log_integral
from dnml.errors import InputError


def log_complexity_rissanen(
    n: int, fisher_information: Callable[..., ArrayLike], bounds: Bounds, *, luckiness: Weight | None = None
) -> float:
    """Rissanen's (1996) asymptotic formula for ln C.

    (p/2) ln(n / 2 pi) + ln of the integral of sqrt(det I) over `bounds`. The error vanishes as n grows.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    fisher_information : callable
        Takes the p parameters and returns a number or a p x p matrix, for one observation.
    bounds : (float, float) or sequence of them
        (low, high), or one such pair per parameter.
    luckiness : callable, optional
        A weight of 0 or more, which takes one argument per parameter. The default is 1 everywhere.

    Returns
    -------
    float
        The approximation, in nats.

    Raises
    ------
    NotConvergedError
        If the integral does not settle.

    Examples
    --------
    >>> from dnml.codes import log_complexity_rissanen
    >>> round(log_complexity_rissanen(100, lambda p: 1 / (p * (1 - p)), (0, 1)), 3)
    2.528
    """
    n, p = whole_number("n", n, 1), len(box_of(bounds))

    def volume(*point: float) -> float:
        information = np.atleast_2d(np.asarray(fisher_information(*point), dtype=float))
        if information.shape != (p, p) or not (determinant := np.linalg.det(information)) >= 0:
            raise InputError(f"fisher_information must give a positive semidefinite {p} x {p} matrix at {point}.")
        return math.sqrt(determinant)

    return p / 2 * math.log(n / (2 * math.pi)) + log_integral(volume, bounds, luckiness)


def log_gaussian_1d_complexity(n: int, s: int, r: int, *, exact: bool = True) -> float:
    """ln C of the one-dimensional Gaussian where |mean| <= 2^s and variance >= 4^-r.

    Parameters
    ----------
    n : int
        The number of observations, at least 2.
    s : int
        The exponent that limits the mean, at least 0.
    r : int
        The exponent that limits the variance, at least 0.
    exact : bool, default True
        Whether ln C is exact, or else by Rissanen's formula.

    Returns
    -------
    float
        ln C, in nats.

    Examples
    --------
    >>> from dnml.codes import log_gaussian_1d_complexity
    >>> round(log_gaussian_1d_complexity(100, 2, 1), 3)
    5.877
    """
    n, octaves = whole_number("n", n, 2), whole_number("s", s, 0) + whole_number("r", r, 0)
    if exact:
        return log_gaussian_complexity_bound(n, 1, max_squared_norm=1, min_eigenvalue=1) + octaves * math.log(2)
    return math.log(n / (2 * math.pi)) + (octaves + 1.5) * math.log(2)


def gaussian_1d_code_length(x: ArrayLike, *, exact: bool = True) -> float:
    """Stochastic complexity of one-dimensional Gaussian data.

    The smallest s and r of `log_gaussian_1d_complexity` that admit `x` are paid for by log*. It depends on units.

    Parameters
    ----------
    x : array_like of shape (n,) or (n, 1)
        Finite values, of which at least two differ.
    exact : bool, default True
        Whether ln C is exact, or else by Rissanen's formula.

    Returns
    -------
    float
        The code length, in nats.

    Examples
    --------
    >>> from dnml.codes import gaussian_1d_code_length
    >>> round(gaussian_1d_code_length([1.0, 2.0, 4.0, 5.0]), 3)
    12.88
    """
    values = finite_rows(x)
    if values.shape[1] != 1 or len(values) < 2 or values.min() == values.max():
        raise InputError("x must be one column with at least two different values.")
    n, mean, variance = len(values), abs(float(values.mean())), float(values.var())
    s, r = math.ceil(math.log2(max(mean, 1))), max(0, math.ceil(-math.log2(variance) / 2))
    fit = n / 2 * math.log(2 * math.pi * math.e * variance)
    return fit + log_gaussian_1d_complexity(n, s, r, exact=exact) + log_star(s + 1) + log_star(r + 1)
