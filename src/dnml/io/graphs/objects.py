"""Graphs that are already in memory: matrices, tables of edges, NetworkX and igraph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from dnml.errors import InputError
from dnml.io.graphs.graph import Graph, GraphOptions, require_nodes, two_sided
from dnml.io.tables.table import distinct


def is_graph_object(data: Any) -> bool:
    return hasattr(data, "is_directed") and (hasattr(data, "adjacency") or hasattr(data, "get_edgelist"))


def graph_from_object(data: Any, options: GraphOptions, name: str = "X") -> Graph:
    if hasattr(data, "get_edgelist"):
        attributes = {title: data.vs[title] for title in data.vs.attributes()}
        nodes, pairs = attributes.pop("name", range(data.vcount())), data.get_edgelist()
        values = {title: data.es[title] for title in data.es.attributes()}
    else:
        places, edges = {node: place for place, node in enumerate(data)}, list(data.edges(data=True))
        nodes, pairs = list(places), [(places[source], places[target]) for source, target, _ in edges]
        attributes = text_columns([own for _, own in data.nodes(data=True)])
        values = text_columns([own for _, _, own in edges])
    sources, targets = np.array(pairs, np.int64).reshape(-1, 2).T
    edge_values = {title: pl.Series(_texts(column), dtype=pl.String) for title, column in values.items()}
    described = {title: _texts(column) for title, column in attributes.items()}
    graph = Graph(name, distinct(_texts(nodes)), sources, targets, bool(data.is_directed()), edge_values, described)
    return with_sides(graph) if options.bipartite and options.kinds is None else graph


def with_sides(graph: Graph) -> Graph:
    """From the attribute that NetworkX or igraph uses, or else by colouring the nodes."""
    import networkx as nx

    marks = next(
        (own for title in ("bipartite", "type") if len(set(own := graph.attributes.get(title, ()))) == 2), None
    )
    if marks is not None:
        return replace(graph, sides=np.unique(marks, return_inverse=True)[1])
    bare = nx.empty_graph(len(graph.nodes))
    bare.add_edges_from(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    if not nx.is_bipartite(bare):
        raise InputError(
            f"{graph.name} has no two sides that all its edges join. Leave --bipartite out, or use --kinds."
        )
    colours = nx.bipartite.color(bare)
    return replace(graph, sides=np.array([1 - colours[node] for node in bare], np.int64))


def graph_from_matrix(
    name: str, matrix: Any, options: GraphOptions, rows: Sequence[str] = (), columns: Sequence[str] = (), first: int = 0
) -> Graph:
    """`matrix` is sparse, or an array of numbers or of text. Without names, nodes are numbered from `first`."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biufU" or (matrix.dtype.kind == "U" and not options.bipartite):
        raise InputError(f"{name} must be a matrix of real numbers, with a row and a column for each node.")
    height, width = matrix.shape
    require_nodes(name, max(height, width))
    if height != width and not options.bipartite:
        raise InputError(
            f"{name} has {height:,} rows and {width:,} columns, and an adjacency matrix must be square. If rows and "
            "columns are different things, add --bipartite; if it lists edges, add --layout edges."
        )
    if sparse.issparse(matrix):
        (cells := sparse.csr_array(matrix, dtype=float, copy=True)).sum_duplicates()
        cells.eliminate_zeros()
        (sources, targets), values = cells.tocoo().coords, pl.Series(cells.data, nan_to_null=True)
    elif matrix.dtype.kind == "U":
        sources, targets = np.nonzero(matrix != "0")
        values = pl.Series(matrix[sources, targets]).replace("", None)
    else:
        sources, targets = np.nonzero(matrix)
        values = pl.Series(matrix[sources, targets].astype(float), nan_to_null=True)
    ends = sources.astype(np.int64), targets.astype(np.int64)
    rows, columns = (
        distinct(names) or list(map(str, range(first, first + count)))
        for names, count in ((rows, height), (columns, width))
    )
    if options.bipartite:
        graph = two_sided(name, rows, columns, *ends)
    else:
        places = {node: place for place, node in enumerate(rows)}
        # Columns that carry the rows' names need not come in their order.
        order = [places[node] for node in columns] if set(rows) == set(columns) else range(width)
        graph = Graph(name, rows, ends[0], np.array(order, np.int64)[ends[1]])
    return replace(graph, edge_values={"weight": values}, is_matrix=True)


def text_columns(records: Sequence[Mapping[Any, Any]]) -> dict[str, list[str]]:
    titles = dict.fromkeys(title for record in records for title in record)
    return {str(title): _texts(record.get(title) for record in records) for title in titles}


def _texts(values: Any) -> list[str]:
    return ["" if value is None else str(value) for value in values]
