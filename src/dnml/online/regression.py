"""Sequential NML for linear regression and autoregression."""

import math
from collections import deque
from typing import Any, Literal

import numpy as np

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.errors import InputError, unknown
from dnml.online.predictor import Prediction, Predictor, finite_number, known_variance

Form = Literal["joint", "last-point", "snls"]
_FORMS = ("joint", "last-point", "snls")
_ROUNDING = 1e-13


class SNMLRegression(Predictor):
    """Sequential NML for linear regression.

    `predict(regressors)` and `update(value, regressors)` take O(features^2) time. Coding starts once the regressors
    have full rank and, if the variance is unknown, some residual is not zero.

    Parameters
    ----------
    features : int
        The number of regressors, without the intercept.
    form : {"joint", "last-point", "snls"}, default "joint"
        "joint" is the form of Rissanen and Roos (2007). "last-point" needs a known `variance`; its counterpart for an
        unknown one is "snls" (Rissanen, Roos and Myllymäki 2010).
    variance : float, optional
        The variance of the noise, if it is known.
    intercept : bool, default True
        Whether to fit a constant too.

    Attributes
    ----------
    coefficients : ndarray or None
        The least-squares fit so far, with the intercept first; None until it is unique.
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import SNMLRegression
    >>> line = SNMLRegression(1)
    >>> lengths = line.extend([1.1, 2.9, 5.2, 6.8], [[0], [1], [2], [3]])
    >>> line.coefficients.round(2).tolist(), round(line.predict([4]).location, 2)
    ([1.09, 1.94], 8.85)
    """

    def __init__(
        self, features: int, *, form: Form = "joint", variance: float | None = None, intercept: bool = True
    ) -> None:
        if form not in _FORMS:
            raise unknown("form", form, _FORMS)
        if form != "joint" and (form == "snls") != (variance is None):
            raise InputError('The form "last-point" needs a known variance, and "snls" an unknown one.')
        self._form, self._variance, self._intercept = form, known_variance(variance), bool(intercept)
        self._features = whole_number("features", features, 0)
        width = self._features + self._intercept
        # A triangular factor of [regressors, value] keeps its accuracy where an updated inverse would drift.
        self._factor = np.zeros((width, width + 1))
        self._rows, self._squares = 0, 0.0
        self._rows_at_full_rank, self._refitted_squares = 0, 0.0

    @property
    def coefficients(self) -> Floats | None:
        """The least-squares fit so far, with the intercept first; None until it is unique."""
        return (
            np.linalg.solve(self._factor[:, :-1], self._factor[:, -1]).astype(float) if self._has_full_rank() else None
        )

    def predict(self, *context: Any) -> Prediction | None:
        """The distribution of the value that goes with these regressors.

        Parameters
        ----------
        *context : float or array_like
            The `features` regressors, as one sequence or as separate numbers.

        Returns
        -------
        Prediction or None
            The distribution, or None while the predictor is starting.
        """
        _, residual, shrink = self._rotated(self._row(context, 0.0))
        return self._prediction(-residual / shrink, shrink) if self._has_full_rank() else None

    def _step(self, value: Any, *context: Any) -> float:
        y = finite_number("A value", value)
        factor, residual, shrink = self._rotated(self._row(context, y))
        length = math.nan
        if self._has_full_rank():
            if centred := self._prediction(0.0, shrink):
                length = centred.code_length(residual / shrink)
            self._rows_at_full_rank += 1
            self._refitted_squares += (residual * shrink) ** 2
        self._factor = factor
        self._rows += 1
        self._squares += residual**2
        return length

    def _prediction(self, location: float, shrink: float) -> Prediction | None:
        widening = 1 / shrink if self._form == "joint" else 1 / shrink**2
        if self._variance:
            return Prediction(location, widening * math.sqrt(self._variance))
        is_joint = self._form == "joint"
        squares, degrees = (
            (self._squares, self._rows) if is_joint else (self._refitted_squares, self._rows_at_full_rank)
        )
        if math.sqrt(squares) <= _ROUNDING * np.abs(self._factor[:, -1]).max(initial=0):
            return None
        return Prediction(location, widening * math.sqrt(squares / degrees), degrees)

    def _has_full_rank(self) -> bool:
        sizes = np.abs(self._factor[:, :-1])
        return bool((sizes.diagonal() > _ROUNDING * sizes.max(axis=0, initial=0)).all())

    def _row(self, context: tuple[Any, ...], value: float) -> Floats:
        regressors = np.asarray(context, dtype=float).ravel()
        if len(regressors) != self._features or not np.isfinite(regressors).all():
            raise InputError(f"Each value needs {self._features} finite regressors; got {regressors.tolist()}.")
        return np.concatenate([[1.0] * self._intercept, regressors, [value]])

    def _rotated(self, row: Floats) -> tuple[Floats, float, float]:
        """The factor with this row in it; e / sqrt(1 + c) for its error e and leverage c; and 1 / sqrt(1 + c)."""
        factor, shrink = self._factor.copy(), 1.0
        for j, pivot in enumerate(factor):
            if abs(row[j]) > _ROUNDING * np.abs(factor[:, j]).max():
                size = math.hypot(pivot[j], row[j])
                cosine, sine = pivot[j] / size, row[j] / size
                pivot[j:], row[j:] = cosine * pivot[j:] + sine * row[j:], cosine * row[j:] - sine * pivot[j:]
                shrink *= float(cosine)
        return factor, float(row[-1]), shrink or math.nan


class SNMLAutoregression(Predictor):
    """`SNMLRegression` on the `order` latest values.

    Higher orders start later: compare orders on the same steps.

    Parameters
    ----------
    order : int
        The number of lags, at least 0.
    form : {"joint", "last-point", "snls"}, default "joint"
        As in `SNMLRegression`.
    variance : float, optional
        The variance of the noise, if it is known.
    intercept : bool, default True
        Whether to fit a constant too.

    Attributes
    ----------
    coefficients : ndarray or None
        The intercept, if there is one, then lag 1, lag 2 and so on; None until they are unique.
    code_length : float
        The length of the values coded so far, in nats.
    coded : int
        How many values that covers.

    Examples
    --------
    >>> from dnml.online import SNMLAutoregression
    >>> series = SNMLAutoregression(1, variance=1.0, intercept=False)
    >>> series.extend([8.0, 4.0, 2.0, 1.0]).round(3).tolist()
    [nan, nan, 1.031, 0.943]
    >>> series.coefficients.round(3).tolist()
    [0.5]
    """

    def __init__(
        self, order: int, *, form: Form = "joint", variance: float | None = None, intercept: bool = True
    ) -> None:
        self._lags: deque[float] = deque(maxlen=whole_number("order", order, 0))
        self._regression = SNMLRegression(order, form=form, variance=variance, intercept=intercept)

    @property
    def coefficients(self) -> Floats | None:
        """The intercept, if there is one, then lag 1, lag 2 and so on; None until they are unique."""
        return self._regression.coefficients

    def predict(self, *context: Any) -> Prediction | None:
        """The distribution of the next value, given the latest ones.

        Parameters
        ----------
        *context
            Ignored.

        Returns
        -------
        Prediction or None
            The distribution, or None while the predictor is starting.
        """
        return self._regression.predict(*self._lags) if len(self._lags) == self._lags.maxlen else None

    def _step(self, value: Any, *context: Any) -> float:
        x = finite_number("A value", value)
        length = self._regression.update(x, *self._lags) if len(self._lags) == self._lags.maxlen else math.nan
        self._lags.appendleft(x)
        return length
