"""Predictors for many dimensions, whose regret grows with ln d where a Gaussian prior's grows with d."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.errors import InputError
from dnml.online.predictor import Prediction, Predictor, finite_number
from dnml.online.spike_prior import best_gap, posteriors, sweep


class SpikeMoments(NamedTuple):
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

    Parameters
    ----------
    dimensions : int
        The length of each vector.
    horizon : int
        The number of steps for which the prior is tuned.
    radius : float, default 1.0
        The largest sum of the sizes of the mean's entries for which the prior is tuned.
    variance : float, default 1.0
        The known variance of the noise.

    Attributes
    ----------
    bound : float
        The bound on the regret, in nats.
    coef_ : ndarray of shape (dimensions,)
        The posterior mean.
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import SpikeAndTailsLocation
    >>> predictor = SpikeAndTailsLocation(3, horizon=20).partial_fit([[1.0, 0.0, 0.0]] * 20)
    >>> round(float(predictor.coef_[0]), 2), round(predictor.bound, 2)
    (0.75, 7.31)
    """

    def __init__(self, dimensions: int, horizon: int, radius: float = 1.0, variance: float = 1.0) -> None:
        self._variance = _positive("variance", variance)
        super().__init__(dimensions, horizon, radius, 1 / variance)
        self._pulls, self._evidence = np.zeros(self._dimensions), 0.0

    def predict(self) -> SpikeMoments:
        """The mean and variance of each entry of the next vector.

        Returns
        -------
        SpikeMoments
            A named tuple of `mean` and `variance`, each of shape (dimensions,).
        """
        return SpikeMoments(self.coef_, self._variance + self._variances / self._scale**2)

    def partial_fit(self, X: Any) -> Self:
        """`update` with each row.

        Parameters
        ----------
        X : array_like of shape (rows, dimensions)
            The next vectors.

        Returns
        -------
        self
            This predictor.
        """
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
        """`update` with each target and row.

        Parameters
        ----------
        X : array_like of shape (rows, dimensions)
            The features.
        y : array_like of shape (rows,)
            The targets.

        Returns
        -------
        self
            This predictor.
        """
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
    """Sparse linear regression with known noise `variance` and no intercept.

    It is a valid code, but approximates the Bayes mixture, so `bound` is a guide and no guarantee. It keeps the rows,
    so a step takes time in proportion to their number.

    Parameters
    ----------
    dimensions : int
        The number of features.
    horizon : int
        The number of steps for which the prior is tuned.
    radius : float, default 1.0
        The largest sum of the coefficients' sizes for which the prior is tuned.
    variance : float, default 1.0
        The known variance of the noise.
    feature_scale : float, default 1.0
        The largest feature's size.

    Attributes
    ----------
    bound : float
        The exact mixture's bound on the regret, in nats: a guide only.
    coef_ : ndarray of shape (dimensions,)
        The posterior mean.
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import SpikeAndTailsRegression
    >>> model = SpikeAndTailsRegression(2, horizon=20).partial_fit([[1, 0], [0, 1]] * 10, [1.0, 0.0] * 10)
    >>> round(model.predict([1, 0]).location, 2)
    0.65
    """

    def __init__(
        self, dimensions: int, horizon: int, radius: float = 1.0, variance: float = 1.0, feature_scale: float = 1.0
    ) -> None:
        self._variance = _positive("variance", variance)
        super().__init__(dimensions, horizon, radius, 1 / variance, feature_scale)

    def predict(self, x: Any) -> Prediction:
        """The distribution of the target that goes with these features.

        Parameters
        ----------
        x : array_like of shape (dimensions,)
            The features of the next row.

        Returns
        -------
        Prediction
            A normal distribution.
        """
        mean, variance = self._moments(x)
        return Prediction(mean, math.sqrt(self._variance + variance))

    def _length(self, y: float, mean: float, variance: float) -> float:
        return Prediction(mean, math.sqrt(self._variance + variance)).code_length(y)

    def _quadratic(self, y: Floats, fitted: Floats, seen: Floats) -> tuple[Floats, Floats]:
        return np.full(len(y), 1 / self._variance), y / self._variance


class SpikeAndTailsLogistic(_SpikeAndTailsModel):
    """Logistic regression of a target of 0 and 1; otherwise as `SpikeAndTailsRegression`.

    Parameters
    ----------
    dimensions : int
        The number of features.
    horizon : int
        The number of steps for which the prior is tuned.
    radius : float, default 1.0
        The largest sum of the coefficients' sizes for which the prior is tuned.
    feature_scale : float, default 1.0
        The largest feature's size.

    Attributes
    ----------
    bound : float
        The exact mixture's bound on the regret, in nats: a guide only.
    coef_ : ndarray of shape (dimensions,)
        The posterior mean.
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import SpikeAndTailsLogistic
    >>> model = SpikeAndTailsLogistic(2, horizon=20).partial_fit([[1, 0], [-1, 0]] * 10, [1, 0] * 10)
    >>> round(model.predict([1, 0]), 2)
    0.85
    """

    def __init__(self, dimensions: int, horizon: int, radius: float = 1.0, feature_scale: float = 1.0) -> None:
        super().__init__(dimensions, horizon, radius, 0.25, feature_scale)

    def predict(self, x: Any) -> float:
        """The probability of 1.

        Parameters
        ----------
        x : array_like of shape (dimensions,)
            The features of the next row.

        Returns
        -------
        float
            The probability that this row's target is 1.
        """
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
