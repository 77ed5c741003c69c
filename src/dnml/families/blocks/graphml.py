"""The graph as it was listed, with its blocks, for Gephi, Cytoscape, igraph and NetworkX.

The file is written in slices of columns. NetworkX would first hold a dictionary for each edge.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from dnml.io.graphs.graph import Graph
from dnml.io.tables.table import distinct

_SLICE = 100_000
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
# A code such as 007, or one too long for a number, stays text.
_NUMBERS = {"long": r"^-?(0|[1-9]\d{0,17})$", "double": r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?$"}


def write_graphml(graph: Graph, directed: bool, found: Mapping[str, np.ndarray], path: Path) -> None:
    """`found` holds further values of each node. They take another name if an attribute has theirs."""
    ids = pl.Series(distinct(_escaped(pl.Series(graph.nodes, dtype=pl.String)).to_list()))
    of_nodes = [pl.Series(values, dtype=pl.String) for values in graph.attributes.values()]
    of_nodes += [pl.Series(values) for values in found.values()]
    ends, of_edges = (
        {"source": ids.gather(graph.sources), "target": ids.gather(graph.targets)},
        [*graph.edge_values.values()],
    )
    if graph.is_matrix:
        # A matrix lists its blank cells, and an edge without direction on both sides of the diagonal.
        kept = of_edges[0].is_not_null().to_numpy()
        if not directed:
            n = len(graph.nodes)
            mirrored = np.isin(graph.targets * n + graph.sources, (graph.sources * n + graph.targets)[kept])
            kept = kept & ~(mirrored & (graph.sources > graph.targets))
        ends, of_edges = {end: own.filter(kept) for end, own in ends.items()}, [of_edges[0].filter(kept)]
    parts = {
        "node": ({"id": ids}, _texts([*graph.attributes, *found], of_nodes)),
        "edge": (ends, _texts([*graph.edge_values], of_edges)),
    }
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        )
        for tag, (_, columns) in parts.items():
            for number, (title, texts) in enumerate(columns.items()):
                kind = next((kind for kind, form in _NUMBERS.items() if texts.str.contains(form).all()), "string")
                stream.write(f'<key id="{tag}{number}" for="{tag}" attr.name="{title}" attr.type="{kind}"/>\n')
        stream.write(f'<graph edgedefault="{"directed" if directed else "undirected"}">\n')
        for tag, (names, columns) in parts.items():
            _write_elements(stream, tag, names, [*columns.values()])
        stream.write("</graph>\n</graphml>\n")


def _write_elements(stream: TextIO, tag: str, names: Mapping[str, pl.Series], columns: list[pl.Series]) -> None:
    for first in range(0, len(next(iter(names.values()))), _SLICE):
        pieces = [f' {name}="' + own.slice(first, _SLICE) + '"' for name, own in names.items()]
        data = [f'<data key="{tag}{n}">' + own.slice(first, _SLICE) + "</data>" for n, own in enumerate(columns)]
        line = pl.concat_str(
            pl.lit(f"<{tag}"),
            *map(pl.lit, pieces),
            pl.lit(">"),
            *map(pl.lit, data),
            pl.lit(f"</{tag}>\n"),
            ignore_nulls=True,
        )
        stream.writelines(pl.select(line).to_series())


def _texts(titles: list[str], columns: list[pl.Series]) -> dict[str, pl.Series]:
    """Null marks a blank."""
    names = distinct(_escaped(pl.Series(titles, dtype=pl.String)).to_list())
    return {name: _escaped(own.cast(pl.String)).replace("", None) for name, own in zip(names, columns, strict=True)}


def _escaped(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_FORBIDDEN, " ").str.replace_many(_ESCAPES)
