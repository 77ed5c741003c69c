"""`dnml.Autoregression`."""

from collections.abc import Mapping
from typing import Any, Self

from dnml.arrays import Floats
from dnml.families.order.analysis import analyse
from dnml.families.order.fitted import FittedOrder
from dnml.families.order.model.model import Forecast
from dnml.families.order.options import OrderOptions
from dnml.interface.column_estimator import ColumnEstimator


class Autoregression(OrderOptions, ColumnEstimator):
    """An autoregression that chooses its order by sequential NML. Rows are in time order, and NaN is a gap.

    Attributes
    ----------
    n_components_ : int
        The order.
    coef_ : ndarray of shape (order,)
        For lag 1, lag 2 and so on.
    intercept_, noise_variance_ : float
    season_ : float or None
        The period of the strongest season, in rows.
    seasons_ : list of float
    trend_ : float or None
        The slope per row. With a season or a trend, the lags describe what those leave.
    sequences_ : list of str or None
        The names of the series, in the order of the forecast's rows.
    step_code_lengths_ : ndarray of shape (rows,)
        In nats; NaN for a row that was not scored.
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fitted(analyse(*self._source(X), self._options(), self._settings()))

    def predict(self, X: Any) -> Floats:
        """Each value of the series X from those before it; NaN at the start and after a gap."""
        return self._per_row(X)["predicted"]

    def forecast(self, steps: int = 10, level: float = 0.95) -> Forecast:
        """The `mean`, `low` and `high` of the values that follow the fitted series; by row, with sequences."""
        return self._model.forecast(steps, level)

    def score_samples(self, X: Any) -> Floats:
        """The log density of each value, given those before it."""
        return -self._per_row(X)["code_length"]

    def _per_row(self, X: Any) -> Mapping[str, Floats]:
        if self._model.has_sequences:
            return self._model.assign_table(self._table(X, reset=False), None).values
        return self._model.assignment(self._values(X), None).values

    def _expose(self, model: FittedOrder) -> None:
        self.coef_, self.intercept_ = model.lags.coefficients, model.lags.intercept
        self.noise_variance_, self.step_code_lengths_ = model.lags.deviation**2, model.step_lengths
        pattern = model.baseline.pattern
        self.season_, self.seasons_, self.trend_ = model.season, pattern.periods, pattern.slope or None
        self.sequences_ = list(model.names) if model.has_sequences else None
