"""Each distribution's fit to a column, and its code length."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize

from dnml.arrays import Floats
from dnml.codes.subsets import count_length
from dnml.families.distribution.model.law import Law, Point, moments
from dnml.families.distribution.model.laws import LAWS
from dnml.numerics.sample import Sample
from dnml.records import stored
from dnml.search.contract import FitFailed

_MOST_CELLS, _MOST_DISTANCES = 5_000, 20_000
_MOST_GAMMA_SHAPE = 1e8
_LEAST_EXTRA = 2.0
"""Nats for a parameter near its limit, where the formula fails: about an eighth of the luckiness lies out there."""


@stored("fitted-law")
class FittedLaw(NamedTuple):
    name: str
    arguments: dict[str, float]
    """SciPy's."""
    log_likelihood: float
    """As a density, in the data's own units."""
    complexity: float
    distance: float
    """The largest difference between the fitted and the observed distribution function."""

    @property
    def parameters(self) -> dict[str, float]:
        return LAWS[self.name].parameters(**self.arguments)

    @property
    def is_discrete(self) -> bool:
        return LAWS[self.name].support == "counts"

    def frozen(self) -> Any:
        return LAWS[self.name].scipy(**self.arguments)

    def log_density(self, x: Floats) -> Floats:
        return self.frozen().logpmf(x) if self.is_discrete else self.frozen().logpdf(x)


def fit_law(name: str, sample: Sample) -> FittedLaw:
    law, x, n = LAWS[name], _without_noise(sample), sample.n
    shares = sample.counts / n
    _require_support(name, x, shares, sample)
    # A rounded 0 stands for a value in the first half step, and a rounded share of 1 for one in the last.
    inner = np.where(x == 0, sample.step / 4, x) if law.support in ("positive", "shares") else x
    inner = np.where(x == 1, 1 - sample.step / 4, inner) if law.support == "shares" else inner
    with np.errstate(all="ignore"):
        try:
            point = law.estimate(inner, shares)
            if name == "gamma" and 2 * point[1] > math.log(_MOST_GAMMA_SHAPE):
                raise FitFailed("at this small a spread it equals the normal")
            if law.support == "counts":
                logs = law.scipy.logpmf(x, **law.arguments(*point))
            elif _is_coarse(name, sample):
                point = _fit_cells(law, point, x, inner, sample)
                logs = _cell_log_densities(law, point, x, inner, sample.step)
            else:
                logs = law.scipy.logpdf(inner, **law.arguments(*point))
            cost = math.log(law.odds) + complexity(law, point, n, float(shares @ np.abs(x)))
        except (ValueError, ZeroDivisionError, OverflowError):
            raise FitFailed("the values are too close together for their size") from None
        arguments, likelihood = law.arguments(*point), float(sample.counts @ logs)
        if not math.isfinite(likelihood - cost):
            raise FitFailed("it gives some value no probability")
        totals = np.cumsum(shares)
        # A million distribution functions would take longer than all the fits.
        at = np.unique(np.searchsorted(totals, np.linspace(0, totals[-1], min(n, _MOST_DISTANCES) * 2)))
        above, below = (law.scipy.cdf(x[at] + side * sample.step / 2, **arguments) for side in (1, -1))
    distance = float(max(np.abs(above - totals[at]).max(), np.abs(below - totals[at] + shares[at]).max()))
    return FittedLaw(name, arguments, likelihood, cost, distance)


def complexity(law: Law, point: Point, n: int, unit: float) -> float:
    """Rissanen's formula with a luckiness in place of ranges: a standard Cauchy density on each coordinate.

    Sizes count from `unit`, which all laws share as side information.
    """
    offsets, sharpness = (point[0] - math.log(unit), *point[1:]), math.log(n / (2 * math.pi)) / 2
    costs = [sharpness + math.log(math.pi * (1 + offset**2)) for offset in offsets]
    if law.has_minimum and law.support == "counts":
        costs[0] = count_length(math.exp(point[0]) - 1)
    elif law.has_minimum:
        costs[0] += math.log(n) - sharpness
    plain = len(point) - len(extras := law.log_extras(*point))
    further = (max(_LEAST_EXTRA, cost + extra) for cost, extra in zip(costs[plain:], extras, strict=True))
    return sum(costs[:plain]) + law.log_volume(*point) + sum(further)


def are_counts(sample: Sample) -> bool:
    x = _without_noise(sample)
    return bool(x[0] >= 0 and not (x % 1).any() and abs(sample.step - 1) <= 1e-9)


def _without_noise(sample: Sample) -> Floats:
    x = sample.values
    if sample.step and np.abs(x - np.rint(x)).max() < 1e-9 * min(1, sample.step):
        return np.rint(x)
    return np.where(np.abs(x) < 1e-9 * sample.step, 0.0, x)


def _require_support(name: str, x: Floats, shares: Floats, sample: Sample) -> None:
    law, step = LAWS[name], sample.step
    objections = {
        "some values are negative": law.support != "real" and x[0] < 0,
        "the values are not counts": law.support == "counts" and not are_counts(sample),
        "the values are not shares between 0 and 1": law.support == "shares" and (x[-1] > 1 or step > 0.5),
        "some values are exactly 0": x[0] == 0
        and (law.has_minimum or (law.support in ("positive", "shares") and not step)),
        "some values are exactly 1": law.support == "shares" and x[-1] == 1 and not step,
        "this near 0 it equals the gamma": law.support == "shares" and x[-1] < 0.01,
        "no value is 0": name.startswith("zero-inflated") and x[0] > 0,
        # Its likelihood would grow without end as it narrowed around them.
        "over a third of the values are the same": name == "student-t" and shares.max() > 1 / 3,
    }
    if reason := next((reason for reason, applies in objections.items() if applies), None):
        raise FitFailed(reason)


def _is_coarse(name: str, sample: Sample) -> bool:
    """Whether the density varies enough within a recording step to matter."""
    values, step = sample.values, sample.step
    if not step or len(values) > _MOST_CELLS:
        return False
    if name == "student-t":
        # It has no edge at 0, and may have no variance.
        return bool(step > 0.02 * np.ptp(sample.at_ranks(np.array([1, 5]) * sample.n // 6)) / 2)
    near_edge = -step / 2 < values[0] < 3 * step or (name == "beta" and values[-1] > 1 - 3 * step)
    return bool(near_edge or step > 0.02 * moments(values, sample.counts / sample.n)[1])


def _cell_log_densities(law: Law, point: Point, x: Floats, inner: Floats, step: float) -> Floats:
    """The mean density over each value's recording step."""
    arguments, ends = law.arguments(*point), np.array([x - step / 2, x + step / 2])
    below, above = law.scipy.cdf(ends, **arguments), law.scipy.sf(ends, **arguments)
    masses = np.where(below[0] < 0.5, below[1] - below[0], above[0] - above[1])
    logs = np.log(masses / step)
    if (far := ~(masses > 1e-300)).any():
        logs[far] = law.scipy.logpdf(inner[far], **arguments)
    return logs


def _fit_cells(law: Law, start: Point, x: Floats, inner: Floats, sample: Sample) -> Point:
    # A step of the size moves the mean, so it is measured against the spread.
    scales = np.array([min(1.0, math.exp(-abs(start[1]))) if len(start) > 1 else 1.0, 1.0, 1.0])[: len(start)]

    def loss(move: Floats) -> float:
        value = -float(sample.counts @ _cell_log_densities(law, tuple(start + move * scales), x, inner, sample.step))
        return value if math.isfinite(value) else 1e300

    options = {"initial_simplex": 0.05 * np.eye(len(start) + 1, len(start), -1), "xatol": 1e-4, "fatol": 1e-4}
    found = optimize.minimize(
        loss, np.zeros(len(start)), method="Nelder-Mead", bounds=[(-5, 5)] * len(start), options=options
    )
    return tuple((start + found.x * scales).tolist())
