"""`dnml.HiddenMarkovModel`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags

from dnml.arrays import Floats, Ints
from dnml.families.states.analysis import analyse, path_code_length
from dnml.families.states.fitted import Decoded, FittedStates
from dnml.families.states.options import StateOptions
from dnml.interface.column_estimator import flat_table
from dnml.interface.estimator import Estimator
from dnml.io.tables.table import Table


class HiddenMarkovModel(StateOptions, Estimator):
    """A hidden Markov model that chooses its number of states. On a panel, it is latent transition analysis.

    Attributes
    ----------
    n_components_ : int
        The number of states.
    labels_ : ndarray of shape (rows,)
        Each row's most probable state.
    selection_ : Selection
    columns_ : list of str
        The columns that the states emit.
    transitions_ : ndarray of shape (states, states)
        From the state of a row to that of a column.
    initial_ : ndarray of shape (states,)
        The probabilities at the opening of a sequence.
    dwell_times_ : ndarray of shape (states,)
        The mean steps of one stay.
    shares_ : ndarray of shape (states,)
    means_, deviations_ : ndarray of shape (states, columns)
        NaN for a column of categories.
    categories_ : list of list of str
        Each column's answers, commonest first; none for a measurement or count.
    probabilities_ : list of ndarray of shape (states, categories)
    components_ : int
        The number of components behind the states.
    autoregression_ : dict
        By column, the share of the last value that carries over. Empty if the code is shorter without.
    """

    def fit(self, X: Any, y: Any = None, *, lengths: Any = None) -> Self:
        """X is a series, an array or a data frame, with NaN for a blank.

        Several sequences are told apart by the column `sequence`, or follow each other with these `lengths`.
        """
        table = self._source(X, reset=True)
        return self._fitted(analyse(table, self._options(), self._settings(), _lengths(table, y, lengths)))

    def fit_predict(self, X: Any, y: Any = None, *, lengths: Any = None) -> Ints:
        return self.fit(X, y, lengths=lengths).labels_

    def predict(self, X: Any, lengths: Any = None) -> Ints:
        """Each row's most probable state, given its whole sequence."""
        found = self._decoded(X, lengths)
        return found.labels[found.steps.of_rows]

    def predict_proba(self, X: Any, lengths: Any = None) -> Floats:
        """(rows, states) probabilities."""
        found = self._decoded(X, lengths)
        return found.probabilities[found.steps.of_rows]

    def score(self, X: Any, y: Any = None, *, lengths: Any = None) -> float:
        """The mean log-likelihood per row."""
        table = self._source(X, reset=False)
        return float(self._model.decode(table, _lengths(table, y, lengths)).log_likelihood / table.rows)

    def code_length(self, X: Any, labels: Any, lengths: Any = None) -> float:
        """The `dnml` of X with these states, in nats, without mixtures or an autoregression. It needs no fit."""
        return path_code_length(clone(self)._source(X, reset=True), self._options(), labels, lengths)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _decoded(self, X: Any, lengths: Any) -> Decoded:
        model: FittedStates = self._model
        return model.decode(self._source(X, reset=False), lengths)

    def _source(self, X: Any, *, reset: bool) -> Table:
        if (flat := flat_table(X)) is None:
            return self._table(X, reset=reset, dtype=None)
        if reset:
            self.n_features_in_ = 1
            self.__dict__.pop("feature_names_in_", None)
            return flat
        return replace(flat, columns=[replace(flat.columns[0], name=self._model.emitted[0])])

    def _expose(self, model: FittedStates) -> None:
        chain, profiles = model.chain, model.profiles
        self.columns_ = list(model.emitted)
        self.transitions_, self.initial_, self.dwell_times_ = chain.transitions, chain.chances[-1], chain.dwell_times
        self.shares_, self.means_, self.deviations_ = profiles.shares, profiles.means, profiles.deviations
        self.categories_, self.probabilities_ = [list(own) for own in model.names], list(profiles.answers)
        self.autoregression_ = model.carry
        self.components_ = int(chain.weights.any(axis=0).sum())


def _lengths(table: Table, y: Any, lengths: Any) -> Any:
    """hmmlearn takes the lengths second, where scikit-learn has a value for each row."""
    return y if lengths is None and y is not None and np.shape(y)[:1] != (table.rows,) else lengths
