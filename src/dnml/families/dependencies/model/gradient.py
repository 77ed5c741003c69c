"""The graphical lasso's penalties by stochastic gradient on luckiness NML (Miyaguchi et al. 2017)."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.families.dependencies.model.paths import Step, lasso_step, pairwise_path
from dnml.families.dependencies.model.solver import Penalty, SparsePrecision, solve

MOST_VARIABLES = 40
_UPDATES, _SWEEPS = 120, 3
_LOWEST, _HIGHEST = 0.01, 10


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

    def mean_sizes(self, threshold: float | Floats, sweeps: int, adapts: bool = True) -> Floats:
        """Of the refitted precision's entries."""
        (weight, self._graph), sizes = self._weigh(self._vectors, threshold), np.zeros_like(self._graph.precision)
        for _ in range(sweeps):
            for j in range(len(self._vectors)):
                vectors = self._vectors.copy()
                vectors[j] += self._stride * self._rng.standard_normal(vectors.shape[1])
                vectors[j] /= np.linalg.norm(vectors[j])
                proposed, graph = self._weigh(vectors, threshold)
                if accepted := self._rng.exponential() > weight - proposed:
                    self._vectors, weight, self._graph = vectors, proposed, graph
                self._stride = min(1.0, self._stride * math.exp(0.05 * adapts * (accepted - 0.35)))
            sizes += _sizes(self._graph)
        return sizes / sweeps

    def _weigh(self, vectors: Floats, threshold: float | Floats) -> tuple[float, SparsePrecision]:
        correlations, spare = vectors @ vectors.T, self._degrees - vectors.shape[1]
        graph = solve(correlations, self._degrees, Penalty(threshold, bends=False), self._graph)
        penalty = math.sqrt(self._degrees) * (threshold * _sizes(graph)).sum() / 2
        volume = spare / 2 * np.linalg.slogdet(correlations)[1] if vectors.shape[1] == len(vectors) else 0.0
        return float(volume - graph.loss(correlations, self._degrees) - penalty), graph


def gradient_fit(correlations: Floats, degrees: float, rng: Generator, each: bool) -> Iterator[Step]:
    """With one penalty for all pairs, or one for `each`."""
    threshold = learn_thresholds(correlations, degrees, rng, each)
    graph = solve(correlations, degrees, Penalty(threshold, bends=False), SparsePrecision.empty(len(correlations)))
    if each:
        # Where there is no edge, a higher penalty leaves the fit as it is and shortens the code.
        threshold = np.where(graph.precision == 0, _HIGHEST, threshold)
    yield lasso_step(graph, correlations, degrees, threshold)


def learn_thresholds(correlations: Floats, degrees: float, rng: Generator, each: bool) -> float | Floats:
    """The gradient is the size of the fitted entries, less their mean size under the law."""
    chain, graph = CorrelationSampler(correlations, degrees, rng), SparsePrecision.empty(len(correlations))
    # An entry that is 0 only ever gets a higher penalty, so penalties of their own start low: one standard error.
    shared = min(pairwise_path(correlations, degrees), key=lambda step: step.length).threshold
    logs = [np.zeros_like(correlations) if each else np.log(shared)]
    chain.mean_sizes(np.exp(logs[0]), 30)
    for t in range(_UPDATES):
        graph = solve(correlations, degrees, Penalty(threshold := np.exp(logs[-1]), bends=False), graph)
        unit = threshold * math.sqrt(degrees)
        seen, expected = unit * _sizes(graph), unit * chain.mean_sizes(threshold, _SWEEPS)
        # One entry's sampled size is too noisy to divide by.
        gradient = (seen - expected) / (1 + seen) if each else (seen - expected).sum() / (2 + (seen + expected).sum())
        logs.append(np.clip(logs[-1] - 0.2 * (1 + t / 10) ** -0.6 * gradient, math.log(_LOWEST), math.log(_HIGHEST)))
    return np.exp(np.mean(logs[_UPDATES // 2 :], axis=0))


def _sizes(graph: SparsePrecision) -> Floats:
    """Of the entries off the diagonal."""
    sizes = np.abs(graph.precision)
    np.fill_diagonal(sizes, 0)
    return sizes
