"""`dnml.Distribution`."""

from typing import Any, Self

from dnml.arrays import Floats
from dnml.families.distribution.analysis import FittedDistribution, analyse
from dnml.families.distribution.options import DistributionOptions
from dnml.interface.column_estimator import ColumnEstimator
from dnml.interface.request import Seed, seed_from


class Distribution(DistributionOptions, ColumnEstimator):
    """The named distribution that describes a column in the fewest nats.

    Attributes
    ----------
    family_ : str
    parameters_ : dict
    distribution_ : frozen distribution of scipy.stats
    fits_ : bool
        False if a histogram describes the column in fewer nats than any family does.
    n_components_ : int
        The number of parameters.
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`sample_weight` says how often each value occurs, or names the column of X that does."""
        return self._fitted(analyse(*self._source(X), sample_weight, self._options(), self._settings()))

    def score_samples(self, X: Any) -> Floats:
        """The log density of each value or, for a family of counts, its log probability."""
        return self._model.law.log_density(self._values(X))

    def sample(self, n_samples: int = 1, random_state: Seed = 0) -> Floats:
        return self._model.law.frozen().rvs(n_samples, random_state=seed_from(random_state))

    def _expose(self, model: FittedDistribution) -> None:
        self.family_, self.parameters_, self.distribution_ = model.law.name, model.law.parameters, model.law.frozen()
        self.fits_ = self.selection_.keys.get("fits", True)
