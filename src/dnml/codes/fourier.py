"""ln C of an exponential family by the Fourier method (Suzuki and Yamanishi 2018)."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.codes.quadrature import Bounds, NotConvergedError, Weight, box_of, log_integral
from dnml.errors import InputError

_MOST_POINTS = 2_000_000
_MOST_TOTALS = 100_000
_UNSETTLED = "The Fourier integral did not converge at the mean {}. Check the family, or use a larger n."

_Exponent = Callable[[Floats], NDArray[Any]]


@dataclass(frozen=True)
class ExponentialFamily:
    """p(x) = b(x) exp(eta . t(x) - A(eta)), with one or two parameters.

    Both functions take one argument for each parameter.

    Parameters
    ----------
    log_partition : callable
        A(eta), up to a constant. It must accept complex arrays.
    natural : callable
        The eta at which t(x) has the given mean; NaN or infinite where there is none.
    integer_valued : bool, default False
        Whether t(x) takes whole numbers only.

    Attributes
    ----------
    log_partition, natural, integer_valued
        As given, and read-only.

    Examples
    --------
    >>> import numpy as np
    >>> from dnml.codes import ExponentialFamily
    >>> poisson = ExponentialFamily(np.exp, np.log, integer_valued=True)
    >>> round(float(poisson.natural(2.0)), 3)
    0.693
    """

    log_partition: Callable[..., Any]
    """A(eta), up to a constant. It must accept complex arrays."""
    natural: Callable[..., ArrayLike]
    """The eta at which t(x) has the given mean; NaN or infinite where there is none."""
    integer_valued: bool = False
    """Whether t(x) takes whole numbers only."""


def log_complexity_by_fourier(
    n: int, family: ExponentialFamily, mean_range: Bounds, *, luckiness: Weight | None = None
) -> float:
    """ln C of an exponential family, over the samples whose mean of t(x) lies in `mean_range`.

    Parameters
    ----------
    n : int
        The number of observations, at least 1.
    family : ExponentialFamily
        The family, with one or two parameters.
    mean_range : (float, float) or sequence of them
        (low, high) for the mean of t(x), or one such pair per parameter. For an integer-valued family it may admit at
        most 100,000 totals.
    luckiness : callable, optional
        A weight of 0 or more on the mean of t(x), which takes one argument per parameter.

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
    >>> import numpy as np
    >>> from dnml.codes import ExponentialFamily, log_complexity_by_fourier
    >>> exponential = ExponentialFamily(lambda eta: -np.log(-eta), lambda mean: -1 / mean)
    >>> round(log_complexity_by_fourier(50, exponential, (1, 10)), 3)
    1.869
    """
    n, box = whole_number("n", n, 1), box_of(mean_range)
    if len(box) > 2:
        raise InputError("The Fourier method takes one or two parameters. For more, use log_complexity_rissanen.")
    with np.errstate(all="ignore"):
        if family.integer_valued:
            return _log_sum_over_totals(n, family, box, luckiness)
        # Rounding in A is multiplied by n.
        tolerance = max(1e-10 if len(box) == 1 else 1e-7, 1e-14 * n)
        return log_integral(lambda *mean: _density(n, family, np.array(mean), tolerance), box, luckiness, tolerance)


def _exponent(n: int, family: ExponentialFamily, mean: Floats, target: Floats) -> _Exponent | None:
    """ln E exp(i u . (the sample's total - n target)) for columns u; None if no member has this mean."""
    eta = np.atleast_1d(np.asarray(family.natural(*mean), dtype=float))[:, None]
    if not np.isfinite(eta).all():
        return None
    origin = family.log_partition(*(eta + 0j))
    return lambda u: n * (family.log_partition(*(eta + 1j * u)) - origin - 1j * (target @ u))


def _density(n: int, family: ExponentialFamily, mean: Floats, tolerance: float) -> float:
    """g(mean; mean) by the trapezoid rule, whose reach and step are each refined until it settles."""
    from scipy.special import erfc

    if not (exponent := _exponent(n, family, mean, mean)):
        raise InputError(f"No member of the family has the mean {mean.tolist()}. Narrow mean_range.")
    p, basis = len(mean), _whitening(exponent, mean)
    reach, step = 24.0, 0.375
    while (2 * reach / step) ** p <= _MOST_POINTS:
        axis = np.arange(-reach, reach + step / 2, step)
        grid = np.array(np.meshgrid(*[axis] * p))
        values = np.exp(exponent(basis @ grid.reshape(p, -1))).real.reshape(grid.shape[1:])
        # The modulus may fall as slowly as a power. A smooth taper lets the oscillations cancel the tail.
        taper, short = (erfc(12 * np.abs(axis) / end - 6) / 2 for end in (reach, 0.75 * reach))
        sparse = taper * 2 * (np.arange(len(axis)) % 2)
        full, shorter, coarser = (float(values @ w if p == 1 else w @ values @ w) for w in (taper, short, sparse))
        if not abs(full - shorter) <= tolerance * full:
            reach *= 2
        elif not abs(full - coarser) <= 100 * tolerance * full:
            step /= 2
        else:
            return full * (n * step / (2 * math.pi)) ** p * abs(float(np.linalg.det(basis)))
    raise NotConvergedError(_UNSETTLED.format(mean.tolist()))


def _whitening(exponent: _Exponent, mean: Floats) -> Floats:
    """Axes along which the integrand starts like exp(-v^2 / 2). Imaginary steps never leave A's domain."""
    steps, axes = 2.0 ** np.arange(-150, 150), np.eye(len(mean))
    for j, axis in enumerate(axes):
        axes[j] *= steps[np.argmax(-exponent(np.outer(axis, steps)).real > 1e-4)]
    sums = np.array([[-exponent(np.column_stack([a + b, a - b]) / 2).real for a in axes] for b in axes])
    try:
        return axes @ np.linalg.inv(np.linalg.cholesky(2 * (sums[..., 0] - sums[..., 1]))).T
    except np.linalg.LinAlgError:
        raise NotConvergedError(_UNSETTLED.format(mean.tolist())) from None


def _log_sum_over_totals(
    n: int, family: ExponentialFamily, box: Sequence[tuple[float, float]], luckiness: Weight | None
) -> float:
    if math.prod(n * (high - low) + 1 for low, high in box) > _MOST_TOTALS:
        raise InputError(f"mean_range admits over {_MOST_TOTALS:,} totals. Narrow it, or use log_complexity_rissanen.")
    probes = map(np.array, itertools.product(*(np.linspace(low, high, 17) for low, high in box)))
    if not (inside := [probe for probe in probes if _exponent(n, family, probe, probe)]):
        raise InputError("No member of the family has its mean in mean_range.")
    centre, total = np.mean(inside, axis=0), 0.0
    ranges = [range(math.ceil(n * low - 1e-9), math.floor(n * high + 1e-9) + 1) for low, high in box]
    for totals in itertools.product(*ranges):
        mean = np.array(totals) / n
        # On the boundary eta is infinite, and the probability is a limit from inside.
        if exponent := _exponent(n, family, mean, mean) or _exponent(n, family, mean + 1e-14 * (centre - mean), mean):
            total += _probability(exponent, mean) * (luckiness(*mean) if luckiness else 1.0)
    if not total > 0:
        raise InputError("No sample has a mean in mean_range with a positive luckiness.")
    return math.log(total)


def _probability(exponent: _Exponent, mean: Floats) -> float:
    p, points, previous = len(mean), 16, math.nan
    while points**p <= _MOST_POINTS:
        axis = 2 * math.pi * np.fft.fftfreq(points)
        value = float(np.exp(exponent(np.array(np.meshgrid(*[axis] * p)).reshape(p, -1))).real.mean())
        if abs(value - previous) <= 1e-10 * value:
            return value
        points, previous = 2 * points, value
    raise NotConvergedError(_UNSETTLED.format(mean.tolist()))
