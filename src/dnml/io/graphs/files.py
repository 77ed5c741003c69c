"""Any file that holds a graph."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dnml.errors import InputError
from dnml.io.graphs.edge_lists import parse_grid
from dnml.io.graphs.edge_tables import graph_from_grid, grid_of
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.io.graphs.markup import parse_markup
from dnml.io.graphs.objects import graph_from_matrix, graph_from_object, with_sides
from dnml.io.graphs.pajek import parse_pajek
from dnml.io.matrices.files import load_matrix, parse_matrix
from dnml.io.reading import Reading
from dnml.io.sources import format_of, name_of, read_text
from dnml.io.tables.files import TABLE_FORMATS, WORKBOOKS, read_table

_SIGNATURES = {
    ".mtx": r"\A\s*%+MatrixMarket",
    ".graphml": r"<graphml",
    ".gexf": r"<gexf",
    ".gml": r"^\s*graph\s*\[",
    ".net": r"^\s*\*vertices\s",
}


def read_graph(path: Path, reading: Reading, options: GraphOptions) -> Graph:
    name, suffix = name_of(path), format_of(path)
    if suffix in TABLE_FORMATS:
        return graph_from_grid(
            name, grid_of(read_table(path, reading), suffix not in WORKBOOKS), options, reading.header
        )
    if suffix in (".npy", ".npz"):
        return graph_from_matrix(name, load_matrix(path), options, first=1)
    text = read_text(path, reading.encoding)
    flags = re.IGNORECASE | re.MULTILINE
    suffix = next((known for known, sign in _SIGNATURES.items() if re.search(sign, text[:20_000], flags)), suffix)
    if suffix == ".mtx":
        return graph_from_matrix(name, parse_matrix(name, text.encode(), suffix), options, first=1)
    if suffix not in _SIGNATURES:
        return graph_from_grid(name, parse_grid(name, text, reading), options, reading.header)
    import networkx as nx

    try:
        if suffix == ".gml":
            return _with_default_weight(graph_from_object(_gml(text), options, name))
        graph, arcs = (parse_pajek if suffix == ".net" else parse_markup)(name, text)
        graph = _with_default_weight(graph).with_arcs(arcs, options)
        return with_sides(graph) if options.bipartite and options.kinds is None and graph.sides is None else graph
    except InputError:
        raise
    except (
        nx.NetworkXError, SyntaxError, ValueError, LookupError, TypeError, AttributeError, OverflowError,
        RecursionError, OSError, EOFError,
    ) as error:  # fmt: skip
        raise InputError(f"{name} is not a valid {suffix} file ({error}). Save it again, or as an edge list.") from None


def with_nodes(graph: Graph, path: Path, id_name: str | None, encoding: str | None) -> Graph:
    """A node table's IDs are in the column `id_name`, or else in the one that names most of the graph's nodes."""
    name, known = name_of(path), set(graph.nodes)
    if format_of(path) in TABLE_FORMATS:
        grid = grid_of(read_table(path), format_of(path) not in WORKBOOKS)
    else:
        text = read_text(path, encoding)
        is_one_column = sum(line.strip() in known for line in text.split("\n", 50)[:50]) > 1
        grid = parse_grid(name, text, Reading(sep="\x1f" if is_one_column else None))
    cells, top = grid.cells, list(grid.cells.row(0))
    if id_name is not None and id_name not in top:
        raise InputError(f"{name} has no column {id_name!r}. Its first line has: {', '.join(top[:20])}.")
    place = top.index(id_name) if id_name else int(np.argmax([len(known & set(column)) for column in cells]))
    ids = cells[:, place]
    is_like_ids = ids[1:].str.replace(r"\d+$", "").is_in([top[place].rstrip("0123456789")]).any()
    is_node = top[place] in known or (top[place][-1:].isdecimal() and is_like_ids)
    if has_header := (id_name is not None or not is_node) if grid.has_header is None else grid.has_header:
        cells = cells[1:]
    titles = [title if has_header and title else f"column {j + 1}" for j, title in enumerate(top)]
    attributes = {title: cells[:, j].to_list() for j, title in enumerate(titles) if j != place and any(cells[:, j])}
    return graph.with_node_table(name, cells[:, place].to_list(), attributes)


def _gml(text: str) -> Any:
    import networkx as nx

    # NetworkX refuses repeated edges unless the file announces them, and reads 1e+05 as 1.
    text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    text = re.sub(r'("[^"]*")|(?<=\s)([+-]?\d+)(?=[eE][+-]?\d)', lambda found: found[1] or f"{found[2]}.0", text)
    graph = nx.parse_gml(text, label="id")
    labels = {node: str(label) for node, label in graph.nodes(data="label") if label is not None}
    return nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


def _with_default_weight(graph: Graph) -> Graph:
    """These formats leave a weight of 1 out."""
    values = {
        title: own.replace("", "1") if title.lower() == "weight" else own for title, own in graph.edge_values.items()
    }
    return replace(graph, edge_values=values)
