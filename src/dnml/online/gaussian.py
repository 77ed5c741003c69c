"""Bayes with Jeffreys' prior for Gaussian data."""

import math
from typing import Any

from dnml.online.predictor import Prediction, Predictor, finite_number, known_variance


class JeffreysGaussian(Predictor):
    """Bayes with Jeffreys' prior for Gaussian values with an unknown mean.

    The prior is improper: coding starts after one value or, with the variance unknown, two different ones.

    Parameters
    ----------
    variance : float, optional
        The variance of the noise, if it is known.

    Attributes
    ----------
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import JeffreysGaussian
    >>> predictor = JeffreysGaussian()
    >>> predictor.extend([1.0, 3.0, 2.0]).round(3).tolist()
    [nan, nan, 1.242]
    >>> predictor.predict().location
    2.0
    """

    def __init__(self, *, variance: float | None = None) -> None:
        self._variance = known_variance(variance)
        self._seen, self._mean, self._scatter = 0, 0.0, 0.0

    def predict(self, *context: Any) -> Prediction | None:
        """The distribution of the next value: normal if the variance is known, and otherwise Student t.

        Parameters
        ----------
        *context
            Ignored.

        Returns
        -------
        Prediction or None
            The distribution, or None while the predictor is starting.
        """
        t = self._seen
        if self._variance:
            return Prediction(self._mean, math.sqrt(self._variance * (1 + 1 / t))) if t else None
        return Prediction(self._mean, math.sqrt(self._scatter * (t + 1)) / t, t) if self._scatter else None

    def _step(self, value: Any, *context: Any) -> float:
        x, prediction = finite_number("A value", value), self.predict()
        error = x - self._mean
        self._seen += 1
        self._mean += error / self._seen
        self._scatter += error * (x - self._mean)
        return prediction.code_length(x) if prediction else math.nan
