"""Blocks in the graph's own words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import listing
from dnml.families.blocks.model.seeding import indicator
from dnml.families.blocks.search import Grouping
from dnml.io.graphs.graph import Graph
from dnml.report.agreement import MOST_KNOWN_GROUPS, adjusted_rand_index, cross_table
from dnml.report.exhibits import Cell, Exhibit, Heatmap, ReportTable
from dnml.report.summary import Noun

_PIXELS = 300
_MOST_TABULATED = 100


def block_sheet(graph: Graph, adjacency: Any, labels: Ints, sure: Floats, kinds: Sequence[str]) -> ReportTable:
    """`kinds` has an entry for each block, or none."""
    degrees, sizes = adjacency.sum(axis=0) + adjacency.sum(axis=1), np.bincount(labels)
    members = np.split(np.lexsort((-degrees, labels)), sizes.cumsum()[:-1])
    inside = 2 * (indicator(labels).T @ adjacency @ indicator(labels)).diagonal()
    columns: dict[str, Sequence[Cell]] = {"block": range(len(sizes)), "nodes": sizes.tolist()}
    if kinds:
        columns["kind"] = kinds
    else:
        columns["edges inside"] = [f"{share:.0%}" for share in inside / np.maximum(np.bincount(labels, degrees), 1)]
    columns["average probability"] = (np.bincount(labels, sure) / sizes).tolist()
    columns["best-linked nodes"] = [listing(graph.nodes[node] for node in own[:3]) for own in members]
    for title in _groupings(graph):
        commonest = [Counter(graph.attributes[title][node] for node in own).most_common(1)[0] for own in members]
        shares = zip(commonest, sizes, strict=True)
        columns[f"commonest {title}"] = [
            f"{value or '(blank)'} ({count / size:.0%})" for (value, count), size in shares
        ]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return ReportTable("sizes", "The blocks", list(columns), rows, "Numbered from the largest.", ".3f")


def comparisons(graph: Graph, labels: Ints, noun: Noun) -> list[ReportTable]:
    """The blocks against the nodes' own attributes. Nodes with a blank are left out."""
    sheets = []
    for number, title in enumerate(_groupings(graph), start=1):
        known = np.array(graph.attributes[title])
        names, codes = np.unique(known[known != ""], return_inverse=True)
        if 1 < len(names) <= MOST_KNOWN_GROUPS:
            table = np.zeros((len(names), labels.max() + 1))
            np.add.at(table, (codes, labels[known != ""]), 1)
            caption = f"The adjusted Rand index is {adjusted_rand_index(table):.2f}."
            sheet = cross_table(number, title, names.tolist(), noun, table)
            sheets.append(replace(sheet, caption=caption, in_terminal=max(table.shape) <= 12))
    return sheets


def _groupings(graph: Graph) -> list[str]:
    return [title for title, values in graph.attributes.items() if 1 < len(set(values)) <= len(graph.nodes) / 3][:3]


def model_sheet(grouping: Grouping) -> ReportTable:
    caption = (
        "The shortest code found for each model, in nats. The degree-corrected and assortative codes send the degrees "
        "first, and compare with each other. The plain code's saving includes what it gains by sorting nodes by degree."
    )
    marked = [row[0] for row in grouping.rivals].index(grouping.model)
    header = ["model", "blocks", "dnml", "saving over one block"]
    return ReportTable("models", "The models", header, grouping.rivals, caption, ",.1f", marked_row=marked)


def matrix_exhibits(rates: Floats, meaning: str, sources: Sequence[int], targets: Sequence[int]) -> list[Exhibit]:
    caption = f"The {_PIXELS} largest blocks." if len(rates) > _PIXELS else ""
    sources, targets = sources[:_PIXELS], targets[:_PIXELS]
    shown, down, across = rates[np.ix_(sources, targets)], list(map(str, sources)), list(map(str, targets))
    picture = Heatmap("block_matrix", "Block matrix", shown, meaning, down, across, "to block", "from block", caption)
    if len(rates) > _MOST_TABULATED:
        return [picture]
    rows: list[list[Cell]] = [[block, *row] for block, row in zip(sources, shown.tolist(), strict=True)]
    caption = f"From the row's block to the column's: {meaning}."
    title, is_small = "Block matrix, in numbers", len(targets) <= 12
    return [picture, ReportTable("block_matrix", title, ["block", *across], rows, caption, ".3g", is_small)]


def sorted_adjacency(adjacency: Any, labels: Ints, rows: Ints, columns: Ints) -> Heatmap:
    """A large graph is drawn with runs of nodes as pixels."""
    pixels, dividers = [], []
    for nodes in (rows, columns):
        order = np.argsort(labels[nodes], kind="stable")
        scale = min(1.0, _PIXELS / len(nodes))
        pixels.append(indicator((np.argsort(order) * scale).astype(np.int64)))
        starts = scale * (np.flatnonzero(np.diff(labels[nodes][order])) + 1)
        dividers.append(starts.tolist() if len(starts) < 40 else [])
    counts = (pixels[0].T @ adjacency[rows][:, columns] @ pixels[1]).toarray()
    density = counts / np.outer(pixels[0].sum(axis=0), pixels[1].sum(axis=0))
    return Heatmap(
        "adjacency", "The graph, sorted by block", np.sqrt(density), "square root of edges per pair",
        x_label="nodes", y_label="nodes", row_dividers=dividers[0], column_dividers=dividers[1],
    )  # fmt: skip
