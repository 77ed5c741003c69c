"""The relational model: several kinds of node, each with its own blocks, and a category in each cell between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.codes.blocks import categorical_length, multinomial_length, possible_pairs
from dnml.families.blocks.model.lengths import information_criteria
from dnml.families.blocks.model.seeding import indicator
from dnml.search.contract import FitScores


class CellCounts(NamedTuple):
    counts: Floats
    """(blocks, blocks, categories), symmetric; zero between kinds that are not related."""
    sizes: Ints
    kinds: Ints
    """Of each block."""


@dataclass(frozen=True, eq=False)
class Relations:
    kinds: Ints
    """Of each node."""
    related: Flags
    """(kinds, kinds). Inside one kind, a relation has no direction and no loops."""
    layers: Sequence[Any]
    """A symmetric (nodes, nodes) CSR array for each category but the first, which fills the other cells."""
    missing: Any
    """Likewise, the cells that were not observed."""

    def tally(self, labels: np.ndarray) -> CellCounts:
        members, sizes = indicator(labels), np.bincount(labels)
        kinds = np.zeros(len(sizes), np.int64)
        kinds[labels] = self.kinds
        counts = np.stack([(members.T @ (a @ members)).toarray() for a in (self.missing, *self.layers)], axis=2)
        counts[np.diag_indices(len(sizes))] /= 2
        counts[:, :, 0] = possible_pairs(sizes, False, False) * self.related[np.ix_(kinds, kinds)] - counts.sum(axis=2)
        return CellCounts(counts, sizes, kinds)

    def assess(self, labels: np.ndarray) -> FitScores:
        counts, sizes, kinds = self.tally(labels)
        cells = counts[np.triu(self.related[np.ix_(kinds, kinds)])]
        fit, complexity = categorical_length(cells)
        groups = [sizes[kinds == kind] for kind in range(len(self.related))]
        labelling = [multinomial_length(own) for own in groups]
        terms = {"cells": fit, "complexity": complexity, "labels": sum(map(sum, labelling))}
        loss, rates = fit + sum(part.fit for part in labelling), len(cells) * len(self.layers)
        shares = [(len(own) - 1, int(own.sum())) for own in groups]
        scores = {"dnml": sum(terms.values()), **information_criteria(loss, rates, int(cells.sum()), shares)}
        return FitScores(scores, -loss, rates + len(sizes) - len(groups), len(sizes), terms)

    def log_posteriors(self, labels: np.ndarray, kind: int) -> tuple[Ints, Ints, Floats]:
        """The nodes and the blocks of one kind, and each node's unnormalised log-probability of each block."""
        counts, sizes, kinds = self.tally(labels)
        nodes, blocks = np.flatnonzero(self.kinds == kind), np.flatnonzero(kinds == kind)
        own = counts[blocks] + 0.5
        logs = np.log(own / own.sum(axis=2, keepdims=True)) * self.related[kind, kinds][:, None]
        usual, members = logs[:, :, 0], indicator(labels)
        scores = np.log(sizes[blocks]) + usual @ sizes - usual.T[labels[nodes]]
        scores -= self.missing[nodes] @ members @ usual.T
        for category, layer in enumerate(self.layers, start=1):
            scores += layer[nodes] @ members @ (logs[:, :, category] - usual).T
        return nodes, blocks, scores
