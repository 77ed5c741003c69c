"""`dnml.LatentClassModel`."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags

from dnml.analyses.classes import FittedClasses, analyse, code_length
from dnml.estimators.base import Names, Seed, Sizes
from dnml.estimators.mixture import MixtureEstimator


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
    n_init : int, optional
        Random starts per size, besides those grown from neighbouring sizes.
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
        n_init: int | None = None,
        cv: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.criterion = criterion
        self.columns = columns
        self.ignore = ignore
        self.n_init = n_init
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """X is an array or data frame of any labels, with NaN or None for a blank."""
        return self._adopt(analyse(self._table(X, reset=True, dtype=None), self._choice(), self._settings()))

    def code_length(self, X: Any, labels: Any) -> float:
        """The `dnml` of X grouped by `labels`, in nats. It needs no fit, and compares with the table's."""
        return code_length(clone(self)._table(X, reset=True, dtype=None), self._choice(), labels)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _expose(self, model: FittedClasses) -> None:
        super()._expose(model)
        self.categories_ = [list(names) for names in model.names]
        self.probabilities_ = model.components.probabilities

    def _decoded(self, values: np.ndarray) -> np.ndarray:
        words = np.array(
            [np.array(names, object)[codes] for names, codes in zip(self.categories_, values, strict=True)]
        )
        is_whole = all(name.lstrip("-").isdecimal() for names in self.categories_ for name in names)
        return words.astype(np.int64) if is_whole else words
