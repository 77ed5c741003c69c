"""What the estimators of a single column share."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import Tags

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.interface.estimator import Estimator
from dnml.io.spelling import Spelling
from dnml.io.tables.columns import Column
from dnml.io.tables.frames import cells_from, is_frame
from dnml.io.tables.table import Table

_SPELLING = Spelling()


class ColumnEstimator(Estimator):
    """X is a flat sequence, a series, or a table with the column in it."""

    column: str | int | None

    def score_samples(self, X: Any) -> Floats:
        """The log density of each value; NaN for a blank."""
        raise NotImplementedError

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, without its NaNs."""
        return float(np.nanmean(self.score_samples(X)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _source(self, X: Any) -> tuple[Table, str | None]:
        if (flat := flat_table(X)) is None:
            table = self._table(X, reset=True)
        else:
            table, self.n_features_in_ = flat, 1
            self.__dict__.pop("feature_names_in_", None)
        if isinstance(self.column, Integral) and 0 <= int(self.column) < len(table.columns):
            return table, table.columns[int(self.column)].name
        return table, None if self.column is None else str(self.column)

    def _values(self, X: Any) -> Floats:
        model = self._model
        if (flat := flat_table(X)) is None:
            return model.values_in(self._table(X, reset=False))
        if self.n_features_in_ > 1 and not hasattr(self, "feature_names_in_"):
            raise InputError(f"The fit was to an array of {self.n_features_in_} columns. Reshape your data to match.")
        # A flat sequence is the column itself, whatever that was called.
        return model.values_in(replace(flat, columns=[replace(flat.columns[0], name=model.columns[0])]))


def flat_table(X: Any) -> Table | None:
    """A sequence or series as a table; None for anything with two dimensions."""
    if not isinstance(X, np.ndarray) and is_frame(X):
        return None
    if (values := np.asarray(X)).ndim != 1:
        return None
    name = getattr(X, "name", None)
    column = Column(name if isinstance(name, str) and name else "x0", cells_from(values), _SPELLING)
    return Table("X", [column], is_array=True)
