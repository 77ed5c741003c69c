"""The network as a picture: its nodes or, if they are many, its blocks."""

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.errors import listing
from dnml.families.blocks.model.nesting import groups_of
from dnml.families.blocks.model.seeding import indicator
from dnml.report.exhibits import Chart, Series
from dnml.report.levels import Hierarchy

_MOST_POINTS = 300
_MOST_LINKS = 1_500
_LINKS_PER_BLOCK = 3
_MOST_NAMED = 40
_COLOURS = 10
_LETTER = (0.014, 0.035)
"""The width and height of one, as shares of the picture."""


def network_chart(nodes: Any, symmetric: Any, labels: Ints, hierarchy: Hierarchy | None, seed: int) -> Chart:
    """`symmetric` holds how hard each edge pulls."""
    if len(labels) <= _MOST_POINTS:
        links = _strongest(symmetric, symmetric.shape[0] if symmetric.nnz <= 2 * _MOST_LINKS else 5)
        title, colours, things = "The network", labels, "block"
        names = list(nodes) if len(labels) <= _MOST_NAMED else [""] * len(labels)
        caption = "Nodes are coloured by block." + " Each keeps its 5 strongest edges." * (links.nnz < symmetric.nnz)
    else:
        members = indicator(labels)[:, :_MOST_POINTS]
        between = sparse.csr_array(members.T @ symmetric @ members)
        scale = sparse.diags_array(1 / np.sqrt(between.sum(axis=1) + 1))
        between = sparse.triu(scale @ between @ scale, 1)
        links, k = _strongest(between + between.T, _LINKS_PER_BLOCK), int(labels.max()) + 1
        title, colours, things = "The graph of blocks", np.zeros(k, np.int64), "group"
        names = list(map(str, range(links.shape[0])))
        caption = f"A point is a block, joined to the {_LINKS_PER_BLOCK} that it links to most for their degrees."
        if hierarchy and (coarser := [size for size in hierarchy.sizes if size < k]):
            size = max([coarser[0], *(size for size in coarser if size <= _COLOURS)])
            colours = groups_of(labels, hierarchy.labels(size)).astype(np.int64)
            caption += f" Colours show the level of {size}."
        colours = colours[:_MOST_POINTS]
        caption += f" These are the {_MOST_POINTS} largest." * (k > _MOST_POINTS)
    points = _layout(links, colours, seed)
    names = _legible(names, points)
    ends = np.array(sparse.triu(links).nonzero()).T
    lines = np.concatenate([points[ends], np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    series = [Series("", lines[:, 0], lines[:, 1], "links", -1, width=0.3)]
    for colour in np.unique(colours).tolist():
        own = np.flatnonzero(colours == colour)
        written = [names[point] for point in own] if any(names) else []
        drawn = Series(f"{things} {colour}", points[own, 0], points[own, 1], "points", colour, labels=written)
        if len(labels) <= _MOST_POINTS:
            series.append(replace(drawn, rows=own))
        else:
            hints = [_members(nodes, np.flatnonzero(labels == block), block) for block in own.tolist()]
            series.append(replace(drawn, hints=hints, are_groups=True))
    return Chart("network", title, series, caption=caption, has_axes=False)


def _members(nodes: Any, members: Ints, block: int) -> str:
    rest = f" and {len(members) - 5:,} more" * (len(members) > 5)
    return f"block {block}\n{listing(nodes[node] for node in members[:5].tolist())}{rest}"


def _strongest(symmetric: Any, most: int) -> Any:
    """The edges that are among the `most` heaviest of either end."""
    listed = sparse.csr_array(symmetric).tocoo()
    # Equal edges come in an order that favours no node.
    order = np.lexsort((np.random.default_rng(0).random(listed.nnz), -listed.data, listed.row))
    kept = order[np.arange(listed.nnz) - np.searchsorted(listed.row, listed.row) < most]
    half = sparse.csr_array((listed.data[kept], (listed.row[kept], listed.col[kept])), listed.shape)
    return half.maximum(half.T)


def _layout(links: Any, colours: Ints, seed: int) -> Floats:
    """By springs, from a start with each colour in a place of its own; in the unit square."""
    rng, n = np.random.default_rng(seed), len(colours)
    angles = 2 * np.pi * colours / (colours.max() + 1)
    start = dict(enumerate(np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 0.3, (n, 2))))
    springs = nx.from_scipy_sparse_array((links / (links.data.mean() if links.nnz else 1)).sqrt())
    # A weak pull to a hidden centre keeps points without links from flying off.
    springs.add_edges_from(((n, point) for point in range(n)), weight=0.3)
    found = nx.spring_layout(springs, k=2 / np.sqrt(n), pos=start | {n: np.zeros(2)}, seed=0)
    points = np.array([found[node] for node in range(n)])
    return np.asarray((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)).round(4)


def _legible(names: list[str], points: Floats) -> list[str]:
    """Without those that would be written over an earlier one."""
    corners = points + np.array([(_LETTER[0] * (min(len(name), 20) + 1), _LETTER[1]) for name in names])
    written: list[int] = []
    for point in range(len(points)):
        if not ((points[written] < corners[point]) & (points[point] < corners[written])).all(axis=1).any():
            written.append(point)
    return [name if point in written else "" for point, name in enumerate(names)]
