"""What the six rank estimators share: each is a scikit-learn transformer."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, validate_data

from dnml.analyses.rank import Request, analyse
from dnml.analyses.rank.fitted import FittedRank
from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.estimators.base import Estimator, names_from
from dnml.io.choosing import Choice
from dnml.io.frames import is_frame
from dnml.io.matrices import Matrix, matching_matrix, matrix_of
from dnml.io.table import Table


class Factorization(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    _model_name: ClassVar[str]

    def fit(self, X: Any, y: Any = None) -> Self:
        """X has a row per sample: an array with NaN for a blank, a sparse matrix or a data frame."""
        return self._fit(X, ())

    def transform(self, X: Any) -> Floats:
        """(rows, factors) scores."""
        model, source = self._model, self._source(X, reset=False)
        if isinstance(source, Matrix) and len(model.columns) < self.n_features_in_:
            source = self._table(source.dense().values, reset=False)
        return model.scores(source if isinstance(source, Matrix) else matching_matrix(source, model.columns))

    def inverse_transform(self, X: Any) -> Floats:
        """The values of `columns_` that these scores stand for."""
        model, scores = self._model, check_array(X, ensure_min_features=0, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise InputError(f"X has {scores.shape[1]} columns, and the model has {self.n_components_} factors.")
        return model.rebuild(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._model_name in ("nmf", "convolutive", "boolean")
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _fit(self, X: Any, second_view: Any) -> Self:
        given = self.get_params(deep=False)
        choice = Choice(names_from(given.get("columns")), names_from(given.get("ignore")))
        request = Request(self._model_name, given.get("noise", "auto"), given.get("max_width", 1), second_view, choice)
        return self._adopt(analyse(self._source(X, reset=True), request, self._settings()))

    def _source(self, X: Any, reset: bool) -> Table | Matrix:
        if is_frame(X):
            return self._table(X, reset=reset)
        checks = {"accept_sparse": "csr", "allow_nd": self._model_name == "tensor", "ensure_all_finite": "allow-nan"}
        return matrix_of(validate_data(self, X, reset=reset, dtype=np.float64, **checks))

    def _expose(self, model: FittedRank) -> None:
        self.columns_, self.components_ = list(model.columns), model.patterns
