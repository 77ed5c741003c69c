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
    """A Student t distribution for the next value; a normal one if `degrees` is infinite.

    Parameters
    ----------
    location : float
        The centre.
    scale : float
        The scale, which for the normal is the standard deviation.
    degrees : float, default inf
        The degrees of freedom.

    Attributes
    ----------
    location, scale, degrees : float
        As given.

    Examples
    --------
    >>> from dnml.online import Prediction
    >>> normal = Prediction(0.0, 1.0)
    >>> round(normal.code_length(0.0), 3), [round(end, 2) for end in normal.interval()]
    (0.919, [-1.96, 1.96])
    """

    location: float
    scale: float
    degrees: float = math.inf

    def code_length(self, value: float) -> float:
        """Minus the log density at `value`.

        Parameters
        ----------
        value : float
            The value to code.

        Returns
        -------
        float
            The code length, in nats.
        """
        z, nu = (value - self.location) / self.scale, self.degrees
        if nu == math.inf:
            return math.log(self.scale) + (math.log(2 * math.pi) + z * z) / 2
        constant = math.lgamma(nu / 2) - math.lgamma((nu + 1) / 2) + math.log(math.pi * nu) / 2
        return math.log(self.scale) + constant + (nu + 1) / 2 * math.log1p(z * z / nu)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The central interval that holds the next value with probability `level`.

        Parameters
        ----------
        level : float, default 0.95
            The probability, strictly between 0 and 1.

        Returns
        -------
        low, high : float
            The ends of the interval.
        """
        from scipy.special import ndtri, stdtrit

        if not 0 < level < 1:
            raise InputError(f"level must lie between 0 and 1, not {level!r}.")
        upper = (1 + level) / 2
        reach = self.scale * float(ndtri(upper) if self.degrees == math.inf else stdtrit(self.degrees, upper))
        return self.location - reach, self.location + reach


class Predictor(ABC):
    """The abstract base of the predictors, which code a stream one value at a time.

    A refused value changes nothing.

    Attributes
    ----------
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers. Some predictors need the first few to start.

    Examples
    --------
    >>> from dnml.online import JeffreysGaussian, Predictor
    >>> predictor = JeffreysGaussian(variance=1.0)
    >>> isinstance(predictor, Predictor)
    True
    >>> predictor.extend([1.0, 2.0]).round(3).tolist()
    [nan, 1.516]
    >>> predictor.coded, round(predictor.code_length, 3)
    (1, 1.516)
    """

    code_length: float = 0.0
    """Of the values coded so far, in nats."""
    coded: int = 0
    """How many values that covers. Some predictors need the first few to start."""

    @abstractmethod
    def predict(self, *context: Any) -> Any:
        """The distribution of the next value.

        Parameters
        ----------
        *context
            What the value is predicted from, such as its regressors, if the predictor takes any.

        Returns
        -------
        object or None
            The distribution, in the predictor's own form, or None while the predictor is starting.
        """

    def update(self, value: Any, *context: Any) -> float:
        """Code `value`, then learn from it.

        Parameters
        ----------
        value : object
            The next value of the stream.
        *context
            As for `predict`.

        Returns
        -------
        float
            Its length in nats, or NaN if it only served to start.
        """
        length = self._step(value, *context)
        if not math.isnan(length):
            self.code_length += length
            self.coded += 1
        return length

    def extend(self, values: Iterable[Any], *contexts: Iterable[Any]) -> Floats:
        """`update` with each value in turn.

        Parameters
        ----------
        values : iterable
            The next values of the stream.
        *contexts : iterable
            One for each context argument of `update`, and as long as `values`.

        Returns
        -------
        ndarray
            Their lengths in nats, with NaN for those that only served to start.
        """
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
