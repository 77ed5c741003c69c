"""What the latent class and cluster estimators share."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import DensityMixin, clone
from sklearn.utils import Tags

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.interface.estimator import Estimator
from dnml.interface.request import Seed, seed_from
from dnml.io.tables.partitions import dask_partitions, is_dask_frame
from dnml.mixture.analysis import analyse_mixture, mixture_code_length
from dnml.mixture.fitted import Memberships
from dnml.mixture.large import assignments_by_part
from dnml.mixture.spec import MixtureSpec
from dnml.search.pool import map_on_workers


class MixtureEstimator(DensityMixin, Estimator):
    random_state: Seed
    _dtype: Any = "numeric"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """X is an array or a data frame (Dask's too), with NaN for a blank. `sample_weight` may name a column."""
        settings = self._settings()
        if is_dask_frame(X):
            table = dask_partitions(X).table_or_sample(partial(map_on_workers, settings))
            self.feature_names_in_ = np.array([column.name for column in table.columns], object)
            self.n_features_in_ = len(table.columns)
        else:
            table = self._table(X, reset=True, dtype=self._dtype)
        result = analyse_mixture(self._spec(), table, sample_weight, settings)
        if result.by_part:
            self.labels_ = np.concatenate([np.asarray(part.labels, np.int16) for part in result.by_part()])
        return self._fitted(result)

    def code_length(self, X: Any, labels: Any, sample_weight: Any = None) -> float:
        """The `dnml` of X grouped by `labels`, in nats. It needs no fit, and compares with the table's."""
        table = clone(self)._table(X, reset=True, dtype=self._dtype)
        return mixture_code_length(self._spec(), table, sample_weight, labels)

    def fit_predict(self, X: Any, y: Any = None, **fit_parameters: Any) -> Ints:
        return self.fit(X, y, **fit_parameters).labels_

    def predict(self, X: Any) -> Ints:
        """Each row's most probable group, or -1 if it has no value in any column used."""
        if is_dask_frame(X):
            parts = assignments_by_part(self._model, dask_partitions(X), None)
            return np.concatenate([np.asarray(part.labels) for part in parts])
        return self._memberships(X).labels

    def predict_proba(self, X: Any) -> Floats:
        """(rows, groups) probabilities."""
        return self._memberships(X).probabilities

    def score_samples(self, X: Any) -> Floats:
        """Each row's log-likelihood."""
        return self._memberships(X).log_densities

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood per row."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1) -> tuple[np.ndarray, Ints]:
        """New rows of the columns in `columns_`, and their groups."""
        components, rng = self._model.components, np.random.default_rng(seed_from(self.random_state))
        if n_samples < 1:
            raise InputError(f"n_samples must be at least 1; got {n_samples}.")
        groups = rng.choice(len(components.shares), n_samples, p=components.shares / components.shares.sum())
        return self._model.decode(components.draw(groups, rng)).T, groups

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _expose(self, model: Any) -> None:
        self.columns_ = list(model.columns)
        self.weights_ = model.components.shares

    def _spec(self) -> MixtureSpec:
        raise NotImplementedError

    def _memberships(self, X: Any) -> Memberships:
        model = self._model
        encoded = model.encode(self._table(X, reset=False, dtype=self._dtype))
        if encoded.notes and not encoded.usable.all():
            warnings.warn(f"{' '.join(encoded.notes)} Rows with no other value get the label -1.", stacklevel=4)
        return model.memberships(encoded)
