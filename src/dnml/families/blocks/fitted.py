"""A fitted block model, and how it places nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import softmax

from dnml.arrays import Floats, Ints
from dnml.errors import counted, no_effect
from dnml.families.blocks.input import AMOUNTS, COUNTS, Weighing, cell_values
from dnml.families.blocks.model.weights import WeightLaw
from dnml.io.graphs.files import read_graph
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.io.reading import Reading
from dnml.io.sources import format_of
from dnml.io.spelling import fold
from dnml.io.tables.files import TABLE_FORMATS
from dnml.records import stored
from dnml.report.assignment import Assignment


@stored("block-weights")
@dataclass(frozen=True, eq=False)
class FittedWeights:
    column: str
    law: WeightLaw
    """Its strengths are in the order of the model's nodes."""
    amounts: Floats
    """(blocks, blocks): the mean weight."""
    means: Floats | None
    """(blocks, blocks): the mean score; None if the weights had no say."""

    def evidence(self, graph: Graph, places: Ints, labels: Ints, new: Ints, directed: bool) -> Floats:
        """(new nodes, blocks): the log-likelihood of their edges' weights, with each one's strength integrated out."""
        assert self.means is not None
        law, k = self.law, len(self.means)
        values = graph.edge_column(self.column).cast(pl.Float64, strict=False).to_numpy()
        if law.is_logarithmic:
            values = np.log(np.where(values > 0, values, np.nan))
        nodes, others = np.append(graph.sources, graph.targets), np.append(graph.targets, graph.sources)
        is_source = np.arange(len(nodes)) < len(values)
        scores = (np.tile(values, 2) - law.centre - law.strengths[is_source.astype(int), places[others]]) / law.spread
        used = np.flatnonzero(np.isin(nodes, new) & (labels[others] >= 0) & np.isfinite(scores))
        cells = np.searchsorted(new, nodes[used]), labels[others[used]] + k * (directed & ~is_source[used])
        counts, sums = (sparse.csr_array((own, cells), (len(new), 2 * k)) for own in (np.ones(len(used)), scores[used]))
        means, variance = np.vstack([self.means.T, self.means]), law.strengths.var() / law.spread**2
        left, degrees = sums.sum(axis=1)[:, None] - counts @ means, counts.sum(axis=1)[:, None]
        return np.asarray(sums @ means - counts @ means**2 / 2 + left**2 * variance / (1 + degrees * variance) / 2)


@stored("blocks")
@dataclass(frozen=True, eq=False)
class FittedBlocks:
    model: str
    options: GraphOptions
    nodes: Sequence[str]
    labels: Ints
    sure: Floats
    rates: Floats
    """(blocks, blocks), and a third axis for more than two categories."""
    profiles: Floats
    """(blocks, layers x blocks): the edges from a block to each block, by direction or by category."""
    categories: Sequence[str] = ()
    kinds: Sequence[str] = ()
    """Of each block, if there are several."""
    shares: Floats | None = None
    weights: FittedWeights | None = None
    """If they are amounts. Weights without this record are counts of repeated edges."""

    @property
    def weighing(self) -> Weighing:
        """How the weights entered the code length."""
        if self.weights is not None:
            return Weighing(self.weights.column, AMOUNTS, has_say=self.weights.means is not None)
        return Weighing(self.options.weights, COUNTS) if self.options.weights else Weighing()

    def assignment(self) -> Assignment:
        values = {"probability": self.sure.round(6)}
        if self.shares is not None:
            values = {f"share_{block}": column.round(6) for block, column in enumerate(self.shares.T)}
        return Assignment(len(self.nodes), self.nodes, "id", self.labels, "block", values)

    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        graph = read_graph(file, reading, self.options)
        # The reader of tables does transpose.
        transpose = reading.transpose and format_of(file) not in TABLE_FORMATS
        idle = no_effect({"--id": id_name, "--missing": reading.missing, "--transpose": transpose}, "on a graph")
        return self.place(graph).noting([*graph.account, *idle])

    def place(self, graph: Graph) -> Assignment:
        """Known nodes keep their blocks. A new one joins the block whose edges go where its own do."""
        known, k = {name: place for place, name in enumerate(self.nodes)}, len(self.profiles)
        # A file's rows and columns get a prefix only if their names clash in that file.
        sides = [""] * len(graph.nodes) if graph.sides is None else np.array(["row:", "column:"])[graph.sides]
        places = np.array(
            [known.get(n, known.get(f"{side}{n}", -1)) for n, side in zip(graph.nodes, sides, strict=True)]
        )
        labels, sure = np.where(places < 0, -1, self.labels[places]), np.where(places < 0, np.nan, self.sure[places])
        tallies = self._tallies(graph, labels)
        new = np.flatnonzero((labels < 0) & (np.diff(tallies.indptr) > 0))
        smoothed = self.profiles + 1 / self.profiles.shape[1]
        logs = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        settled, weights = labels.copy(), self.weights if self.weighing.has_say else None
        is_weighed = weights is not None and fold(weights.column) in map(fold, graph.edge_values)
        for part in np.array_split(new, 1 + len(new) * k // 1_000_000):
            scores = tallies[part] @ logs.T + np.log(np.bincount(self.labels, minlength=k))
            if weights and is_weighed:
                scores += weights.evidence(graph, places, settled, part, bool(self.options.directed))
            chances = softmax(scores, axis=1)
            labels[part], sure[part] = chances.argmax(axis=1), chances.max(axis=1)
        notes = [f"Placed {counted(len(new), 'new node')} by edges to known nodes."] * bool(len(new))
        if weights and len(new) and not is_weighed:
            notes.append(f"The edges have no {weights.column}, which the model would have used.")
        if lost := int((labels < 0).sum()):
            notes.append(f"Label -1 marks {counted(lost, 'new node')} with no edge to a known node.")
        return Assignment(len(labels), graph.nodes, "id", labels, "block", {"probability": sure.round(6)}, notes)

    def _tallies(self, graph: Graph, labels: Ints) -> Any:
        layers = np.zeros(len(graph.sources), np.int64)
        if self.categories:
            numbers = {category: layer for layer, category in enumerate(self.categories[1:])}
            values = cell_values(graph, self.options)[0]
            layers = np.array([numbers.get(value, -1) for value in values], np.int64)
        nodes, others = np.append(graph.sources, graph.targets), labels[np.append(graph.targets, graph.sources)]
        layers = np.append(layers, layers + bool(self.options.directed))
        usable = (others >= 0) & (layers >= 0)
        cells = np.unique([nodes, np.append(graph.targets, graph.sources), layers], axis=1, return_index=True)[1]
        cells = cells[usable[cells]]
        columns = layers[cells] * len(self.profiles) + others[cells]
        return sparse.csr_array((np.ones(len(cells)), (nodes[cells], columns)), (len(labels), self.profiles.shape[1]))
