"""`dnml.GraphicalModel`."""

from typing import Any, Self

import numpy as np

from dnml.arrays import Floats
from dnml.families.dependencies.analysis import analyse
from dnml.families.dependencies.fitted import FittedGraph
from dnml.families.dependencies.options import DependencyOptions
from dnml.interface.matrix_estimator import MatrixEstimator
from dnml.interface.request import columns_of
from dnml.io.matrices.matrix import chosen_matrix


class GraphicalModel(DependencyOptions, MatrixEstimator):
    """A Gaussian graphical model that chooses its edges by code length.

    Attributes
    ----------
    n_components_ : int
        The number of edges.
    edges_ : list of (str, str)
        Strongest first.
    precision_, covariance_, partial_correlations_ : ndarray of shape (columns, columns)
        Over `columns_`, in their units. A constant or duplicate column has no edges.
    location_ : ndarray of shape (columns,)
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """X is an array or a data frame, with NaN for a blank."""
        matrix = chosen_matrix(self._source(X, reset=True), columns_of(self._options()), shapes=())
        return self._fitted(analyse(matrix, self._options(), self._settings()))

    def score_samples(self, X: Any) -> Floats:
        """The log density of each row's observed cells."""
        return self._model.log_densities(self._matching(X))

    def score(self, X: Any, y: Any = None) -> float:
        return float(self.score_samples(X).mean())

    def _expose(self, model: FittedGraph) -> None:
        units = np.outer(model.deviations, model.deviations)
        self.columns_, self.location_ = list(model.columns), model.mean
        self.precision_ = model.widened(model.precision) / units
        self.covariance_ = model.widened(np.linalg.inv(model.precision).astype(float)) * units
        self.partial_correlations_ = model.partial_correlations()
        self.edges_ = [(first, second) for first, second in self.selection_.keys["edges"]]
