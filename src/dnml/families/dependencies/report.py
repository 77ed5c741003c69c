"""The edges as a table, a drawing and a matrix."""

from itertools import product

import numpy as np
from scipy import sparse

from dnml.arrays import Floats
from dnml.families.dependencies.fitted import FittedGraph
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series

_MOST_DRAWN, _MOST_NAMED, _MOST_IN_MATRIX = 300, 60, 200
_WIDTHS = ((0.5, 1, 3.5), (0.2, 0.5, 1.6), (0, 0.2, 0.5))


def graph_exhibits(model: FittedGraph) -> list[Exhibit]:
    edges, names, shown = model.edges(), model.columns, model.used[:_MOST_IN_MATRIX]
    rows: list[list[Cell]] = [[names[i], names[j], partial] for i, j, partial in edges]
    caption = "A partial correlation is the correlation of two variables with all the others held fixed."
    table = ReportTable("edges", "Edges", ["variable", "other", "partial correlation"], rows, caption, ".3f")
    partial, labels = model.partial_correlations()[np.ix_(shown, shown)] - np.eye(len(shown)), [names[j] for j in shown]
    cut = f"The first {len(shown)} variables." if len(shown) < len(model.used) else ""
    matrix = Heatmap(
        "partial", "Partial correlations", partial, "partial correlation", labels, labels, caption=cut, is_signed=True
    )
    return [*([_drawing(model, edges)] if edges else []), table, matrix]


def _drawing(model: FittedGraph, edges: list[tuple[int, int, float]]) -> Chart:
    from scipy.sparse.csgraph import shortest_path

    drawn = edges[:_MOST_DRAWN]
    nodes = {node: at for at, node in enumerate(dict.fromkeys(end for edge in drawn for end in edge[:2]))}
    links = np.zeros((len(nodes), len(nodes)), bool)
    for i, j, _ in drawn:
        links[nodes[i], nodes[j]] = True
    steps = shortest_path(sparse.csr_array(links), "D", directed=False, unweighted=True)
    places = dict(zip(nodes, _layout(np.minimum(steps, 1 + steps[steps < np.inf].max())), strict=True))
    series = []
    for (name, sign, colour), (low, high, width) in product((("positive", 1, 5), ("negative", -1, 0)), _WIDTHS):
        ends = [end for i, j, r in drawn if low < r * sign <= high for end in (places[i], places[j], (np.nan, np.nan))]
        x, y = np.reshape(ends, (-1, 2)).T
        series += [Series(f"{name}, {low} to {high}", x, y, "links", colour, width=width)] if ends else []
    labels = [model.columns[j] for j in nodes] if len(nodes) <= _MOST_NAMED else []
    x, y = np.array(list(places.values())).T
    series.append(Series("", x, y, "points", 6, labels=labels))
    cut = f"The strongest {len(drawn)} of {len(edges):,} edges. " if len(drawn) < len(edges) else ""
    caption = cut + "Variables with no edge are not drawn. An edge does not say which way an influence runs."
    return Chart("graph", "Direct dependencies", series, caption=caption, has_axes=False)


def _layout(distances: Floats) -> Floats:
    """Classical scaling, then stress majorisation: a few milliseconds, where a spring layout would outlast the fit."""
    from scipy.spatial.distance import cdist

    centre = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centre @ distances**2 @ centre / 2)
    places = vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) + np.random.default_rng(0).normal(0, 0.1, (len(values), 2))
    weights = 1 / (distances**2 + np.diag(np.full(len(values), np.inf)))
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    weights *= distances
    for _ in range(60):
        pulls = weights / (cdist(places, places) + 1e-9)
        places = inverse @ (pulls.sum(axis=1)[:, None] * places - pulls @ places)
    return places
