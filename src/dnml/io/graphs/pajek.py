"""Pajek's networks and projects. NetworkX's reader joins vertices that share a label, and needs a line for each."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from dnml.errors import InputError, counted, listing
from dnml.io.graphs.graph import Graph, require_nodes
from dnml.io.spelling import looks_like_number

_OBJECTS = ("*network", "*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


class _Line(NamedTuple):
    number: int
    words: list[str]


class _Arc(NamedTuple):
    source: int
    target: int
    weight: str
    is_directed: bool
    relation: str


def parse_pajek(name: str, text: str) -> tuple[Graph, np.ndarray]:
    """The first network, with the partitions and vectors of its size as attributes; and which edges are arcs."""
    objects = list(_objects(text))
    networks = [lines for kind, _, lines in objects if kind == "*network"]
    if not networks:
        raise InputError(f"{name} holds no network. Give the .net file, or a project that has one.")
    graph, arcs = _network(name, networks[0])
    attributes = dict(graph.attributes)
    for kind, title, lines in objects:
        if kind in ("*partition", "*vector") and len(lines) == len(graph.nodes) + 1:
            attributes[title or kind[1:]] = [line.words[0] for line in lines[1:]]
    told = [f"Took the first of {len(networks)} networks in the file."] * (len(networks) > 1)
    return replace(graph, attributes=attributes, account=[*graph.account, *told]), arcs


def _objects(text: str) -> Iterator[tuple[str, str, list[_Line]]]:
    kind, title, lines = "*network", "", list[_Line]()
    for number, line in enumerate(text.split("\n"), start=1):
        words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', line)]
        if words and words[0].lower() in _OBJECTS:
            if lines:
                yield kind, title, lines
            kind, title, lines = words[0].lower(), " ".join(words[1:]), []
        elif words and not line.lstrip().startswith("%"):
            lines.append(_Line(number, words))
    if lines:
        yield kind, title, lines


def _network(name: str, lines: list[_Line]) -> tuple[Graph, np.ndarray]:
    section, relation, count, first_side, row = "", "", 0, 0, 0
    labels: dict[int, str] = {}
    edges: list[_Arc] = []
    for number, words in lines:
        try:
            before, is_arc = len(edges), section.startswith("*arcs")
            if words[0].startswith("*"):
                section, row, relation = words[0].lower().partition(":")[0], 0, "".join(words[1:][-1:]).lstrip(":")
                if section == "*vertices":
                    count, first_side = int(words[1]), int(words[2]) if len(words) > 2 else 0
            elif section == "*vertices":
                labels[int(words[0])] = words[min(1, len(words) - 1)]
            elif section in ("*edges", "*arcs"):
                own, words = (words[0][:-1], words[1:]) if words[0].endswith(":") else (relation, words)
                weight = words[2] if len(words) > 2 and looks_like_number(words[2]) else ""
                edges.append(_Arc(int(words[0]), int(words[1]), weight, is_arc, own))
            elif section in ("*edgeslist", "*arcslist"):
                edges += [_Arc(int(words[0]), int(word), "", is_arc, relation) for word in words[1:]]
            elif section == "*matrix":
                row, cells = row + 1, enumerate(words, first_side + 1)
                edges += [_Arc(row, j, word, not first_side, relation) for j, word in cells if float(word)]
            if not all(1 <= end <= count for edge in edges[before:] for end in edge[:2]):
                raise ValueError
        except (ValueError, IndexError):
            raise InputError(f"Line {number:,} of {name} must give vertex numbers from 1 to {count:,}.") from None
    require_nodes(name, count)
    sources, targets = np.array([edge[:2] for edge in edges], np.int64).reshape(-1, 2).T - 1
    weights, names = [edge.weight for edge in edges], [labels.get(node, str(node)) for node in range(1, count + 1)]
    values, attributes, told = {"weight": pl.Series(weights)} if any(weights) else {}, {}, []
    if len(relations := list(dict.fromkeys(edge.relation for edge in edges))) > 1:
        values["relation"] = pl.Series([edge.relation for edge in edges])
        told = [f"Pooled the edges of {counted(len(relations), 'relation')}: {listing(relations)}."]
    if len(set(names)) < count:
        names, attributes["label"] = list(map(str, range(1, count + 1))), names
    sides = (np.arange(count) >= first_side).astype(np.int64) if first_side else None
    graph = Graph(name, names, sources, targets, None, values, attributes, sides, account=told)
    return graph, np.array([edge.is_directed for edge in edges], bool)
