"""GraphML and GEXF. NetworkX refuses much that Gephi writes, such as mixed edges, lists and open intervals."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import polars as pl

from dnml.errors import InputError, counted
from dnml.io.graphs.graph import Graph
from dnml.io.graphs.objects import text_columns


class _Key(NamedTuple):
    title: str
    default: str | None


def parse_markup(name: str, text: str) -> tuple[Graph, np.ndarray]:
    """The file's first graph, and which of its edges are directed."""
    root = fromstring(text.lstrip())
    # Each version of each format has a namespace of its own.
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    graphs = root.findall("graph")
    if not graphs:
        raise InputError(f"{name} holds no graph. Save it again, or as an edge list.")
    graph, is_gexf = graphs[0], root.tag == "gexf"
    if graph.find(".//hyperedge") is not None:
        raise InputError(f"{name} has hyperedges. List each with its members as an edge list, and add --bipartite.")
    nodes, edges = list(graph.iter("node")), list(graph.iter("edge"))
    places = {node.attrib["id"]: place for place, node in enumerate(nodes)}
    if len(places) < len(nodes):
        raise InputError(f"{name} gives two nodes the same id. Mend that, or save it as an edge list.")
    ends = [[places.setdefault(edge.attrib[end], len(places)) for end in ("source", "target")] for edge in edges]
    values = _gexf_values if is_gexf else _graphml_values
    attributes = text_columns([*values(root, "node", nodes), *[{}] * (len(places) - len(nodes))])
    edge_values = {title: pl.Series(own) for title, own in text_columns(values(root, "edge", edges)).items()}
    usual = graph.get("defaultedgetype" if is_gexf else "edgedefault", "undirected")
    arcs = [edge.get("type" if is_gexf else "directed", usual) in ("directed", "true", "1") for edge in edges]
    told = [f"Took the first of {len(graphs)} graphs in the file."] * (len(graphs) > 1)
    told += ["Pooled the edges of all times."] * (graph.get("mode") == "dynamic")
    if groups := sum(node.find(".//node") is not None for node in nodes):
        told.append(f"{counted(groups, 'node holds', 'nodes hold')} others. That nesting is not used.")
    sources, targets = np.array(ends, np.int64).reshape(-1, 2).T
    return Graph(name, list(places), sources, targets, None, edge_values, attributes, account=told), np.array(
        arcs, bool
    )


def _graphml_values(root: Element, kind: str, items: Sequence[Element]) -> list[Mapping[str, str | None]]:
    keys = {
        key.get("id"): _Key(key.get("attr.name") or key.get("id", ""), key.findtext("default"))
        for key in root.findall("key")
        if key.get("for", "all") in (kind, "all") and not key.get("yfiles.type")
    }
    defaults = {key.title: key.default for key in keys.values() if key.default is not None}
    records: list[Mapping[str, str | None]] = []
    for item in items:
        given = {keys[key].title: own.text or "" for own in item.findall("data") if (key := own.get("key")) in keys}
        # yEd keeps a label among the graphics.
        if label := item.findtext(f"data/*/{kind.title()}Label"):
            given.setdefault("label", label)
        records.append({title: value.strip() for title, value in (defaults | given).items()})
    return records


def _gexf_values(root: Element, kind: str, items: Sequence[Element]) -> list[Mapping[str, str | None]]:
    keys = {
        key.get("id"): _Key(key.get("title") or key.get("id", ""), key.findtext("default"))
        for key in root.findall(f"graph/attributes[@class='{kind}']/attribute")
    }
    defaults = {key.title: key.default for key in keys.values() if key.default is not None}
    return [
        defaults
        | {title: item.get(title) for title in ("label", "weight", "kind") if title in item.attrib}
        | {
            keys[key].title if key in keys else key: own.get("value")
            for own in item.findall("attvalues/attvalue")
            if (key := own.get("for") or own.get("id"))
        }
        for item in items
    ]
