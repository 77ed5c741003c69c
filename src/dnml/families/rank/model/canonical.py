"""Canonical correlations between two sets of columns."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.records import stored


@stored("rank-view")
@dataclass(frozen=True, eq=False)
class View:
    mean: Floats
    weights: Floats
    """(pairs, columns): they give variates of variance 1."""
    patterns: Floats
    """Each variate's covariance with each column."""
    deviations: Floats

    def scores(self, values: Floats) -> Floats:
        return (values - self.mean) @ self.weights.T

    def rebuild(self, scores: Floats) -> Floats:
        return scores @ self.patterns + self.mean

    def loadings(self) -> Floats:
        return self.patterns / self.deviations

    def leading(self, k: int) -> "View":
        return replace(self, weights=self.weights[:k], patterns=self.patterns[:k])


class Canonical(NamedTuple):
    views: tuple[View, View]
    correlations: Floats
    ranks: tuple[int, int]
    """Of the two views, whose columns may depend on each other."""


def canonical(first: Floats, second: Floats) -> Canonical:
    (u, to_u), (v, to_v) = _whitened(first), _whitened(second)
    left, correlations, right = np.linalg.svd(u.T @ v, full_matrices=False)
    signs, views = None, []
    for values, basis, weights, turn in ((first, u, to_u, left.T), (second, v, to_v, right)):
        centred, root = values - values.mean(axis=0), math.sqrt(len(values) - 1)
        patterns, deviations = turn @ (basis.T @ centred) / root, _deviations(values)
        if signs is None:
            signs = np.sign(patterns[np.arange(len(turn)), np.abs(patterns / deviations).argmax(axis=1)])[:, None]
        views.append(View(values.mean(axis=0), signs * root * (turn @ weights), signs * patterns, deviations))
    return Canonical((views[0], views[1]), np.minimum(correlations, 1), (u.shape[1], v.shape[1]))


def _deviations(values: Floats) -> Floats:
    return np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, ddof=1), np.inf)


def _whitened(values: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis of the centred columns, and the weights that give it."""
    deviations = _deviations(values)
    basis, sizes, turn = np.linalg.svd((values - values.mean(axis=0)) / deviations, full_matrices=False)
    kept = sizes > 1e-7 * sizes[0]
    return basis[:, kept], turn[kept] / sizes[kept, None] / deviations
