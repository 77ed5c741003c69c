"""`dnml.GaussianMixture`."""

from typing import Any, Self

from sklearn.base import clone

from dnml.analyses.clusters import FittedClusters, analyse, code_length
from dnml.estimators.base import Names, Seed, Sizes
from dnml.estimators.mixture import MixtureEstimator


class GaussianMixture(MixtureEstimator):
    """A Gaussian mixture that chooses the number of clusters and the form of their covariances.

    Parameters
    ----------
    n_components : int, range or None
        The numbers of clusters to compare. None widens the range until the curve has turned.
    covariance : str
        "auto", or one or more of "full", "proportional", "tied", "diagonal", "proportional-diagonal",
        "tied-diagonal", "spherical" and "tied-spherical", with commas between. mclust's names work too.
    criterion : str
        "auto", "dnml", "dnml-soft", "dnml-robust", "dnml-published", "lsc", "aic", "bic", "icl",
        "sabic", "caic" or "cv".
    columns, ignore : list of str, optional
        The columns to use, or to leave out. By default, all that hold measurements.
    n_init : int, optional
        Fresh starts per size and form, besides those grown from neighbouring sizes.
    cv : int, optional
        Add cross-validation with this many folds to the table.
    n_jobs : int, optional
        Threads; all cores by default. The result does not depend on it.
    random_state : int, Generator, RandomState or None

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

    def __init__(
        self,
        n_components: Sizes = None,
        *,
        covariance: str = "auto",
        criterion: str = "auto",
        columns: Names = None,
        ignore: Names = None,
        n_init: int | None = None,
        cv: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance = covariance
        self.criterion = criterion
        self.columns = columns
        self.ignore = ignore
        self.n_init = n_init
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """X is an array or data frame, with NaN for a blank."""
        return self._adopt(analyse(self._table(X, reset=True), self._choice(), self._settings(), self.covariance))

    def code_length(self, X: Any, labels: Any) -> float:
        """The `dnml` of X grouped by `labels`, in nats. It needs no fit, and compares with the table's."""
        return code_length(clone(self)._table(X, reset=True), self._choice(), labels, self.covariance)

    def _expose(self, model: FittedClusters) -> None:
        super()._expose(model)
        components = model.components
        self.covariance_ = model.covariance
        self.means_ = components.means
        self.covariances_ = components.deviations**2 if components.is_diagonal else components.covariances
