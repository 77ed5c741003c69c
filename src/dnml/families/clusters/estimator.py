"""`dnml.GaussianMixture`."""

from dnml.families.clusters.analysis import Clusters
from dnml.families.clusters.fitted import FittedClusters
from dnml.interface.estimator import Names, Seed, Sizes, names_from
from dnml.mixture.estimator import MixtureEstimator
from dnml.mixture.spec import MixtureSpec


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
    transforms, outliers : bool
        Let the code length choose a power or logarithm for each column, and a background of outliers.
    categories, counts : list of str, optional
        Columns to model as categories, or as Poisson counts, beside the measurements.
    select_variables : bool
        Choose the columns that separate the groups, together with their number.
    covariates, outcomes : list of str, optional
        Columns of X, kept out of the fit, to relate to the groups with a three-step correction.
    compare : str, optional
        A column of X, kept out of the fit, to cross-tabulate with the groups.
    weight_kind : {"auto", "counts", "sampling"}
        What `sample_weight` means. "auto" takes whole numbers as counts.
    resamples : int, optional
        Repeat the search on this many resamples, to see how stable the answer is.
    time_limit : float, optional
        Seconds after which the best answer so far is given, marked as partial.
    n_init : int, optional
        Fresh starts per size and form, besides those grown from neighbouring sizes.
    n_folds : int, optional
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
        transforms: bool = False,
        outliers: bool = False,
        categories: Names = None,
        counts: Names = None,
        select_variables: bool = False,
        covariates: Names = None,
        outcomes: Names = None,
        compare: Names = None,
        weight_kind: str = "auto",
        resamples: int | None = None,
        time_limit: float | None = None,
        n_init: int | None = None,
        n_folds: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance = covariance
        self.criterion = criterion
        self.columns = columns
        self.ignore = ignore
        self.transforms = transforms
        self.outliers = outliers
        self.categories = categories
        self.counts = counts
        self.select_variables = select_variables
        self.covariates = covariates
        self.outcomes = outcomes
        self.compare = compare
        self.weight_kind = weight_kind
        self.resamples = resamples
        self.time_limit = time_limit
        self.n_init = n_init
        self.n_folds = n_folds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _spec(self) -> MixtureSpec:
        discrete = names_from(self.categories), names_from(self.counts)
        return Clusters(self.covariance, self.transforms, self.outliers, *discrete)

    def _expose(self, model: FittedClusters) -> None:
        super()._expose(model)
        gaussian = model.gaussian
        self.covariance_ = model.covariance
        self.means_ = model.means
        self.covariances_ = gaussian.deviations**2 if gaussian.is_diagonal else gaussian.covariances
