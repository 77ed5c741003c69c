"""Any file that holds a graph."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dnml.errors import InputError
from dnml.io.graphs.edge_lists import parse_grid
from dnml.io.graphs.edge_tables import graph_from_grid, grid_of
from dnml.io.graphs.graph import Graph, GraphOptions, require_nodes
from dnml.io.graphs.objects import graph_from_matrix, graph_from_object, with_sides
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
        if suffix == ".net":
            graph = _pajek(name, text)
            return with_sides(graph) if options.bipartite and options.kinds is None else graph
        return graph_from_object(_marked_up(suffix, text), options, name)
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


def _marked_up(suffix: str, text: str) -> Any:
    import networkx as nx

    if suffix != ".gml":
        content = io.BytesIO(re.sub(r"\A\s*<\?xml.*?\?>", "", text).encode())
        return nx.read_gexf(content) if suffix == ".gexf" else nx.read_graphml(content)
    # NetworkX refuses repeated edges unless the file announces them.
    graph = nx.parse_gml(re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1), label="id")
    labels = {node: str(label) for node, label in graph.nodes(data="label") if label is not None}
    return nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph


def _pajek(name: str, text: str) -> Graph:
    """NetworkX's reader joins vertices that share a label, and needs a line for each."""
    section, count, first_side, row = "", 0, 0, 0
    labels: dict[int, str] = {}
    edges: list[tuple[int, int, str, bool]] = []
    for number, line in enumerate(text.split("\n"), start=1):
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', line)]
        if not words or line.lstrip().startswith("%"):
            continue
        try:
            before = len(edges)
            if words[0].startswith("*"):
                section, row = words[0].lower(), 0
                if section == "*vertices":
                    count, first_side = int(words[1]), int(words[2]) if len(words) > 2 else 0
            elif section == "*vertices":
                labels[int(words[0])] = words[min(1, len(words) - 1)]
            elif section in ("*edges", "*arcs"):
                edges.append((int(words[0]), int(words[1]), "".join(words[2:3]), section == "*arcs"))
            elif section in ("*edgeslist", "*arcslist"):
                edges += [(int(words[0]), int(word), "", section == "*arcslist") for word in words[1:]]
            elif section == "*matrix":
                row += 1
                edges += [(row, j, word, not first_side) for j, word in enumerate(words, first_side + 1) if float(word)]
            if not all(1 <= end <= count for edge in edges[before:] for end in edge[:2]):
                raise ValueError
        except (ValueError, IndexError):
            raise InputError(f"Line {number:,} of {name} must give vertex numbers from 1 to {count:,}.") from None
    require_nodes(name, count)
    if directed := any(edge[3] for edge in edges):
        edges += [
            (target, source, weight, True) for source, target, weight, arc in edges if not arc and source != target
        ]
    sources, targets = np.array([edge[:2] for edge in edges], np.int64).reshape(-1, 2).T - 1
    weights, names = [edge[2] for edge in edges], [labels.get(node, str(node)) for node in range(1, count + 1)]
    graph = Graph(name, names, sources, targets, directed, {"weight": pl.Series(weights)} if any(weights) else {})
    if len(set(names)) < count:
        graph = replace(graph, nodes=list(map(str, range(1, count + 1))), attributes={"label": names})
    sides = ["0"] * first_side + ["1"] * (count - first_side)
    return replace(graph, attributes={**graph.attributes, "bipartite": sides}) if first_side else graph
