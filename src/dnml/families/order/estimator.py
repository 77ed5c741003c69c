"""`dnml.Autoregression`."""

from typing import Any, Self

from dnml.arrays import Floats
from dnml.families.order.analysis import FittedOrder, analyse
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
    step_code_lengths_ : ndarray of shape (rows,)
        In nats; NaN for a row that was not scored.
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fitted(analyse(*self._source(X), self._options(), self._settings()))

    def predict(self, X: Any) -> Floats:
        """Each value of the series X from those before it; NaN at the start and after a gap."""
        return self._model.lags.predictions(self._values(X))

    def forecast(self, steps: int = 10, level: float = 0.95) -> Forecast:
        """The `mean`, `low` and `high` of the values that follow the fitted series."""
        return self._model.forecast(steps, level)

    def score_samples(self, X: Any) -> Floats:
        """The log density of each value, given those before it."""
        return -self._model.lags.lengths(self._values(X))

    def _expose(self, model: FittedOrder) -> None:
        self.coef_, self.intercept_ = model.lags.coefficients, model.lags.intercept
        self.noise_variance_, self.step_code_lengths_ = model.lags.deviation**2, model.step_lengths
