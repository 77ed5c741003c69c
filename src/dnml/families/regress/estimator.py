"""`dnml.SparseRegression`."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import column_or_1d, validate_data

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.families.regress.analysis import analyse, analyse_table
from dnml.families.regress.fitted import FittedRegression, Predictions
from dnml.families.regress.inputs import Inputs, inputs_of, target_of
from dnml.families.regress.options import RegressionOptions
from dnml.interface.estimator import Estimator
from dnml.interface.request import columns_of, names_from
from dnml.io.matrices.matrix import matrix_of
from dnml.io.tables.columns import Column
from dnml.io.tables.frames import cells_from, is_frame
from dnml.io.tables.table import Table
from dnml.limits import require_rows


class SparseRegression(RegressionOptions, RegressorMixin, Estimator):
    """Linear or logistic regression that chooses its variables by code length.

    Attributes
    ----------
    n_components_ : int
    selected_ : list of str
    support_ : ndarray of shape (columns,)
        True for the selected ones of `columns_`.
    inclusion_ : ndarray of shape (columns,)
    coef_ : ndarray of shape (terms,)
        What predicts, in original units. It is 0 outside the selection, unless averaging makes a difference.
    terms_ : list of str
        The names for `coef_`: a column of numbers, or "column=category".
    intercept_ : float
    classes_ : ndarray of shape (2,)
        Only for a two-valued target.
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any) -> Self:
        """X is an array or a data frame, with NaN for a blank. y holds the target, or names a column of X."""
        if y is None:
            raise InputError("SparseRegression requires y to be passed, but the target y is None.")
        choice, categories = columns_of(self._options()), names_from(self.categories)
        if isinstance(y, str):
            table = self._table(X, reset=True)
            return self._fitted(analyse_table(table, y, self._options(), self._settings()))
        if is_frame(X) or choice.columns or choice.ignore or categories:
            inputs = inputs_of(self._table(X, reset=True), choice, categories)
        else:
            values = self._array(X, reset=True)
            inputs = Inputs(
                "X", [f"x{j}" for j in range(len(values))], values, account=[f"Using all {len(values):,} columns of X."]
            )
        column = Column(str(getattr(y, "name", None) or "y"), cells_from(column_or_1d(y, warn=True)))
        if len(column.cells) != inputs.values.shape[1]:
            raise InputError(f"X has {inputs.values.shape[1]:,} rows and y has {len(column.cells):,}; they must match.")
        require_rows("y", len(column.cells), 2)
        return self._fitted(analyse(inputs, target_of(Table("y", [column]), column), self._options(), self._settings()))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The expected target or, for a two-valued one, the likelier value."""
        found = self._predictions(X)
        predicted = self.classes_[(found.mean > 0.5).astype(int)] if self._model.classes else found.mean
        return (predicted, found.deviation) if return_std else predicted

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """(rows, 2) limits for a new target or, for a two-valued one, for the probability of `classes_[1]`."""
        return np.column_stack(self._predictions(X, level)[1:3])

    @available_if(lambda self: hasattr(self, "classes_"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        chance = self._predictions(X).mean
        return np.column_stack([1 - chance, chance])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R squared or, for a two-valued target, the share predicted rightly."""
        if self._model.classes:
            return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))
        return super().score(X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _array(self, X: Any, reset: bool) -> Floats:
        array = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan"
        )
        return np.ascontiguousarray(matrix_of(array).dense().values.T)

    def _predictions(self, X: Any, level: float = 0.95) -> Predictions:
        model = self._model
        if is_frame(X) or model.encoding.keys or len(model.columns) != self.n_features_in_:
            return model.predict(model.values_in(self._table(X, reset=False))[0], level)
        return model.predict(self._array(X, reset=False), level)

    def _expose(self, model: FittedRegression) -> None:
        terms, self.intercept_ = model.coefficients()
        self.terms_, self.coef_ = list(terms), np.array(list(terms.values()))
        self.columns_, self.selected_ = list(model.columns), [model.columns[v] for v in model.selected]
        self.support_, self.inclusion_ = np.isin(np.arange(len(model.columns)), model.selected), model.inclusion
        self.__dict__.pop("classes_", None)
        if model.classes:
            self.classes_ = np.array(model.classes)
