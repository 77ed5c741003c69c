"""`dnml.GaussianMixture`."""

from dnml.families.clusters.analysis import Clusters
from dnml.families.clusters.fitted import FittedClusters
from dnml.families.clusters.options import ClusterOptions
from dnml.mixture.estimator import MixtureEstimator
from dnml.mixture.spec import MixtureSpec


class GaussianMixture(ClusterOptions, MixtureEstimator):
    """A Gaussian mixture that chooses the number of clusters and the form of their covariances.

    Attributes
    ----------
    n_components_ : int
    labels_ : ndarray of shape (rows,)
    selection_ : Selection
    columns_ : list of str
        The columns used.
    covariance_ : str
        The form chosen.
    weights_ : ndarray of shape (clusters,)
    means_ : ndarray of shape (clusters, columns)
    covariances_ : ndarray of shape (clusters, columns, columns)
        For the forms without correlations, the variances alone: (clusters, columns).
    """

    def _spec(self) -> MixtureSpec:
        return Clusters(self._options())

    def _expose(self, model: FittedClusters) -> None:
        super()._expose(model)
        gaussian = model.gaussian
        self.covariance_ = model.covariance
        self.means_ = model.means
        self.covariances_ = gaussian.deviations**2 if gaussian.is_diagonal else gaussian.covariances
