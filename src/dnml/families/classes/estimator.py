"""`dnml.LatentClassModel`."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from dnml.arrays import Floats
from dnml.families.classes.analysis import Classes
from dnml.families.classes.options import ClassOptions
from dnml.mixture.estimator import MixtureEstimator
from dnml.mixture.spec import MixtureSpec


class LatentClassModel(ClassOptions, MixtureEstimator):
    """Latent class analysis that chooses the number of classes, and whether a continuum describes people better.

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
    structure_ : str
        "classes", "continuum" or "both".
    traits_ : int
    loadings_ : ndarray of shape (items, traits)
    """

    _dtype = None

    def trait_scores(self, X: Any) -> Floats:
        """(rows, traits) posterior means, on a scale with mean 0 and standard deviation 1 within each class."""
        found = self._memberships(X)
        return found.traits[0] if found.traits else np.zeros((len(found.labels), 0))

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
        self.structure_ = self.selection_.keys.get("structure", "classes")
        self.traits_ = self.selection_.keys.get("traits", 0)
        self.loadings_ = model.components.loadings if self.traits_ else np.zeros((len(self.columns_), 0))
