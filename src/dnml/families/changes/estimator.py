"""`dnml.ChangePoints`."""

from dataclasses import replace
from typing import Any, Self

from sklearn.utils import Tags

from dnml.arrays import Ints
from dnml.families.changes.analysis import FittedChanges, analyse
from dnml.families.changes.options import ChangeOptions
from dnml.interface.column_estimator import flat_table
from dnml.interface.estimator import Estimator


class ChangePoints(ChangeOptions, Estimator):
    """The number and places of the changes in a series, with no penalty to set.

    X is a flat sequence, an array or a data frame, with its rows in time order. NaN is a blank.

    Attributes
    ----------
    n_components_ : int
        The number of changes.
    positions_ : ndarray of shape (changes,)
        The index, from 0, of each new segment's first row.
    intervals_ : ndarray of shape (changes, 2)
        The first and last position of each change's 95% interval.
    savings_ : ndarray of shape (changes,)
        The nats that each change saves.
    outliers_ : ndarray
        The rows with a value that was left out as an outlier.
    season_ : float or None
        The period that was taken out.
    labels_ : ndarray of shape (rows,)
        Each row's segment, from 0 in time order.
    selection_ : Selection
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        if (table := flat_table(X)) is None:
            table = self._table(X, reset=True)
        else:
            self.n_features_in_ = 1
            self.__dict__.pop("feature_names_in_", None)
        return self._fitted(analyse(table, self._options(), self._settings()))

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        """Each row's segment."""
        return self.fit(X).labels_

    def predict(self, X: Any) -> Ints:
        """Each row's segment in the series X, which is searched as the fitted one was."""
        model = self._model
        if (table := flat_table(X)) is None:
            table = self._table(X, reset=False)
        else:
            table = replace(table, columns=[replace(table.columns[0], name=model.columns[0])])
        return model.assign_table(table, None).labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _expose(self, model: FittedChanges) -> None:
        self.positions_, self.intervals_, self.savings_ = model.positions, model.intervals, model.savings
        self.outliers_, self.season_ = model.outliers, model.season
