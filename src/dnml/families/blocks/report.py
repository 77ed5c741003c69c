"""Blocks in the graph's own words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.errors import listing
from dnml.families.blocks.attributes import Attribute, descriptions
from dnml.families.blocks.grouping import Grouping
from dnml.families.blocks.model.choice import are_cohesive
from dnml.families.blocks.model.network import Blocks
from dnml.families.blocks.model.seeding import indicator
from dnml.io.graphs.graph import Graph
from dnml.report.exhibits import Cell, Exhibit, Heatmap, ReportTable

_PIXELS = 300
_MOST_TABULATED = 100
_MANY = 40
_COMMUNITY = "community"


def block_sheet(
    graph: Graph,
    adjacency: Any,
    labels: Ints,
    sure: Floats,
    kinds: Sequence[str],
    patterns: Sequence[str],
    attributes: Sequence[Attribute],
) -> ReportTable:
    """`kinds`, or else `patterns`, has an entry for each block."""
    degrees, sizes = adjacency.sum(axis=0) + adjacency.sum(axis=1), np.bincount(labels)
    members = np.split(np.lexsort((-degrees, labels)), sizes.cumsum()[:-1])
    inside = 2 * (indicator(labels).T @ adjacency @ indicator(labels)).diagonal()
    columns: dict[str, Sequence[Cell]] = {"block": range(len(sizes)), "nodes": sizes.tolist()}
    if kinds:
        columns["kind"] = kinds
    else:
        columns["pattern"] = patterns
        columns["edges inside"] = [f"{share:.0%}" for share in inside / np.maximum(np.bincount(labels, degrees), 1)]
    columns["average probability"] = (np.bincount(labels, sure) / sizes).tolist()
    columns["best-linked nodes"] = [listing(graph.nodes[node] for node in own[:3]) for own in members]
    columns |= descriptions(attributes, labels)
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return ReportTable("sizes", "The blocks", list(columns), rows, "Numbered from the largest.", ".3f")


def patterns_of(blocks: Blocks) -> list[str]:
    """A community has more edges inside than its degrees would give, and links to itself more than to any other
    block; or its inner edges are clearly heavy."""
    inside, ends = blocks.links[0].diagonal(), blocks.links.sum(axis=0)
    is_community = are_cohesive(blocks) & (2 * inside >= ends.max(axis=1))
    if len(blocks.sums):
        is_community |= blocks.sums[0].diagonal() > 2 * np.sqrt(inside)
    cases = [blocks.volumes.sum(axis=0) == 0, inside == 0, np.full(len(inside), len(inside) == 1), is_community]
    return [*map(str, np.select(cases, ["no edges", "no inner edges", "whole graph", _COMMUNITY], "links outward"))]


def pattern_notes(patterns: Sequence[str]) -> list[str]:
    others = [block for block, pattern in enumerate(patterns) if pattern != _COMMUNITY]
    if len(patterns) == 1 or not others:
        return []
    which = (
        "No block is a community"
        if len(others) == len(patterns)
        else f"Not every block is a community (not {listing(others)})"
    )
    return [f"{which}: such nodes are alike in where their edges go, and not in links to each other."]


def mean_weights(amounts: Any, labels: Ints) -> Floats:
    """(blocks, blocks), without loops; NaN where there is no edge."""
    members, bare = indicator(labels), sparse.triu(amounts, 1) + sparse.tril(amounts, -1)
    totals, counts = ((members.T @ own @ members).toarray() for own in (bare, bare != 0))
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))


def model_sheet(grouping: Grouping) -> ReportTable:
    caption = (
        "The shortest code found for each model, in nats. The degree-corrected and assortative codes send the degrees "
        "first, and compare with each other. The plain code's saving includes what it gains by sorting nodes by degree."
    )
    marked = [row[0] for row in grouping.rivals].index(grouping.model)
    header = ["model", "blocks", "dnml", "saving over one block"]
    return ReportTable("models", "The models", header, grouping.rivals, caption, ",.1f", marked_row=marked)


def matrix_exhibits(
    name: str, title: str, cells: Floats, meaning: str, sources: Sequence[int], targets: Sequence[int]
) -> list[Exhibit]:
    caption = f"The {_PIXELS} largest blocks." if len(cells) > _PIXELS else ""
    sources, targets = sources[:_PIXELS], targets[:_PIXELS]
    shown = cells[np.ix_(sources, targets)]
    # Among many blocks, a few small and dense ones would leave all other cells white.
    values, scale = (
        (np.sign(shown) * np.sqrt(np.abs(shown)), f"square root of {meaning}")
        if len(cells) > _MANY
        else (shown, meaning)
    )
    picture = Heatmap(
        name, title, values, scale, list(map(str, sources)), list(map(str, targets)), "to block", "from block",
        caption, is_signed=bool((shown < 0).any()),
    )  # fmt: skip
    if len(cells) > _MOST_TABULATED:
        return [picture]
    rows: list[list[Cell]] = [
        [block, *(None if np.isnan(cell) else cell for cell in row)]
        for block, row in zip(sources, shown.tolist(), strict=True)
    ]
    caption, header = f"From the row's block to the column's: {meaning}.", ["block", *map(str, targets)]
    return [picture, ReportTable(name, f"{title}, in numbers", header, rows, caption, ".3g", len(targets) <= 12)]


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
