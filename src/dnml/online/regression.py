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
    """`predict(regressors)` and `update(value, regressors)`, in O(features^2) time.

    "joint" is the form of Rissanen and Roos (2007). "last-point" needs a known `variance`; its counterpart for an
    unknown one is "snls" (Rissanen, Roos and Myllymäki 2010). Coding starts once the regressors have full rank and,
    if the variance is unknown, some residual is not zero.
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
    """`SNMLRegression` on the `order` latest values. Higher orders start later: compare orders on the same steps."""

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
        return self._regression.predict(*self._lags) if len(self._lags) == self._lags.maxlen else None

    def _step(self, value: Any, *context: Any) -> float:
        x = finite_number("A value", value)
        length = self._regression.update(x, *self._lags) if len(self._lags) == self._lags.maxlen else math.nan
        self._lags.appendleft(x)
        return length
