"""`dnml.LatentClassModel`."""

from typing import Any

from sklearn.utils import Tags

from dnml.families.classes.analysis import Classes
from dnml.interface.estimator import Names, Seed, Sizes
from dnml.mixture.estimator import MixtureEstimator
from dnml.mixture.spec import MixtureSpec


class LatentClassModel(MixtureEstimator):
    """Latent class analysis that chooses the number of classes.

    Parameters
    ----------
    n_components : int, range or None
        The numbers of classes to compare. None widens the range until the curve has turned.
    criterion : str
        "auto", "dnml", "dnml-soft", "lsc", "aic", "bic", "icl", "sabic", "caic" or "cv".
    columns, ignore : list of str, optional
        The items to use, or to leave out. By default, all the columns that hold categories.
    blrt : int, optional
        Add the bootstrap likelihood-ratio test, with this many replicates, to the table.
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
        Random starts per size, besides those grown from neighbouring sizes.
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
        The items used.
    weights_ : ndarray of shape (classes,)
    categories_ : list of list of str
        Each item's answers, commonest first.
    probabilities_ : list of ndarray of shape (classes, categories)
    """

    _dtype = None

    def __init__(
        self,
        n_components: Sizes = None,
        *,
        criterion: str = "auto",
        columns: Names = None,
        ignore: Names = None,
        blrt: int | None = None,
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
        self.criterion = criterion
        self.columns = columns
        self.ignore = ignore
        self.blrt = blrt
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _spec(self) -> MixtureSpec:
        return Classes(self.blrt)

    def _expose(self, model: Any) -> None:
        super()._expose(model)
        self.categories_ = [list(names) for names in model.names]
        self.probabilities_ = getattr(model.components, "categories", model.components).probabilities
