"""What the six rank estimators share: each is a scikit-learn transformer."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.families.rank.analysis import analyse
from dnml.families.rank.fitted import FittedRank
from dnml.families.rank.options import RankOptions
from dnml.families.rank.questionnaire import in_numbers
from dnml.interface.matrix_estimator import MatrixEstimator
from dnml.io.matrices.matrix import Matrix
from dnml.io.tables.table import Table


class Factorization(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MatrixEstimator):
    _model_name: ClassVar[str]

    def fit(self, X: Any, y: Any = None) -> Self:
        """X has a row per sample: an array with NaN for a blank, a sparse matrix or a data frame."""
        return self._fit(X, None)

    def transform(self, X: Any) -> Floats:
        """(rows, factors) scores."""
        return self._model.scores(self._matching(X))

    def inverse_transform(self, X: Any) -> Floats:
        """The values of `columns_` that these scores stand for."""
        model, scores = self._model, check_array(X, ensure_min_features=0, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise InputError(f"X has {scores.shape[1]} columns, and the model has {self.n_components_} factors.")
        return model.rebuild(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self._model_name in ("nmf", "convolutive", "boolean")
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _fit(self, X: Any, second: Matrix | None, weights: Any = None) -> Self:
        options = RankOptions(model=self._model_name, **vars(self._options()))
        return self._fitted(analyse(self._source(X, reset=True), options, self._settings(), second, weights))

    def _source(self, X: Any, reset: bool) -> Table | Matrix:
        source = super()._source(X, reset)
        return source if reset or isinstance(source, Matrix) else in_numbers(source, self._model.scales or {})

    def _expose(self, model: FittedRank) -> None:
        self.columns_, self.components_ = list(model.columns), model.patterns
