"""The graphical lasso's penalty by stochastic gradient on luckiness NML (Miyaguchi, Matsushima and Yamanishi 2017)."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.families.dependencies.model.paths import Step, lasso_step, pairwise_path
from dnml.families.dependencies.model.solver import Penalty, SparsePrecision, solve

MOST_VARIABLES = 40
_UPDATES, _SWEEPS = 120, 3


class CorrelationSampler:
    """Correlation matrices from the luckiness NML law, as unit vectors that take Metropolis steps one at a time.

    With more rows than variables, the vectors keep few dimensions, and a power of the determinant stands for the rest.
    """

    def __init__(self, correlations: Floats, degrees: float, rng: Generator) -> None:
        m = len(correlations)
        self._degrees, self._rng, self._stride = degrees, rng, 1 / math.sqrt(degrees)
        values, vectors = np.linalg.eigh(correlations)
        self._vectors = (vectors * np.sqrt(np.maximum(values, 0)))[:, -min(m, int(degrees)) :].copy()
        self._vectors /= np.linalg.norm(self._vectors, axis=1, keepdims=True)
        self._graph = SparsePrecision.empty(m)

    def mean_size(self, threshold: float, sweeps: int, adapts: bool = True) -> float:
        """Of the sum of the refitted precision's entries above the diagonal, in size."""
        (weight, self._graph), sizes = self._weigh(self._vectors, threshold), []
        for _ in range(sweeps):
            for j in range(len(self._vectors)):
                vectors = self._vectors.copy()
                vectors[j] += self._stride * self._rng.standard_normal(vectors.shape[1])
                vectors[j] /= np.linalg.norm(vectors[j])
                proposed, graph = self._weigh(vectors, threshold)
                if accepted := self._rng.exponential() > weight - proposed:
                    self._vectors, weight, self._graph = vectors, proposed, graph
                self._stride = min(1.0, self._stride * math.exp(0.05 * adapts * (accepted - 0.35)))
            sizes.append(np.abs(self._graph.edges()).sum())
        return float(np.mean(sizes))

    def _weigh(self, vectors: Floats, threshold: float) -> tuple[float, SparsePrecision]:
        correlations, spare = vectors @ vectors.T, self._degrees - vectors.shape[1]
        graph = solve(correlations, self._degrees, Penalty(threshold, bends=False), self._graph)
        penalty = threshold * math.sqrt(self._degrees) * np.abs(graph.edges()).sum()
        volume = spare / 2 * np.linalg.slogdet(correlations)[1] if vectors.shape[1] == len(vectors) else 0.0
        return float(volume - graph.loss(correlations, self._degrees) - penalty), graph


def gradient_fit(correlations: Floats, degrees: float, rng: Generator) -> Iterator[Step]:
    """The gradient is the size of the fitted entries, less their mean size under the law."""
    start = min(pairwise_path(correlations, degrees), key=lambda step: step.length).threshold
    chain, logs, graph = (
        CorrelationSampler(correlations, degrees, rng),
        [math.log(start)],
        SparsePrecision.empty(len(correlations)),
    )
    chain.mean_size(start, 30)
    for t in range(_UPDATES):
        threshold = math.exp(logs[-1])
        graph = solve(correlations, degrees, Penalty(threshold, bends=False), graph)
        seen, expected = float(np.abs(graph.edges()).sum()), chain.mean_size(threshold, _SWEEPS)
        step = 0.2 * (1 + t / 10) ** -0.6 * (seen - expected) / (1 / (threshold * math.sqrt(degrees)) + seen + expected)
        logs.append(float(np.clip(logs[-1] - step, math.log(0.01), math.log(10))))
    threshold = math.exp(np.mean(logs[_UPDATES // 2 :]))
    graph = solve(correlations, degrees, Penalty(threshold, bends=False), graph)
    yield lasso_step(graph, correlations, degrees, threshold)
