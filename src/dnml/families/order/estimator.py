"""`dnml.Autoregression`."""

from typing import Any, Self

from dnml.arrays import Floats
from dnml.families.order.analysis import FittedOrder, analyse
from dnml.families.order.model.model import Forecast
from dnml.interface.column_estimator import ColumnEstimator
from dnml.interface.estimator import Sizes


class Autoregression(ColumnEstimator):
    """An autoregression that chooses its order by sequential NML. Rows are in time order, and NaN is a gap.

    Parameters
    ----------
    n_components : int, range or None
        The orders to compare. None takes 0 to min(n / 5, 10 log10 n).
    criterion : str
        "auto" (which is "snml"), "snml-forward", "aic" or "bic".
    column : str or int, optional
        By name or position. Needed if several columns would suit.
    horizon : int
        Steps of the forecast in the report.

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

    def __init__(
        self, n_components: Sizes = None, *, criterion: str = "auto", column: str | int | None = None, horizon: int = 10
    ) -> None:
        self.n_components = n_components
        self.criterion = criterion
        self.column = column
        self.horizon = horizon

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._adopt(analyse(*self._source(X), self._settings(), self.horizon))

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
