"""Clusters within a few factors that all of them share, and one noise level outside those.

It is the mixture of common factor analysers (Baek, McLachlan and Flack 2010), with the principal axes as loadings.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator, default_rng

from dnml.arrays import Floats, Ints
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.records import stored

USUAL_FACTORS, MOST_FACTORS = 10, 24
"""Past the first number, only factors that stand out from the noise of the whole table are added."""
_FILLING_ROUNDS = 8


@stored("common-factors")
@dataclass(frozen=True, eq=False)
class Subspace:
    center: Floats
    scale: Floats
    axes: Floats
    """(factors, columns), orthonormal."""
    noise: float
    """The variance outside them, in standardised units."""

    def split(self, columns: Floats) -> tuple[Floats, Floats]:
        """(factors, rows) scores, and each row's log-density outside the factors. A blank takes its fitted value."""
        blank = np.isnan(columns)
        standard = np.nan_to_num((columns - self.center[:, None]) / self.scale[:, None])
        scores = self.axes @ standard
        for _ in range(_FILLING_ROUNDS if blank.any() else 0):
            scores = self.axes @ (standard := np.where(blank, self.axes.T @ scores, standard))
        left = np.maximum(np.square(standard).sum(axis=0) - np.square(scores).sum(axis=0), 0)
        cells = np.maximum(len(columns) - blank.sum(axis=0) - len(self.axes), 0)
        return scores, -(cells * math.log(2 * math.pi * self.noise) + left / self.noise) / 2 - np.log(
            self.scale
        ) @ ~blank


@stored("factor-components")
@dataclass(frozen=True, eq=False)
class FactorModel:
    subspace: Subspace
    inner: GaussianModel
    """Of the scores."""

    @property
    def shares(self) -> Floats:
        return self.inner.shares

    @property
    def means(self) -> Floats:
        return self.inner.means @ self.subspace.axes * self.subspace.scale + self.subspace.center

    def keep(self, groups: Ints) -> Self:
        return replace(self, inner=self.inner.keep(groups))

    def log_joint(self, columns: Floats) -> Floats:
        scores, outside = self.subspace.split(columns)
        return self.inner.log_joint(scores) + outside[:, None]

    def draw(self, groups: Ints, rng: Generator) -> Floats:
        axes = self.subspace.axes
        noise = rng.normal(0, self.subspace.noise**0.5, (axes.shape[1], len(groups)))
        standard = axes.T @ (self.inner.draw(groups, rng) - axes @ noise) + noise
        return standard * self.subspace.scale[:, None] + self.subspace.center[:, None]


class Factored(NamedTuple):
    subspace: Subspace
    parameters: int
    cost: float
    """The nats that state it."""


def common_factors(columns: Floats, weights: Floats) -> Factored:
    """As many as shorten the code of one Gaussian, within the limits, and two at least."""
    seen, n, m = ~np.isnan(columns), float(weights.sum()), len(columns)
    size = np.nanmax(np.abs(columns), axis=1, keepdims=True)
    center = (np.nan_to_num(columns / size) @ weights / (seen @ weights))[:, None]
    standard = np.nan_to_num(columns / size - center)
    scale = np.sqrt(np.square(standard) @ weights / (seen @ weights))[:, None]
    variances, axes = _leading_axes(standard / scale * np.sqrt(weights / n))
    rows = min(n, len(weights))
    strong = int(np.count_nonzero(variances > (1 + math.sqrt(m / rows)) ** 2))
    most = int(max(1, min(max(USUAL_FACTORS, strong), MOST_FACTORS, max(2, rows // 6), m - 1, len(variances) - 1)))
    counts = np.arange(1, most + 1)
    noises = np.maximum((float(seen.sum(axis=0) @ weights) / n - variances.cumsum()[:most]) / (m - counts), 1e-10)
    # A loading is stated as precisely as the rows determine it.
    costs = np.array([(m - q) / 2 * np.log1p(n * variances[:q] / (m * noises[q - 1])).sum() for q in counts])
    lengths = n / 2 * (np.log(np.maximum(variances[:most], 1e-10)).cumsum() + (m - counts) * np.log(noises)) + costs
    q = int(min(max(2, int(lengths.argmin()) + 1), most))
    subspace = Subspace((center * size)[:, 0], (scale * size)[:, 0], axes[:q], float(noises[q - 1]))
    return Factored(subspace, (q + 1) * (m - q) + 1, float(costs[q - 1]) + (m - q) * math.log(n) / 2)


def _leading_axes(weighted: Floats) -> tuple[Floats, Floats]:
    """Exactly if either side is short, and otherwise by subspace iteration (Halko, Martinsson and Tropp 2011)."""
    if min(weighted.shape) > 500:
        basis = default_rng(0).standard_normal((weighted.shape[1], 2 * MOST_FACTORS))
        for _ in range(4):
            basis = np.linalg.qr(weighted.T @ (weighted @ basis))[0]
        weighted = weighted @ basis
    is_tall = len(weighted) > weighted.shape[1]
    variances, vectors = np.linalg.eigh(weighted.T @ weighted if is_tall else weighted @ weighted.T)
    variances, vectors = variances[::-1][: MOST_FACTORS + 1].clip(0), vectors[:, ::-1][:, : MOST_FACTORS + 1]
    axes = (np.linalg.qr(weighted @ vectors)[0] if is_tall else vectors).T
    return variances, axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], 1))
