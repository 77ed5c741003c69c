"""`dnml.SparseRegression` and `dnml.SparseClassifier`."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from dnml.arrays import Floats
from dnml.errors import InputError, listing, unknown
from dnml.families.regress.analysis import analyse, split_table
from dnml.families.regress.fitted import FittedRegression, Predictions
from dnml.families.regress.inputs import Inputs, Target, inputs_of, target_of
from dnml.families.regress.options import MIXTURE, TWO_PART, RegressionOptions, SubsetOptions
from dnml.interface.estimator import Estimator
from dnml.interface.request import columns_of, names_from
from dnml.io.matrices.matrix import matrix_of
from dnml.io.tables.columns import Column
from dnml.io.tables.frames import cells_from, is_frame
from dnml.io.tables.table import Table
from dnml.limits import require_rows


class _SubsetEstimator(Estimator):
    intercept_: Any

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """(rows, 2) limits for a new target or, for a two-valued one, for the probability of `classes_[1]`."""
        return np.column_stack(self._predictions(X, level)[1:3])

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

    def _data(self, X: Any, y: Any) -> tuple[Inputs, Target]:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        options = self._options()
        if isinstance(y, str):
            return split_table(self._table(X, reset=True), y, options)
        choice, categories = columns_of(options), names_from(options.categories)
        if is_frame(X) or choice.columns or choice.ignore or categories:
            inputs = inputs_of(self._table(X, reset=True), choice, categories)
        else:
            values = self._array(X, reset=True)
            inputs = Inputs(
                "X", [f"x{j}" for j in range(len(values))], values, account=[f"Using all {len(values):,} columns of X."]
            )
        name, y = str(getattr(y, "name", None) or "y"), column_or_1d(y, warn=True)
        if len(y) != inputs.values.shape[1]:
            raise InputError(f"X has {inputs.values.shape[1]:,} rows and y has {len(y):,}; they must match.")
        require_rows("y", len(y), 2)
        return inputs, self._target(name, y)

    def _target(self, name: str, y: Any) -> Target:
        column = Column(name, cells_from(y))
        return target_of(Table("y", [column]), column)


class SparseRegression(RegressionOptions, RegressorMixin, _SubsetEstimator):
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
        return self._fitted(analyse(*self._data(X, y), self._options(), self._settings()))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The expected target or, for a two-valued one, the likelier value."""
        found = self._predictions(X)
        predicted = self.classes_[(found.mean > 0.5).astype(int)] if self._model.classes else found.mean
        return (predicted, found.deviation) if return_std else predicted

    @available_if(lambda self: hasattr(self, "classes_"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        chance = self._predictions(X).mean
        return np.column_stack([1 - chance, chance])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R squared or, for a two-valued target, the share predicted rightly."""
        if self._model.classes:
            return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))
        return super().score(X, y, sample_weight)


class SparseClassifier(SubsetOptions, ClassifierMixin, _SubsetEstimator):
    """Logistic regression for two classes that chooses its variables by code length.

    Attributes
    ----------
    n_components_ : int
    classes_ : ndarray of shape (2,)
    selected_ : list of str
    support_ : ndarray of shape (columns,)
        True for the selected ones of `columns_`.
    inclusion_ : ndarray of shape (columns,)
    coef_ : ndarray of shape (1, terms)
        Log-odds of `classes_[1]`. It is 0 outside the selection, unless averaging makes a difference.
    terms_ : list of str
        The names for `coef_`: a column of numbers, or "column=category".
    intercept_ : ndarray of shape (1,)
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any) -> Self:
        """X is an array or a data frame, with NaN for a blank. y holds the classes, or names a column of X."""
        if self.method not in ("auto", MIXTURE, TWO_PART):
            raise unknown("method for classes", self.method, (MIXTURE, TWO_PART))
        inputs, target = self._data(X, y)
        if not target.classes:
            raise InputError(f"The target {target.name!r} has more than two values. Use SparseRegression.")
        result = analyse(inputs, target, self._options(), self._settings())
        return self._fitted(replace(result, estimator="SparseClassifier"))

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of `classes_[1]`."""
        return self._predictions(X).linear

    def predict(self, X: Any) -> Any:
        """The likelier class."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        return -np.logaddexp(0, np.outer(self.decision_function(X), [1, -1]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _target(self, name: str, y: Any) -> Target:
        """The labels stay exactly as given, since scikit-learn's scorers compare them with `classes_`."""
        is_known = np.array([_is_label(value) for value in y])
        labels = np.array(y[is_known].tolist())
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported. The target {name!r} has {len(classes):,} classes: "
                f"{listing(classes)}. Merge them into two, or use scikit-learn's OneVsRestClassifier."
            )
        if len(classes) < 2:
            raise InputError(f"The target {name!r} has {'1 class' if len(classes) else 'only blanks'}, and needs two.")
        values = np.full(len(y), np.nan)
        values[is_known] = codes
        return Target(name, values, classes.tolist())

    def _expose(self, model: FittedRegression) -> None:
        super()._expose(model)
        self.coef_, self.intercept_ = self.coef_[None], np.array([self.intercept_])


def _is_label(value: Any) -> bool:
    """None, NaN and pandas' NA are blanks."""
    return isinstance(value, str | Real | np.bool_) and value == value
