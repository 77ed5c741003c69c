"""Each distribution's fit to a column, and its code length."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize

from dnml.arrays import Floats
from dnml.families.distribution.model.laws import LAWS, Law, Point
from dnml.numerics.sample import Sample
from dnml.records import stored
from dnml.search.contract import FitFailed

_MOST_CELLS = 5_000
_MOST_GAMMA_SHAPE = 1e8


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
    law, x, n = LAWS[name], _without_noise(sample), len(sample.ordered)
    _require_support(law, x, sample.step)
    shares = sample.counts / n
    # A rounded 0 stands for a value in the first half step.
    inner = np.where(x == 0, sample.step / 4, x) if law.support == "positive" else x
    with np.errstate(all="ignore"):
        try:
            point = law.estimate(inner, shares)
        except (ValueError, ZeroDivisionError):
            raise FitFailed("the values are too close together for their size") from None
        if name == "gamma" and 2 * point[1] > math.log(_MOST_GAMMA_SHAPE):
            raise FitFailed("at this small a spread it equals the normal")
        if law.support == "counts":
            logs = law.scipy.logpmf(x, **law.arguments(*point))
        elif _is_coarse(sample):
            point = _fit_cells(law, point, x, inner, sample)
            logs = _cell_log_densities(law, point, x, inner, sample.step)
        else:
            logs = law.scipy.logpdf(inner, **law.arguments(*point))
        arguments, likelihood = law.arguments(*point), float(sample.counts @ logs)
        if not math.isfinite(likelihood):
            raise FitFailed("it gives some value no probability")
        totals = np.cumsum(shares)
        above, below = (law.scipy.cdf(x + side * sample.step / 2, **arguments) for side in (1, -1))
    distance = float(max(np.abs(above - totals).max(), np.abs(below - totals + shares).max()))
    cost = _naming(name) + complexity(law, point, n, float(shares @ np.abs(x)))
    return FittedLaw(name, arguments, likelihood, cost, distance)


def _naming(name: str) -> float:
    """The normal has half of this code's probability: it is a limit of most of the others, so a tie goes to it."""
    return math.log(2 if name == "normal" else 2 * (len(LAWS) - 1))


def complexity(law: Law, point: Point, n: int, unit: float) -> float:
    """Rissanen's formula with a luckiness in place of ranges: a standard Cauchy density on each coordinate.

    Sizes count from `unit`, which all laws share as side information.
    """
    offsets = (point[0] - math.log(unit), *point[1:])
    luckiness = sum(math.log(math.pi * (1 + offset**2)) for offset in offsets)
    return len(point) / 2 * math.log(n / (2 * math.pi)) + law.log_volume(*point) + luckiness


def _without_noise(sample: Sample) -> Floats:
    x = sample.values
    if sample.step and np.abs(x - np.rint(x)).max() < 1e-9 * min(1, sample.step):
        return np.rint(x)
    return np.where(np.abs(x) < 1e-9 * sample.step, 0.0, x)


def _require_support(law: Law, x: Floats, step: float) -> None:
    if law.support != "real" and x[0] < 0:
        raise FitFailed("some values are negative")
    if law.support == "positive" and x[0] == 0 and not step:
        raise FitFailed("some values are exactly 0")
    if law.support == "counts" and ((x % 1).any() or abs(step - 1) > 1e-9):
        raise FitFailed("the values are not counts")


def _is_coarse(sample: Sample) -> bool:
    """Whether the density varies enough within a recording step to matter."""
    near_zero = sample.values[0] > -sample.step / 2 and sample.values[0] < 3 * sample.step
    is_wide = sample.step > 0.02 * float(sample.ordered.std())
    return bool(sample.step and len(sample.values) <= _MOST_CELLS and (is_wide or near_zero))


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
    scales = np.array([min(1.0, math.exp(-abs(start[-1]))) if len(start) > 1 else 1.0, 1.0])[: len(start)]

    def loss(move: Floats) -> float:
        value = -float(sample.counts @ _cell_log_densities(law, tuple(start + move * scales), x, inner, sample.step))
        return value if math.isfinite(value) else 1e300

    options = {"initial_simplex": 0.05 * np.eye(len(start) + 1, len(start), -1), "xatol": 1e-4, "fatol": 1e-4}
    found = optimize.minimize(
        loss, np.zeros(len(start)), method="Nelder-Mead", bounds=[(-5, 5)] * len(start), options=options
    )
    return tuple((start + found.x * scales).tolist())
