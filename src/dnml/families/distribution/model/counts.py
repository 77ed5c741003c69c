"""The distributions of counts. The size is the mean, except in the power law."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from dnml.arrays import Floats
from dnml.families.distribution.model import discrete
from dnml.families.distribution.model.law import Law, Point, log_mean

_FARTHEST = 12.0
"""Of a form from 0. There a law is as good as its limit."""
_NUDGE = 1e-3


def _negative_binomial(size: float, form: float) -> dict[str, float]:
    return {"n": math.exp(form), "p": float(special.expit(form - size))}


def _inflated_poisson(size: float, zeros: float) -> dict[str, float]:
    return {"zeros": float(special.expit(zeros)), "mu": math.exp(size) * (1 + math.exp(zeros))}


def _inflated_negative_binomial(size: float, form: float, zeros: float) -> dict[str, float]:
    return {"zeros": float(special.expit(zeros)), **_negative_binomial(size + math.log1p(math.exp(zeros)), form)}


def _mean_and_size(n: float, p: float) -> dict[str, float]:
    return {"mean": n * (1 - p) / p, "size": n}


def _extended(
    scipy: Any, arguments: Callable[..., dict[str, float]], parameters: Callable[..., dict[str, float]]
) -> Law:
    """A law that holds the Poisson as a limit. Its likeliest mean is the sample's, so only its forms are searched."""

    def estimate(x: Floats, shares: Floats) -> Point:
        size = math.log(shares @ x)

        def loss(forms: Floats) -> float:
            return -float(shares @ scipy.logpmf(x, **arguments(size, *np.atleast_1d(forms))))

        bounds = (-_FARTHEST, _FARTHEST)
        if scipy.numargs == 2:
            return size, float(optimize.minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-7}).x)
        # From most of the zeros being extra ones: at the other end the likelihood is flat.
        start = np.array([1, special.logit(0.7 * shares[0])]).clip(1 - _FARTHEST, _FARTHEST - 1)
        options = {"initial_simplex": start + np.eye(3, 2, -1), "xatol": 1e-3, "fatol": 1e-9}
        found = optimize.minimize(loss, start, method="Nelder-Mead", bounds=[bounds] * 2, options=options)
        return size, *found.x.tolist()

    @lru_cache(1)
    def log_roots(*point: float) -> list[float]:
        """Of the information on each coordinate given those before it, as the variance of the score."""
        law = scipy(**arguments(*point))
        x = np.union1d(np.arange(50), law.ppf(np.sin(np.linspace(0.01, np.pi / 2 - 0.01, 200)) ** 2))
        masses = np.diff(law.cdf(np.concatenate([[-1], (x[1:] + x[:-1]) / 2, [np.inf]])))
        moves = _NUDGE * np.eye(len(point))
        up, down = ([scipy.logpmf(x, **arguments(*(point + side * move))) for move in moves] for side in (1, -1))
        scores = np.subtract(up, down) * np.sqrt(np.maximum(masses, 0)) / (2 * _NUDGE)
        return np.log(np.abs(np.linalg.qr(scores.T).R.diagonal())).tolist()

    return Law(
        "counts", scipy, estimate, arguments, parameters, lambda *p: log_roots(*p)[0], lambda *p: log_roots(*p)[1:]
    )


def _power_law(x: Floats, shares: Floats) -> Point:
    mean = float(shares @ np.log(x))

    def loss(form: float) -> float:
        return (1 + math.exp(form)) * mean + math.log(special.zeta(1 + math.exp(form), x[0]))

    # A steeper law would underflow.
    steepest = math.log(600 / math.log(x[0] + 1))
    return math.log(x[0]), float(optimize.minimize_scalar(loss, bounds=(-6, steepest), options={"xatol": 1e-8}).x)


def _power_law_volume(size: float, form: float) -> float:
    logs = np.log(special.zeta(1 + math.exp(form) * np.array([0.99, 1, 1.01]), round(math.exp(size))))
    return form + math.log(np.diff(logs, 2)[0] / (0.01 * math.exp(form)) ** 2) / 2


COUNT_LAWS = {
    "poisson": Law(
        "counts", stats.poisson, log_mean, lambda size: {"mu": math.exp(size)},
        lambda mu: {"mean": mu},
        lambda size: size / 2,
    ),
    "geometric": Law(
        "counts", stats.geom, log_mean, lambda size: {"p": 1 / (1 + math.exp(size)), "loc": -1.0},
        lambda p, loc: {"probability": p},
        lambda size: -math.log1p(math.exp(-size)) / 2,
    ),
    "negative-binomial": _extended(stats.nbinom, _negative_binomial, _mean_and_size),
    "zero-inflated-poisson": _extended(
        discrete.inflated_poisson, _inflated_poisson, lambda zeros, mu: {"mean": mu, "extra_zeros": zeros}
    ),
    "zero-inflated-negative-binomial": _extended(
        discrete.inflated_negative_binomial, _inflated_negative_binomial,
        lambda zeros, n, p: {**_mean_and_size(n, p), "extra_zeros": zeros},
    ),
    "discrete-power-law": Law(
        "counts", discrete.zeta, _power_law,
        lambda size, form: {"exponent": 1 + math.exp(form), "minimum": float(round(math.exp(size)))},
        lambda exponent, minimum: {"exponent": exponent, "minimum": minimum},
        _power_law_volume, has_minimum=True,
    ),
}  # fmt: skip
