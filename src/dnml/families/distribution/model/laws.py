"""The distributions on offer, and the estimates of the continuous ones."""

import math

import numpy as np
from scipy import optimize, special, stats

from dnml.arrays import Floats
from dnml.families.distribution.model.counts import COUNT_LAWS
from dnml.families.distribution.model.law import Law, Point, log_mean, moments

_LOG_DEGREES = (math.log(0.5), math.log(1000))


def _located(centre: float, spread: float) -> Point:
    # Far from 0 the form is ln(centre / spread), as for the positive laws, so that an offset favours none.
    return math.log(math.hypot(centre, spread)), math.asinh(centre / spread / 2)


def _location_and_scale(size: float, form: float) -> dict[str, float]:
    ratio = 2 * math.sinh(form)
    scale = math.exp(size) / math.hypot(1, ratio)
    return {"loc": ratio * scale, "scale": scale}


def _laplace(x: Floats, shares: Floats) -> Point:
    median = float(x[np.searchsorted(np.cumsum(shares), [0.5 - 1e-10, 0.5 + 1e-10])].mean())
    return _located(median, float(shares @ np.abs(x - median)))


def _log_normal(x: Floats, shares: Floats) -> Point:
    mean, deviation = moments(np.log(x), shares)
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
    mean, deviation = moments(logs, shares)

    def slope(form: float) -> float:
        weights = shares * np.exp(math.exp(form) * logs)
        return float(weights @ logs / weights.sum()) - mean - math.exp(-form)

    form = optimize.brentq(slope, -math.log(deviation) - 15, -math.log(deviation) + 15)
    return math.log(x[-1]) + math.log(shares @ np.exp(math.exp(form) * logs)) / math.exp(form), form


def _student(x: Floats, shares: Floats) -> Point:
    low, median, high = x[np.searchsorted(np.cumsum(shares), [0.25, 0.5, 0.75])]
    z = (x - median) / (spread := float(high - low) / 1.5)

    def loss(point: Floats) -> tuple[float, list[float]]:
        scale, df = np.exp(point[1:])
        u = (z - point[0]) / scale
        logs, pulls = float(shares @ np.log1p(u * u / df)), (df + 1) * shares * u / (df + u * u)
        value = (df + 1) / 2 * logs + point[1] + point[2] / 2 + special.betaln(df / 2, 0.5)
        by_scale, gap = 1 - pulls @ u, special.digamma((df + 1) / 2) - special.digamma(df / 2)
        return value, [-pulls.sum() / scale, by_scale, (df * (logs - gap) + by_scale) / 2]

    bounds, options = [(None, None), (-30, 30), _LOG_DEGREES], {"ftol": 1e-13, "gtol": 1e-8}
    centre, log_scale, tails = optimize.minimize(loss, [0, 0, 1.5], jac=True, bounds=bounds, options=options).x
    return *_located(median + spread * centre, spread * math.exp(log_scale)), float(tails)


def _student_volume(size: float, form: float, tails: float) -> float:
    df = math.exp(tails)
    return math.log(2 * math.cosh(form) * math.sqrt(2 * df * (df + 1)) / (df + 3))


def _student_tails(size: float, form: float, tails: float) -> list[float]:
    df = math.exp(min(tails, _LOG_DEGREES[1]))
    own = (special.polygamma(1, df / 2) - special.polygamma(1, (df + 1) / 2)) / 4
    return [math.log(df**2 * own - df * (df + 3) / (2 * (df + 1) ** 2)) / 2]


def _beta(x: Floats, shares: Floats) -> Point:
    (mean, deviation), logs = moments(x, shares), np.array([shares @ np.log(x), shares @ np.log1p(-x)])

    def slopes(log_shapes: Floats) -> Floats:
        shapes = np.exp(log_shapes)
        return special.digamma(shapes) - special.digamma(shapes.sum()) - logs

    start = np.log(np.array([mean, 1 - mean]) * (mean * (1 - mean) / deviation**2 - 1))
    a, b = np.exp(optimize.root(slopes, start, method="lm").x)
    return math.log(a / (a + b)), math.log(a) / 2


def _beta_shapes(size: float, form: float) -> dict[str, float]:
    return {"a": math.exp(2 * form), "b": math.exp(2 * form) * math.expm1(-size)}


def _beta_volume(size: float, form: float) -> float:
    a, b = _beta_shapes(size, form).values()
    first, second, both = special.polygamma(1, [a, b, a + b])
    return math.log(2 * a * (a + b)) + math.log(first * second - both * (first + second)) / 2


def _power_law(x: Floats, shares: Floats) -> Point:
    return math.log(x[0]), -math.log(shares @ np.log(x / x[0]))


LAWS = {
    "normal": Law(
        "real", stats.norm, lambda x, shares: _located(*moments(x, shares)), _location_and_scale,
        lambda loc, scale: {"mean": loc, "standard_deviation": scale},
        lambda size, form: math.log(2 * math.sqrt(2) * math.cosh(form)),
        # It is a limit of most of the others, so a tie goes to it.
        odds=2,
    ),
    "laplace": Law(
        "real", stats.laplace, _laplace, _location_and_scale,
        lambda loc, scale: {"location": loc, "scale": scale},
        lambda size, form: math.log(2 * math.cosh(form)),
    ),
    "exponential": Law(
        "non-negative", stats.expon, log_mean, lambda size: {"scale": math.exp(size)},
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
    "student-t": Law(
        "real", stats.t, _student,
        lambda size, form, tails: {"df": math.exp(tails), **_location_and_scale(size, form)},
        lambda df, loc, scale: {"degrees_of_freedom": df, "location": loc, "scale": scale},
        _student_volume, _student_tails, odds=15,
    ),
    "beta": Law(
        "shares", stats.beta, _beta, _beta_shapes, lambda a, b: {"alpha": a, "beta": b}, _beta_volume, odds=15
    ),
    "power-law": Law(
        "positive", stats.pareto, _power_law,
        # Rounding must not lift the start above the least value.
        lambda size, form: {"b": math.exp(form), "scale": math.exp(size) * (1 - 1e-13)},
        lambda b, scale: {"exponent": b + 1, "minimum": scale},
        lambda size, form: form,
        odds=105, has_minimum=True,
    ),
    **COUNT_LAWS,
}  # fmt: skip
