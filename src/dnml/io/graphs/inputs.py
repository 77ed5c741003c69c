"""Whatever a Python caller passes as a graph."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dnml.io.graphs.edge_tables import graph_from_grid, grid_of
from dnml.io.graphs.files import read_graph
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.io.graphs.objects import graph_from_matrix, graph_from_object, is_graph_object
from dnml.io.reading import Reading
from dnml.io.tables.frames import is_frame, table_from


def graph_from(X: Any, options: GraphOptions, validated: Callable[[Any], Any]) -> Graph:
    """`validated` makes a matrix of numbers of what is nothing else."""
    if isinstance(X, str | PathLike):
        return read_graph(Path(X), Reading(), options)
    if is_graph_object(X):
        return graph_from_object(X, options)
    rows, columns = [], []
    if is_frame(X):
        table = table_from(X)
        is_square = table.rows == len(table.columns) and all(column.is_numeric for column in table.columns)
        if not is_square and not (options.bipartite and len(table.columns) > 3 and not options.cells):
            return graph_from_grid("X", grid_of(table, is_typed=True), options)
        rows, columns = list(map(str, getattr(X, "index", X.columns if is_square else ()))), list(map(str, X.columns))
    if options.bipartite and np.asarray(X).dtype.kind in "UO" and np.asarray(X).ndim == 2:
        words = np.array([column.texts() for column in table_from(X).columns]).T
        return graph_from_matrix("X", words, options, rows, columns)
    return graph_from_matrix("X", validated(X), options, rows, columns)
