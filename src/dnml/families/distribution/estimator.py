"""`dnml.Distribution`."""

from typing import Any, Self

from dnml.arrays import Floats
from dnml.families.distribution.analysis import FittedDistribution, analyse
from dnml.interface.column_estimator import ColumnEstimator
from dnml.interface.estimator import Names, Seed, names_from, seed_from


class Distribution(ColumnEstimator):
    """The named distribution that describes a column in the fewest nats.

    Parameters
    ----------
    families : list of str, optional
        Some of "normal", "laplace", "exponential", "gamma", "weibull", "log-normal", "poisson" and "geometric".
    criterion : str
        "auto" (which is "nml"), "aic" or "bic".
    column : str or int, optional
        By name or position. Needed if several columns would suit.

    Attributes
    ----------
    family_ : str
    parameters_ : dict
    distribution_ : frozen distribution of scipy.stats
    n_components_ : int
        The number of parameters.
    selection_ : Selection
    """

    def __init__(self, families: Names = None, *, criterion: str = "auto", column: str | int | None = None) -> None:
        self.families = families
        self.criterion = criterion
        self.column = column

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._adopt(analyse(*self._source(X), self._settings(), names_from(self.families)))

    def score_samples(self, X: Any) -> Floats:
        """The log density of each value or, for a family of counts, its log probability."""
        return self._model.law.log_density(self._values(X))

    def sample(self, n_samples: int = 1, random_state: Seed = 0) -> Floats:
        return self._model.law.frozen().rvs(n_samples, random_state=seed_from(random_state))

    def _expose(self, model: FittedDistribution) -> None:
        self.family_, self.parameters_, self.distribution_ = model.law.name, model.law.parameters, model.law.frozen()
