"""What every predictor has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError


class Prediction(NamedTuple):
    """A Student t distribution for the next value; a normal one if `degrees` is infinite."""

    location: float
    scale: float
    degrees: float = math.inf

    def code_length(self, value: float) -> float:
        """Minus the log density at `value`."""
        z, nu = (value - self.location) / self.scale, self.degrees
        if nu == math.inf:
            return math.log(self.scale) + (math.log(2 * math.pi) + z * z) / 2
        constant = math.lgamma(nu / 2) - math.lgamma((nu + 1) / 2) + math.log(math.pi * nu) / 2
        return math.log(self.scale) + constant + (nu + 1) / 2 * math.log1p(z * z / nu)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        from scipy.special import ndtri, stdtrit

        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, not {level!r}.")
        upper = (1 + level) / 2
        reach = self.scale * float(ndtri(upper) if self.degrees == math.inf else stdtrit(self.degrees, upper))
        return self.location - reach, self.location + reach


class Predictor(ABC):
    """A refused value changes nothing."""

    code_length: float = 0.0
    """Of the values coded so far, in nats."""
    coded: int = 0
    """How many values that covers. Some predictors need the first few to start."""

    @abstractmethod
    def predict(self, *context: Any) -> Any:
        """The distribution of the next value, or None while the predictor is starting."""

    def update(self, value: Any, *context: Any) -> float:
        """Code `value`, then learn from it. Returns its length, or NaN if it only served to start."""
        length = self._step(value, *context)
        if not math.isnan(length):
            self.code_length += length
            self.coded += 1
        return length

    def extend(self, values: Iterable[Any], *contexts: Iterable[Any]) -> Floats:
        """`update` with each value in turn. Returns their lengths."""
        return np.array([self.update(*step) for step in zip(values, *contexts, strict=True)], dtype=float)

    @abstractmethod
    def _step(self, value: Any, *context: Any) -> float:
        """`update` without the totals."""


def finite_number(name: str, value: object) -> float:
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def known_variance(variance: float | None) -> float | None:
    if variance is not None and finite_number("variance", variance) <= 0:
        raise InputError(f"variance must be positive, or None if it is unknown; got {variance!r}.")
    return variance
