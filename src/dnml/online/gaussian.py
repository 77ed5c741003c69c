"""Bayes with Jeffreys' prior for Gaussian data."""

import math
from typing import Any

from dnml.online.predictor import Prediction, Predictor, finite_number, known_variance


class JeffreysGaussian(Predictor):
    """The prior is improper: coding starts after one value or, with the variance unknown, two different ones."""

    def __init__(self, *, variance: float | None = None) -> None:
        self._variance = known_variance(variance)
        self._seen, self._mean, self._scatter = 0, 0.0, 0.0

    def predict(self, *context: Any) -> Prediction | None:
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
