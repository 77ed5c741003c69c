"""Predictors for many dimensions, whose regret grows with ln d where a Gaussian prior's grows with d."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.errors import InputError
from dnml.online.predictor import Prediction, Predictor, finite_number
from dnml.online.spike_prior import best_gap, posteriors, sweep


class Moments(NamedTuple):
    mean: Floats
    variance: Floats


class _SpikeAndTails(Predictor):
    def __init__(self, dimensions: int, horizon: int, radius: float, curvature: float) -> None:
        self._dimensions = whole_number("dimensions", dimensions, 1)
        self._scale = math.sqrt(curvature * whole_number("horizon", horizon, 1))
        self._gap, self.bound = best_gap(self._dimensions, _positive("radius", radius) * self._scale)
        self._means, self._variances = np.zeros(self._dimensions), np.zeros(self._dimensions)
        posteriors(np.zeros(self._dimensions), 0.0, self._gap, self._means, self._variances)

    @property
    def coef_(self) -> Floats:
        """The posterior mean."""
        return self._means / self._scale

    def _vector(self, values: Any, rows: bool = False) -> Floats:
        vector = np.asarray(values, float)
        if vector.shape[rows:] != (self._dimensions,) or not np.isfinite(vector).all():
            raise InputError(
                f"Expected {'rows of ' * rows}{self._dimensions:,} finite numbers; got shape {vector.shape}."
            )
        return vector


class SpikeAndTailsLocation(_SpikeAndTails):
    """The exact Bayes code for vectors around an unknown sparse mean, with Gaussian noise of known `variance`.

    Over `horizon` steps, its regret against any mean whose entries' sizes add up to `radius` is at most `bound`.
    """

    def __init__(self, dimensions: int, horizon: int, radius: float = 1.0, variance: float = 1.0) -> None:
        self._variance = _positive("variance", variance)
        super().__init__(dimensions, horizon, radius, 1 / variance)
        self._pulls, self._evidence = np.zeros(self._dimensions), 0.0

    def predict(self) -> Moments:
        """The mean and variance of each entry of the next vector."""
        return Moments(self.coef_, self._variance + self._variances / self._scale**2)

    def partial_fit(self, X: Any) -> Self:
        """`update` with each row."""
        self.extend(self._vector(X, rows=True))
        return self

    def _step(self, value: Any, *context: Any) -> float:
        x, before = self._vector(value), self._evidence
        self._pulls += x / (self._variance * self._scale)
        precision = (self.coded + 1) / (self._variance * self._scale**2)
        self._evidence = posteriors(self._pulls, precision, self._gap, self._means, self._variances)
        at_zero = (float(x @ x) / self._variance + len(x) * math.log(2 * math.pi * self._variance)) / 2
        return at_zero - (self._evidence - before)


class _SpikeAndTailsModel(_SpikeAndTails):
    """A mean-field approximation. It keeps the rows, so a step takes time in proportion to their number."""

    def __init__(self, dimensions: int, horizon: int, radius: float, curvature: float, feature_scale: float) -> None:
        super().__init__(dimensions, horizon, radius, curvature * _positive("feature_scale", feature_scale) ** 2)
        self._features, self._targets = np.zeros((self._dimensions, 16)), list[float]()

    def partial_fit(self, X: Any, y: Any) -> Self:
        """`update` with each target and row."""
        rows, targets = self._vector(X, rows=True), [self._target(value) for value in y]
        if len(rows) != len(targets):
            raise InputError(f"X has {len(rows):,} rows and y has {len(targets):,}; they must match.")
        self.extend(targets, rows)
        return self

    def _moments(self, x: Any) -> tuple[float, float]:
        a = self._vector(x) / self._scale
        return float(a @ self._means), float(a**2 @ self._variances)

    def _step(self, value: Any, *context: Any) -> float:
        y, t = self._target(value), len(self._targets)
        length = self._length(y, *self._moments(*context))
        if t == self._features.shape[1]:
            self._features = np.pad(self._features, ((0, 0), (0, t)))
        self._features[:, t] = self._vector(*context) / self._scale
        self._targets.append(y)
        for _ in range(3):
            fitted = self._means @ (seen := self._features[:, : t + 1])
            weights, pulls = self._quadratic(np.array(self._targets), fitted, seen)
            sweep(self._features, weights, pulls - weights * fitted, self._gap, self._means, self._variances)
        return length

    def _target(self, value: Any) -> float:
        return finite_number("The target", value)

    def _length(self, y: float, mean: float, variance: float) -> float:
        raise NotImplementedError

    def _quadratic(self, y: Floats, fitted: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """Each row's loss as weight f^2 / 2 - pull f."""
        raise NotImplementedError


class SpikeAndTailsRegression(_SpikeAndTailsModel):
    """Linear regression with known noise `variance` and no intercept. `feature_scale` is the largest feature's size.

    It is a valid code, but approximates the Bayes mixture, so `bound` is a guide and no guarantee.
    """

    def __init__(
        self, dimensions: int, horizon: int, radius: float = 1.0, variance: float = 1.0, feature_scale: float = 1.0
    ) -> None:
        self._variance = _positive("variance", variance)
        super().__init__(dimensions, horizon, radius, 1 / variance, feature_scale)

    def predict(self, x: Any) -> Prediction:
        mean, variance = self._moments(x)
        return Prediction(mean, math.sqrt(self._variance + variance))

    def _length(self, y: float, mean: float, variance: float) -> float:
        return Prediction(mean, math.sqrt(self._variance + variance)).code_length(y)

    def _quadratic(self, y: Floats, fitted: Floats, seen: Floats) -> tuple[Floats, Floats]:
        return np.full(len(y), 1 / self._variance), y / self._variance


class SpikeAndTailsLogistic(_SpikeAndTailsModel):
    """Logistic regression of a target of 0 and 1; otherwise as `SpikeAndTailsRegression`."""

    def __init__(self, dimensions: int, horizon: int, radius: float = 1.0, feature_scale: float = 1.0) -> None:
        super().__init__(dimensions, horizon, radius, 0.25, feature_scale)

    def predict(self, x: Any) -> float:
        """The probability of 1."""
        return math.exp(-self._length(1, *self._moments(x)))

    def _target(self, value: Any) -> float:
        if value not in (0, 1):
            raise InputError(f"The target must be 0 or 1, not {value!r}.")
        return float(value)

    def _length(self, y: float, mean: float, variance: float) -> float:
        return float(np.logaddexp(0, (1 - 2 * y) * mean / math.sqrt(1 + math.pi * variance / 8)))

    def _quadratic(self, y: Floats, fitted: Floats, seen: Floats) -> tuple[Floats, Floats]:
        size = np.sqrt(fitted**2 + self._variances @ seen**2 + 1e-12)
        return np.tanh(size / 2) / (2 * size), y - 0.5


def _positive(name: str, value: float) -> float:
    if finite_number(name, value) <= 0:
        raise InputError(f"{name} must be positive; got {value!r}.")
    return float(value)
