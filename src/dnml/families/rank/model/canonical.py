"""Canonical correlations between two sets of columns."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from dnml.arrays import Floats
from dnml.records import stored

_MOST_STRETCH = 1e3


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

    def turned(self, turn: Floats) -> "View":
        return replace(self, weights=turn @ self.weights, patterns=turn @ self.patterns)

    def leading(self, k: int) -> "View":
        return replace(self, weights=self.weights[:k], patterns=self.patterns[:k])


class Canonical(NamedTuple):
    views: tuple[View, View]
    correlations: Floats
    ranks: tuple[int, int]
    """Of the two views, whose columns may depend on each other."""


def canonical(first: Floats, second: Floats) -> Canonical:
    (u, one), (v, other) = _whitened(first), _whitened(second)
    left, correlations, right = np.linalg.svd(u.T @ v, full_matrices=False)
    loadings = left.T @ one.loadings()
    signs = np.sign(loadings[np.arange(len(loadings)), np.abs(loadings).argmax(axis=1)])[:, None]
    views = one.turned(signs * left.T), other.turned(signs * right)
    return Canonical(views, np.minimum(correlations, 1), (u.shape[1], v.shape[1]))


def _whitened(values: Floats) -> tuple[Floats, View]:
    """An orthonormal basis of the centred columns, and the view whose variates lie along it."""
    mean, root = values.mean(axis=0), math.sqrt(len(values) - 1)
    deviations = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, ddof=1), np.inf)
    standard = (values - mean) / deviations
    factor, failed = lapack.dpotrf(standard.T @ standard, lower=True)
    # Cholesky's factor is several times cheaper, but loses twice the digits where columns nearly depend on each other.
    if not failed and np.linalg.norm(weights := lapack.dtrtri(factor, lower=True)[0]) * root < _MOST_STRETCH:
        basis, patterns = standard @ weights.T, factor.T
    else:
        basis, sizes, turn = np.linalg.svd(standard, full_matrices=False)
        kept = sizes > 1e-7 * sizes[0]
        basis, weights, patterns = basis[:, kept], turn[kept] / sizes[kept, None], turn[kept] * sizes[kept, None]
    units = np.where(np.isfinite(deviations), deviations, 0)
    return basis, View(mean, root * weights / deviations, patterns * units / root, deviations)
