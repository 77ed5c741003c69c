"""`dnml.BlockModel`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from dnml.arrays import Ints
from dnml.errors import InputError
from dnml.families.blocks.analysis import analyse, code_length
from dnml.families.blocks.fitted import FittedBlocks
from dnml.families.blocks.input import weighing_of
from dnml.families.blocks.options import BlockOptions
from dnml.interface.estimator import Estimator
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.io.graphs.inputs import graph_from


class BlockModel(BlockOptions, Estimator):
    """A block model of a network that chooses the number of blocks.

    Attributes
    ----------
    n_components_ : int
    labels_ : ndarray of shape (nodes,)
        With `bipartite`, a matrix's rows and then its columns.
    selection_ : Selection
    levels_ : list of dict
        The `k` and the `labels` of each level, coarsest first. Not in the mixed and relational models.
    model_ : str
    nodes_ : list of str
    probabilities_ : ndarray of shape (nodes,)
        Of each node's block, given those of the others.
    block_matrix_ : ndarray of shape (blocks, blocks)
        Edges per pair of nodes. With more than two categories, a third axis holds each one's share.
    weight_matrix_ : ndarray of shape (blocks, blocks)
        The mean weight of those edges; NaN where there are none. Only with weights that are amounts.
    shares_ : ndarray of shape (nodes, blocks)
        Only in the mixed model.
    row_labels_, column_labels_ : ndarray
        Only with `bipartite`: the two parts of `labels_`.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """X is a dense or sparse matrix, a NetworkX or igraph graph, a data frame of edges, or a file's path."""
        graph, options = self._graph(X)
        weighing = weighing_of(graph, options, self.weight_kind, self._may_weigh)
        return self._fitted(analyse(graph, options, weighing, self.model, self._settings()))

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).labels_

    def code_length(self, X: Any, labels: Any) -> float:
        """The `dnml` of X partitioned by `labels`, in nats, which compares with the table's.

        `labels` has an entry for each node, or is a dictionary by node, a list of communities or an igraph
        clustering. The model is `model`, or else the fitted one, or else the one that a fit to X chooses.
        """
        graph, options = clone(self)._graph(X)
        if self.model is not None and not hasattr(self, "model_"):
            return code_length(graph, options, weighing_of(graph, options, self.weight_kind, False), self.model, labels)
        fitted = (self if hasattr(self, "model_") else clone(self).fit(X))._model
        return code_length(graph, options, fitted.weighing, self.model or fitted.model, labels)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = not self.bipartite
        tags.input_tags.positive_only = not (self.bipartite or self.weights or self._may_weigh)
        tags.input_tags.allow_nan = tags.input_tags.categorical = bool(self.bipartite)
        return tags

    @property
    def _may_weigh(self) -> bool:
        return self.model is None and self.criterion == "auto" and self.weights is None

    def _graph(self, X: Any) -> tuple[Graph, GraphOptions]:
        is_listed = self.kinds is not None and not isinstance(self.kinds, str)
        weights = "weight" if self.weights is True else self.weights or None
        options = GraphOptions(self.directed, self.bipartite, "kind" if is_listed else self.kinds, weights, self.cells)
        checks = {"ensure_all_finite": "allow-nan" if self.bipartite else True, "ensure_min_samples": 2}
        graph = graph_from(X, options, lambda X: validate_data(self, X, accept_sparse="csr", **checks))
        if is_listed and len(self.kinds) != len(graph.nodes):
            raise InputError(f"kinds must have one entry for each of the {len(graph.nodes):,} nodes.")
        return replace(graph, attributes={"kind": list(map(str, self.kinds))}) if is_listed else graph, options

    def _expose(self, model: FittedBlocks) -> None:
        self.model_, self.nodes_ = model.model, list(model.nodes)
        self.probabilities_, self.block_matrix_ = model.sure, model.rates
        for name in ("shares_", "weight_matrix_", "row_labels_", "column_labels_"):
            if hasattr(self, name):
                delattr(self, name)
        if model.shares is not None:
            self.shares_ = model.shares
        if model.weights is not None:
            self.weight_matrix_ = model.weights.amounts
        if not self.selection_.hierarchy and hasattr(self, "levels_"):
            del self.levels_
        if set(model.kinds) == {"rows", "columns"}:
            is_row = (np.array(model.kinds) == "rows")[model.labels]
            self.row_labels_, self.column_labels_ = model.labels[is_row], model.labels[~is_row]
