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
from dnml.interface.estimator import Estimator, Seed, Sizes
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.io.graphs.inputs import graph_from


class BlockModel(Estimator):
    """A block model of a network that chooses the number of blocks.

    Parameters
    ----------
    n_components : int, range or None
        The numbers of blocks to compare, those of all kinds together. None finds the best of any number.
    model : {"plain", "degree-corrected", "assortative", "mixed"}, optional
        By default, one of the first three is chosen for the graph.
    directed : bool, optional
        By default a graph object speaks for itself, and a matrix is directed unless symmetric or triangular.
    bipartite : bool
        Rows and columns are different things, with blocks of their own. Cells may be categories, or NaN.
    kinds : str or sequence, optional
        The node attribute that names each node's kind, or a kind for each node.
    weights : str or True, optional
        The edge attribute whose whole numbers count as multiple edges. True means "weight", or a matrix's cells.
    cells : str, optional
        With `bipartite` or `kinds`, the edge attribute that holds a category.
    criterion : str
        "auto", "dnml", "dnml-simple", "lsc", "icl", "bic" or "aic"; for the mixed model also "dnml-soft".
    n_init : int, optional
        Starts for each model.
    resamples : int, optional
        Repeat the search on this many random four fifths of the nodes, to see how stable the answer is.
    time_limit : float, optional
        Seconds after which the best answer so far is given.
    n_jobs : int, optional
        Threads; all cores by default. The result does not depend on it.
    random_state : int, Generator, RandomState or None

    Attributes
    ----------
    n_components_ : int
    labels_ : ndarray of shape (nodes,)
        With `bipartite`, a matrix's rows and then its columns.
    selection_ : Selection
    model_ : str
    nodes_ : list of str
    probabilities_ : ndarray of shape (nodes,)
        Of each node's block, given those of the others.
    block_matrix_ : ndarray of shape (blocks, blocks)
        Edges per pair of nodes. With more than two categories, a third axis holds each one's share.
    shares_ : ndarray of shape (nodes, blocks)
        Only in the mixed model.
    row_labels_, column_labels_ : ndarray
        Only with `bipartite`: the two parts of `labels_`.
    """

    def __init__(
        self,
        n_components: Sizes = None,
        *,
        model: str | None = None,
        directed: bool | None = None,
        bipartite: bool = False,
        kinds: Any = None,
        weights: str | bool | None = None,
        cells: str | None = None,
        criterion: str = "auto",
        n_init: int | None = None,
        resamples: int | None = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.model = model
        self.directed = directed
        self.bipartite = bipartite
        self.kinds = kinds
        self.weights = weights
        self.cells = cells
        self.criterion = criterion
        self.n_init = n_init
        self.resamples = resamples
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """X is a dense or sparse matrix, a NetworkX or igraph graph, a data frame of edges, or a file's path."""
        return self._adopt(analyse(*self._graph(X), self.model, self._settings()))

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).labels_

    def code_length(self, X: Any, labels: Any) -> float:
        """The `dnml` of X partitioned by `labels`, in nats, which compares with the table's.

        `labels` has an entry for each node, or is a dictionary by node, a list of communities or an igraph
        clustering. The model is `model`, or else the fitted one, or else the one that a fit to X chooses.
        """
        graph, options = clone(self)._graph(X)
        model = self.model
        if model is None and not options.is_relational:
            model = (self if hasattr(self, "model_") else clone(self).fit(X)).model_
        return code_length(graph, options, model, labels)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = not self.bipartite
        tags.input_tags.allow_nan = tags.input_tags.categorical = bool(self.bipartite)
        return tags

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
        for name in ("shares_", "row_labels_", "column_labels_"):
            if hasattr(self, name):
                delattr(self, name)
        if model.shares is not None:
            self.shares_ = model.shares
        if set(model.kinds) == {"rows", "columns"}:
            is_row = (np.array(model.kinds) == "rows")[model.labels]
            self.row_labels_, self.column_labels_ = model.labels[is_row], model.labels[~is_row]
