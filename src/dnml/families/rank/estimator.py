"""`dnml.PCA`, `CCA`, `NMF`, `ConvolutiveNMF`, `TensorFactorization` and `BooleanFactorization`.

All have the attributes `n_components_`, `components_`, `columns_` and `selection_`.
"""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_array

from dnml.errors import InputError
from dnml.families.rank.fitted import FittedRank
from dnml.families.rank.options import BooleanOptions, CCAOptions, ConvolutiveOptions, NMFOptions, PCAOptions
from dnml.families.rank.transformer import Factorization
from dnml.io.matrices.matrix import Matrix, matching_matrix, matrix_of
from dnml.io.tables.frames import is_frame, table_from
from dnml.numerics.rotation import rotated


class PCA(PCAOptions, Factorization):
    """Probabilistic PCA that chooses its rank, from 0 up.

    Attributes
    ----------
    components_ : ndarray of shape (factors, columns)
        Orthonormal axes of (X - mean_) / scale_.
    mean_, scale_ : ndarray of shape (columns,)
        `scale_` is 1 under equal noise, and otherwise each column's noise deviation.
    explained_variance_ : ndarray of shape (factors,)
    noise_ : str
    noise_variance_ : ndarray of shape (columns,)
    minor_ : int
        Further factors that the code pays for, beside the major ones.
    loadings_ : ndarray of shape (factors, columns)
        Standardised, after `rotation`.
    factor_correlations_ : ndarray of shape (factors, factors)
    """

    _model_name = "pca"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """X has a row per sample, or with `n` is a correlation matrix. `sample_weight` may name a column."""
        return self._fit(X, None, sample_weight)

    def _expose(self, model: FittedRank) -> None:
        super()._expose(model)
        axes = model.factors
        self.mean_, self.scale_ = model.widened(axes.mean, model.resting), model.widened(axes.scale, 1.0)
        self.explained_variance_, self.noise_ = axes.variances, self.selection_.keys["noise"]
        self.noise_variance_ = model.widened(axes.noise * axes.scale**2, 0.0)
        keys = self.selection_.keys
        if "loadings" in keys:
            pattern, correlations = np.array(list(keys["loadings"].values())).T, keys["factor_correlations"]
        else:
            pattern, correlations = rotated(axes.loadings(), "varimax")
        self.minor_, self.factor_correlations_ = keys.get("minor", 0), correlations
        self.loadings_ = model.widened(pattern, 0.0)


class CCA(CCAOptions, Factorization):
    """Canonical correlation analysis that chooses how many factors two views share.

    The second view is y, or the columns of X that `second_view` names.

    Attributes
    ----------
    components_, y_components_ : ndarray of shape (factors, columns)
        The weights that give each view's variates.
    correlations_ : ndarray of shape (factors,)
    """

    _model_name = "cca"

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.second_view is None and y is None:
            raise InputError("CCA requires y to be passed, but the target y is None. Pass it, or set second_view.")
        return self._fit(X, _second(y) if self.second_view is None else None)

    def transform(self, X: Any, y: Any = None) -> Any:
        """The variates of X; with y, those of both views, as in scikit-learn."""
        scores, second = super().transform(X), self._model.second
        return scores if y is None else (scores, second.scores(_second(y, second.columns)))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The variates of both views, as in scikit-learn; with `second_view`, those of the first."""
        return self.fit(X, y).transform(X, y if self.second_view is None else None)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.second_view is None
        return tags

    def _expose(self, model: FittedRank) -> None:
        super()._expose(model)
        assert model.second
        self.components_, self.y_components_ = model.factors.weights, model.second.factors.weights
        self.correlations_ = self.selection_.keys["correlations"]


class NMF(NMFOptions, Factorization):
    """Non-negative matrix factorisation that chooses its rank. X is about scores @ components_ + background_.

    Attributes
    ----------
    components_ : ndarray of shape (factors, columns)
        Strongest first, each with a largest weight of 1.
    background_ : ndarray of shape (columns,)
    noise_ : str
    """

    _model_name = "nmf"

    def _expose(self, model: FittedRank) -> None:
        super()._expose(model)
        self.background_ = model.widened(model.factors.offset, model.resting)
        self.noise_ = self.selection_.keys["noise"]


class TensorFactorization(NMF):
    """Non-negative CP factorisation that chooses its rank. The first mode holds the samples.

    Attributes
    ----------
    factors_ : list of ndarray of shape (factors, size)
        One for each later mode; `transform` gives that of the first.
    components_ : ndarray of shape (factors, cells of a sample)
    minor_ : int
        Further factors that the code pays for, beside the major ones.
    """

    _model_name = "tensor"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array, tags.input_tags.two_d_array, tags.input_tags.sparse = True, False, False
        return tags

    def _expose(self, model: FittedRank) -> None:
        super()._expose(model)
        self.factors_, self.minor_ = list(model.factors.modes), self.selection_.keys.get("minor", 0)


class BooleanFactorization(BooleanOptions, Factorization):
    """Boolean matrix factorisation that chooses its rank. X holds 0 and 1, and so do the scores and `components_`."""

    _model_name = "boolean"


class ConvolutiveNMF(ConvolutiveOptions, Factorization):
    """Convolutive NMF that chooses its rank and width. Rows are in time order; scores are the motifs' onsets.

    Attributes
    ----------
    components_ : ndarray of shape (factors, width, columns)
    width_ : int
    """

    _model_name = "convolutive"

    def _expose(self, model: FittedRank) -> None:
        super()._expose(model)
        self.width_ = model.factors.patterns.shape[1]


def _second(y: Any, names: Any = None) -> Matrix:
    if is_frame(y):
        table = table_from(y, "y")
        own = [column.name for column in table.columns]
        return matching_matrix(table, names if names and set(names) <= set(own) else own)
    values = check_array(y, ensure_2d=False, ensure_all_finite="allow-nan", dtype=np.float64, input_name="y")
    matrix = matrix_of(values.reshape(len(values), -1), "y")
    return replace(matrix, columns=[f"y{j}" for j in range(len(matrix.columns))])
