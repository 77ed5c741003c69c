"""The distributions on offer. Each has a size, which changes with the units, and perhaps a form, which does not."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import optimize, special, stats

from dnml.arrays import Floats

Point = tuple[float, ...]
"""ln size, then the form: coordinates without limits, in which the luckiness is laid out."""


class Law(NamedTuple):
    support: Literal["real", "non-negative", "positive", "counts"]
    scipy: Any
    estimate: Callable[[Floats, Floats], Point]
    """From different values and their shares."""
    arguments: Callable[..., dict[str, float]]
    """SciPy's, at a point."""
    parameters: Callable[..., dict[str, float]]
    """Under their usual names, from SciPy's arguments."""
    log_volume: Callable[..., float]
    """ln sqrt(det I) at a point, for one observation."""


def _located(centre: float, spread: float) -> Point:
    # Far from 0 the form is ln(centre / spread), as for the positive laws, so that an offset favours none.
    return math.log(math.hypot(centre, spread)), math.asinh(centre / spread / 2)


def _location_and_scale(size: float, form: float) -> dict[str, float]:
    ratio = 2 * math.sinh(form)
    scale = math.exp(size) / math.hypot(1, ratio)
    return {"loc": ratio * scale, "scale": scale}


def _moments(x: Floats, shares: Floats) -> tuple[float, float]:
    mean = float(shares @ x)
    return mean, math.sqrt(shares @ (x - mean) ** 2)


def _laplace(x: Floats, shares: Floats) -> Point:
    median = float(x[np.searchsorted(np.cumsum(shares), [0.5 - 1e-10, 0.5 + 1e-10])].mean())
    return _located(median, float(shares @ np.abs(x - median)))


def _mean(x: Floats, shares: Floats) -> Point:
    return (math.log(shares @ x),)


def _log_normal(x: Floats, shares: Floats) -> Point:
    mean, deviation = _moments(np.log(x), shares)
    return mean, -math.log(deviation)


def _gamma(x: Floats, shares: Floats) -> Point:
    mean = float(shares @ x)
    excess = float(shares @ (x / mean - 1 - np.log(x / mean)))
    shape = 0.5 / excess
    if excess > 1e-6:
        shape = optimize.brentq(lambda k: math.log(k) - special.digamma(k) - excess, shape, 2 * shape)
    return math.log(mean), math.log(shape) / 2


def _gamma_volume(size: float, form: float) -> float:
    k = math.exp(2 * form)
    return math.log(2) + form + math.log(k * k * special.polygamma(1, k) - k if k < 1e6 else 0.5) / 2


def _weibull(x: Floats, shares: Floats) -> Point:
    logs = np.log(x / x[-1])
    mean, deviation = _moments(logs, shares)

    def slope(form: float) -> float:
        weights = shares * np.exp(math.exp(form) * logs)
        return float(weights @ logs / weights.sum()) - mean - math.exp(-form)

    form = optimize.brentq(slope, -math.log(deviation) - 15, -math.log(deviation) + 15)
    return math.log(x[-1]) + math.log(shares @ np.exp(math.exp(form) * logs)) / math.exp(form), form


LAWS = {
    "normal": Law(
        "real", stats.norm, lambda x, shares: _located(*_moments(x, shares)), _location_and_scale,
        lambda loc, scale: {"mean": loc, "standard_deviation": scale},
        lambda size, form: math.log(2 * math.sqrt(2) * math.cosh(form)),
    ),
    "laplace": Law(
        "real", stats.laplace, _laplace, _location_and_scale,
        lambda loc, scale: {"location": loc, "scale": scale},
        lambda size, form: math.log(2 * math.cosh(form)),
    ),
    "exponential": Law(
        "non-negative", stats.expon, _mean, lambda size: {"scale": math.exp(size)},
        lambda scale: {"mean": scale},
        lambda size: 0.0,
    ),
    "gamma": Law(
        "positive", stats.gamma, _gamma,
        lambda size, form: {"a": math.exp(2 * form), "scale": math.exp(size - 2 * form)},
        lambda a, scale: {"shape": a, "scale": scale},
        _gamma_volume,
    ),
    "weibull": Law(
        "positive", stats.weibull_min, _weibull, lambda size, form: {"c": math.exp(form), "scale": math.exp(size)},
        lambda c, scale: {"shape": c, "scale": scale},
        lambda size, form: math.log(math.pi / math.sqrt(6)) + form,
    ),
    "log-normal": Law(
        "positive", stats.lognorm, _log_normal, lambda size, form: {"s": math.exp(-form), "scale": math.exp(size)},
        lambda s, scale: {"log_mean": math.log(scale), "log_standard_deviation": s},
        lambda size, form: math.log(2) / 2 + form,
    ),
    "poisson": Law(
        "counts", stats.poisson, _mean, lambda size: {"mu": math.exp(size)},
        lambda mu: {"mean": mu},
        lambda size: size / 2,
    ),
    "geometric": Law(
        "counts", stats.geom, _mean, lambda size: {"p": 1 / (1 + math.exp(size)), "loc": -1.0},
        lambda p, loc: {"probability": p},
        lambda size: -math.log1p(math.exp(-size)) / 2,
    ),
}  # fmt: skip
