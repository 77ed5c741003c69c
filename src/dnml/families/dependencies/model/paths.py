"""Graphs along a path of penalties, each with its code length."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import erf

from dnml.arrays import Floats
from dnml.codes.subsets import sparse_subset_length
from dnml.families.dependencies.model.solver import Penalty, SparsePrecision, bent_costs, solve

_THRESHOLDS = (8, 6, 5, 4.5, 4, 3.6, 3.3, 3, 2.7, 2.4, 2.1, 1.8, 1.5, 1.2, 0.9, 0.6, 0.4, 0.2)
_POLISHING_ROUNDS = 8


class Step(NamedTuple):
    precision: sparse.csr_array
    edges: int
    loss: float
    cost: float
    threshold: float

    @property
    def length(self) -> float:
        return self.loss + self.cost


def two_part_path(correlations: Floats, degrees: float) -> Iterator[Step]:
    """uLNML at falling thresholds, scored by a code that pays for the graph; then that code, descended directly."""
    pairs = math.comb(len(correlations), 2)

    def step(graph: SparsePrecision, threshold: float) -> Step:
        named = sparse_subset_length(pairs, len(values := graph.edges()))
        return _step(graph, correlations, degrees, named + float(bent_costs(values, degrees).sum()), threshold)

    best = graph = SparsePrecision.empty(len(correlations))
    yield (shortest := step(graph, math.nan))
    worse = 0
    for threshold in _THRESHOLDS:
        graph = solve(correlations, degrees, Penalty(threshold), graph)
        yield (latest := step(graph, threshold))
        if latest.length < shortest.length:
            best, shortest, worse = graph, latest, 0
        elif (worse := worse + (latest.edges > shortest.edges and threshold < 4)) == 2:
            break
    del graph
    for _ in range(_POLISHING_ROUNDS):
        entry = max(math.log((pairs - shortest.edges + 1) / (shortest.edges + 1)), 1e-9)
        best = solve(correlations, degrees, Penalty(1.0, entry=entry), best)
        yield (latest := step(best, math.nan))
        if pruned := _pruned(best, correlations, degrees, entry):
            for grows in (False, True):
                pruned = solve(correlations, degrees, Penalty(1.0, entry=entry, grows=grows), pruned)
            yield (rival := step(pruned, math.nan))
            best, latest = (pruned, rival) if rival.length < latest.length else (best, latest)
            del pruned
        if latest.length > shortest.length - 0.1:
            break
        shortest = latest


def _pruned(graph: SparsePrecision, correlations: Floats, degrees: float, entry: float) -> SparsePrecision | None:
    """Without each variable's weakest edge, if its other neighbours predict the variable nearly as well.

    Among strong correlations, a needless edge looks needed until its neighbours are refitted together.
    """
    precision = graph.precision.copy()
    for j, row in enumerate(precision):
        near = np.flatnonzero(row)
        if not 2 < len(near) < degrees / 2:
            continue
        local = np.linalg.inv(correlations[np.ix_(near, near)] + 1e-9 * np.eye(len(near)))
        squares = local[at := int(np.searchsorted(near, j))] ** 2 / (local[at, at] * local.diagonal())
        squares[at] = 1
        i = near[squares.argmin()]
        if -degrees / 2 * math.log1p(-squares.min()) < entry + bent_costs(row[i], degrees):
            # Moving the entry to the diagonal keeps the matrix positive definite.
            precision[[i, j], [i, j]] += abs(row[i])
            precision[i, j] = precision[j, i] = 0
    if (precision == graph.precision).all():
        return None
    return SparsePrecision(precision, np.asarray(np.linalg.inv(precision), float))


def ulnml_fit(correlations: Floats, degrees: float) -> Iterator[Step]:
    """With the author's bound: the largest absolute row sum."""
    bound = float(np.abs(correlations).sum(axis=1).max())
    graph = solve(correlations, degrees, Penalty(bound), SparsePrecision.empty(len(correlations)))
    yield _step(graph, correlations, degrees, float(bent_costs(graph.edges(), degrees * bound**2).sum()), bound)


def pairwise_path(correlations: Floats, degrees: float) -> Iterator[Step]:
    """The graphical lasso under luckiness NML, whose normaliser is taken as if the pairs were independent."""
    graph, lengths = SparsePrecision.empty(len(correlations)), list[float]()
    for threshold in 5 * 0.9 ** np.arange(45):
        graph = solve(correlations, degrees, Penalty(threshold, bends=False), graph)
        yield (latest := lasso_step(graph, correlations, degrees, float(threshold)))
        lengths.append(latest.length)
        if len(lengths) > 3 and threshold < 3 and all(a < b for a, b in pairwise(lengths[-4:])):
            return


def lasso_step(graph: SparsePrecision, correlations: Floats, degrees: float, threshold: float | Floats) -> Step:
    """`threshold` is one for all pairs, or a matrix."""
    normalisers = erf(threshold / math.sqrt(2)) + math.sqrt(2 / math.pi) * np.exp(-(threshold**2) / 2) / threshold
    cost = np.triu(threshold * math.sqrt(degrees) * np.abs(graph.precision) + np.log(normalisers), 1).sum()
    return _step(graph, correlations, degrees, float(cost), math.nan if np.ndim(threshold) else float(threshold))


def _step(graph: SparsePrecision, correlations: Floats, degrees: float, cost: float, threshold: float) -> Step:
    precision = sparse.csr_array(graph.precision)
    return Step(precision, (precision.nnz - len(correlations)) // 2, graph.loss(correlations, degrees), cost, threshold)
