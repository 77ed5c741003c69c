"""`dnml.GaussianMixture`."""

from typing import Any

from dnml.arrays import Flags
from dnml.families.clusters.analysis import Clusters
from dnml.families.clusters.fitted import FittedClusters
from dnml.families.clusters.options import ClusterOptions
from dnml.mixture.estimator import MixtureEstimator
from dnml.mixture.spec import MixtureSpec


class GaussianMixture(ClusterOptions, MixtureEstimator):
    """Finds how many groups a table of measurements holds, each of one or more Gaussian components.

    Attributes
    ----------
    n_components_ : int
    labels_ : ndarray of shape (rows,)
    selection_ : Selection
    components_ : int
        The number of Gaussian components behind the `n_components_` groups.
    levels_ : list of dict
        Nested groupings, coarsest first, each with its `k` and `labels`.
    columns_ : list of str
        The columns used.
    covariance_ : str
        The form chosen.
    weights_ : ndarray of shape (clusters,)
    means_ : ndarray of shape (clusters, columns)
    covariances_ : ndarray of shape (clusters, columns, columns)
        For the forms without correlations, and past 150 columns, the variances alone: (clusters, columns).
    """

    def _spec(self) -> MixtureSpec:
        return Clusters(self._options())

    def atypical(self, X: Any) -> Flags:
        """True for each row that is unlike those that the model was fitted to."""
        return self._model.atypical(self._model.encode(self._table(X, reset=False)))

    def _expose(self, model: FittedClusters) -> None:
        super()._expose(model)
        self.covariance_, self.components_ = model.covariance, len(model.parts.shares)
        self.means_, self.covariances_ = model.profile
