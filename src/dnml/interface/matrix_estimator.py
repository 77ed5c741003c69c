"""What the estimators of a matrix of numbers share."""

from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from dnml.interface.estimator import Estimator
from dnml.io.matrices.matrix import Matrix, matching_matrix, matrix_of
from dnml.io.tables.frames import is_frame
from dnml.io.tables.table import Table


class MatrixEstimator(Estimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _source(self, X: Any, reset: bool) -> Table | Matrix:
        if is_frame(X):
            return self._table(X, reset=reset)
        checks = {"allow_nd": self.__sklearn_tags__().input_tags.three_d_array, "ensure_all_finite": "allow-nan"}
        return matrix_of(validate_data(self, X, reset=reset, dtype=np.float64, accept_sparse="csr", **checks))

    def _matching(self, X: Any) -> Matrix:
        """The fitted model's columns of new data."""
        columns, source = self._model.columns, self._source(X, reset=False)
        if isinstance(source, Matrix) and len(columns) < self.n_features_in_:
            source = self._table(source.dense().values, reset=False)
        return source if isinstance(source, Matrix) else matching_matrix(source, columns)
