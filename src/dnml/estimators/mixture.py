"""What the latent class and cluster estimators share."""

from typing import Any

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils import Tags

from dnml.analyses.mixtures import Memberships
from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.estimators.base import Estimator, Names, Seed, names_from, seed_from
from dnml.io.choosing import Choice


class MixtureEstimator(DensityMixin, Estimator):
    columns: Names
    ignore: Names
    random_state: Seed
    _dtype: Any = "numeric"

    def fit_predict(self, X: Any, y: Any = None, **fit_parameters: Any) -> Ints:
        return self.fit(X, y, **fit_parameters).labels_

    def predict(self, X: Any) -> Ints:
        """Each row's most probable group, or -1 if it has no value in any column used."""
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
        groups = rng.choice(len(components.shares), n_samples, p=components.shares)
        return self._decoded(components.draw(groups, rng)).T, groups

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _expose(self, model: Any) -> None:
        self.columns_ = list(model.columns)
        self.weights_ = model.components.shares

    def _decoded(self, values: np.ndarray) -> np.ndarray:
        return values

    def _choice(self) -> Choice:
        return Choice(names_from(self.columns), names_from(self.ignore))

    def _memberships(self, X: Any) -> Memberships:
        model = self._model
        return model.memberships(model.encode(self._table(X, reset=False, dtype=self._dtype)))
