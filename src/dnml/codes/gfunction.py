"""ln C from the g-function (Rissanen 2007): the density of the estimator at the true parameter."""

import math
from typing import Literal

import numpy as np

from dnml.codes.checks import positive_range, whole_number
from dnml.codes.fourier import ExponentialFamily, log_complexity_by_fourier
from dnml.codes.quadrature import Bounds, Weight, log_integral
from dnml.errors import InputError, unknown

_SCALE_FAMILIES = ("normal", "laplace", "exponential", "gamma", "weibull")


def log_complexity_by_g_function(g: Weight, bounds: Bounds, *, luckiness: Weight | None = None) -> float:
    """ln C as the logarithm of the integral of the g-function.

    Parameters
    ----------
    g : callable
        `g(theta)` is the density of the estimate at theta, when the whole sample comes from theta. It takes one
        argument per parameter.
    bounds : (float, float) or sequence of them
        (low, high), or one such pair per parameter.
    luckiness : callable, optional
        A weight of 0 or more, which takes one argument per parameter. The default is 1 everywhere.

    Returns
    -------
    float
        ln C, in nats.

    Raises
    ------
    NotConvergedError
        If the integral does not settle.

    Examples
    --------
    >>> import math
    >>> from dnml.codes import log_complexity_by_g_function
    >>> def g(mean):  # The mean of 100 normal values with variance 1.
    ...     return math.sqrt(100 / (2 * math.pi))
    >>> round(log_complexity_by_g_function(g, (-1, 1)), 3)
    2.077
    """
    return log_integral(g, bounds, luckiness)


def log_normal_mean_complexity(
    n: int, mean_range: tuple[float, float], *, variance: float, luckiness: Weight | None = None
) -> float:
    """Exact ln C of the normal with a known variance.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    mean_range : (float, float)
        The limits of the sample's mean. An unbounded range needs a luckiness that decays.
    variance : float
        The known, positive variance.
    luckiness : callable, optional
        A weight of 0 or more, which takes the mean.

    Returns
    -------
    float
        ln C, in nats.

    Raises
    ------
    NotConvergedError
        If the integral does not settle.

    Examples
    --------
    >>> from dnml.codes import log_normal_mean_complexity
    >>> round(log_normal_mean_complexity(100, (-1, 1), variance=1), 3)
    2.077
    """
    if not 0 < variance < math.inf:
        raise InputError(f"variance must be positive, not {variance!r}.")
    if not (luckiness or np.isfinite(mean_range).all()):
        raise InputError("An unbounded mean_range needs a luckiness that decays.")
    height = 0.5 * math.log(whole_number("n", n, 1) / (2 * math.pi * variance))
    return height + log_integral(lambda _: 1.0, mean_range, luckiness)


def log_scale_complexity(
    n: int,
    family: Literal["normal", "laplace", "exponential", "gamma", "weibull"],
    mean_range: tuple[float, float],
    *,
    shape: float | None = None,
    luckiness: Weight | None = None,
) -> float:
    """Exact ln C of a family whose scale alone is unknown.

    `mean_range` and `luckiness` refer to the mean of the statistic: (x - centre)^2 for the normal, |x - centre| for the
    Laplace, x^shape for the Weibull, and otherwise x.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    family : {"normal", "laplace", "exponential", "gamma", "weibull"}
        The family.
    mean_range : (float, float)
        The positive, finite limits of that mean. With a luckiness they may reach 0 and infinity.
    shape : float, optional
        The known shape. The gamma needs it, and only the gamma's value depends on it.
    luckiness : callable, optional
        A weight of 0 or more, which takes that mean.

    Returns
    -------
    float
        ln C, in nats.

    Raises
    ------
    NotConvergedError
        If the integral under a luckiness does not settle.

    Examples
    --------
    >>> from dnml.codes import log_scale_complexity
    >>> round(log_scale_complexity(50, "exponential", (1, 10)), 3)
    1.869
    """
    if family not in _SCALE_FAMILIES:
        raise unknown("scale family", family, _SCALE_FAMILIES)
    a = whole_number("n", n, 1) * (0.5 if family == "normal" else 1.0)
    if family == "gamma":
        if shape is None or not 0 < shape < math.inf:
            raise InputError(f"The gamma family needs its known, positive shape, not {shape!r}.")
        a *= shape
    # The direct form cancels at large a.
    height = a * math.log(a) - a - math.lgamma(a) if a < 1e3 else 0.5 * math.log(a / (2 * math.pi)) - 1 / (12 * a)
    if luckiness and mean_range[0] >= 0:
        return height + log_integral(lambda mean: 1 / mean, mean_range, luckiness)
    low, high = positive_range("mean_range", mean_range)
    return height + math.log(math.log(high) - math.log(low))


def log_gamma_shape_complexity(n: int, shape_range: tuple[float, float], *, luckiness: Weight | None = None) -> float:
    """ln C of the gamma with a known scale, by the Fourier method.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    shape_range : (float, float)
        The positive, finite limits of the estimated shape.
    luckiness : callable, optional
        A weight of 0 or more, which takes the shape.

    Returns
    -------
    float
        ln C, in nats.

    Raises
    ------
    NotConvergedError
        If the integral does not settle.

    Examples
    --------
    >>> from dnml.codes import log_gamma_shape_complexity
    >>> round(log_gamma_shape_complexity(50, (1, 5)), 3)
    2.057
    """
    from scipy.optimize import brentq
    from scipy.special import digamma, loggamma

    low, high = positive_range("shape_range", shape_range)

    def shape_at(mean_log: float) -> float:
        return float(brentq(lambda shape: digamma(shape) - mean_log, low / 2, 2 * high, xtol=1e-300, maxiter=500))

    weight = (lambda mean_log: luckiness(shape_at(mean_log))) if luckiness else None
    family = ExponentialFamily(loggamma, shape_at)
    return log_complexity_by_fourier(n, family, (digamma(low), digamma(high)), luckiness=weight)
