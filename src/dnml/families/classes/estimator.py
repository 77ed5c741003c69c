"""`dnml.LatentClassModel`."""

from typing import Any

from sklearn.utils import Tags

from dnml.families.classes.analysis import Classes
from dnml.families.classes.options import ClassOptions
from dnml.mixture.estimator import MixtureEstimator
from dnml.mixture.spec import MixtureSpec


class LatentClassModel(ClassOptions, MixtureEstimator):
    """Latent class analysis that chooses the number of classes.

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _spec(self) -> MixtureSpec:
        return Classes(self._options())

    def _expose(self, model: Any) -> None:
        super()._expose(model)
        self.categories_ = [list(names) for names in model.names]
        self.probabilities_ = getattr(model.components, "categories", model.components).probabilities
