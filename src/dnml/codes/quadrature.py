"""Integrals over a box of parameters that either converge or say that they did not."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dnml.errors import InputError

Bounds = tuple[float, float] | Sequence[tuple[float, float]]
"""(low, high), or one such pair per parameter."""
Weight = Callable[..., float]
"""Takes one argument per parameter."""


class NotConvergedError(ArithmeticError):
    """A numerical integral did not settle, so there is no value to trust.

    Examples
    --------
    >>> from dnml.codes import NotConvergedError, log_complexity_by_g_function
    >>> try:
    ...     log_complexity_by_g_function(lambda theta: 1 / theta, (0, 1))
    ... except NotConvergedError:
    ...     print("no finite value")
    no finite value
    """


def box_of(bounds: Bounds) -> list[tuple[float, float]]:
    try:
        box = np.atleast_2d(np.asarray(bounds, dtype=float))
    except (TypeError, ValueError):
        box = np.empty(0)
    if box.shape[1:] != (2,) or not (box[:, 0] < box[:, 1]).all():
        raise InputError(f"A range must be (low, high) with low < high, or one such pair per parameter: {bounds!r}.")
    return [(low, high) for low, high in box.tolist()]


def log_integral(function: Weight, bounds: Bounds, luckiness: Weight | None = None, tolerance: float = 1e-9) -> float:
    def weighted(*point: float) -> float:
        weight = luckiness(*point) if luckiness else 1.0
        if not weight >= 0:
            raise InputError(f"The luckiness must be 0 or more, and is {weight} at {point}.")
        return weight * function(*point) if weight else 0.0

    total = _integral(weighted, box_of(bounds), tolerance, ())
    if not total > 0:
        raise NotConvergedError(f"The integral came to {total}. Give a range in which the integrand has its mass.")
    return math.log(total)


def _integral(function: Weight, box: list[tuple[float, float]], tolerance: float, fixed: tuple[float, ...]) -> float:
    # Loading scipy.integrate would slow the start of every command.
    from scipy.integrate import quad

    (low, high), *rest = box

    def inner(x: float) -> float:
        return _integral(function, rest, tolerance, (*fixed, x)) if rest else function(*fixed, x)

    def on_log_scale(t: float) -> float:
        return inner(math.exp(t)) * math.exp(t)

    spans_decades = 0 < 4 * low < high < math.inf
    task = (on_log_scale, math.log(low), math.log(high)) if spans_decades else (inner, low, high)
    value, _, _, *complaint = quad(*task, epsabs=0, epsrel=tolerance, limit=200, full_output=True)
    if complaint or not math.isfinite(value):
        raise NotConvergedError(
            f"The integral from {low:g} to {high:g} did not converge, and may be infinite. "
            "Narrow the range, or add a luckiness that decays."
        )
    return float(value)
