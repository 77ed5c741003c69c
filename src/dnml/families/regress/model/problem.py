"""The paid code of a linear model, in the basis where ridge regression is diagonal.

A coefficient's prior variance, in units of the noise, is a background that all share, plus a slab if it is selected.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.regress.model.fit import (
    Design,
    Estimate,
    Subset,
    exponent_costs,
    linear_estimate,
    mixed_length,
    subset_costs,
)

_SLABS, _BACKGROUNDS = np.arange(-8, 25), np.arange(-4, 21)
_SHARPEST = 2.0**28
"""Of slab times rows. Beyond it, updates lose their digits."""


def rotated(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """The eigenvalues of x'x that are not zero, and x and y in the basis of its eigenvectors."""
    is_wide = len(x) >= x.shape[1]
    values, vectors = np.linalg.eigh(x.T @ x if is_wide else x @ x.T)
    kept = values > 1e-13 * values.max(initial=0)
    values, vectors = values[kept], vectors[:, kept]
    if is_wide:
        return values, x @ vectors, y @ vectors
    return values, np.ascontiguousarray(vectors * np.sqrt(values)), (x @ y) @ vectors / np.sqrt(values)


@dataclass(frozen=True, eq=False)
class Problem:
    design: Design
    spectrum: Floats
    z: Floats
    """(columns, rank)"""
    target: Floats
    outside: float
    """The sum of squares that no predictor reaches."""
    degrees: int
    favours_few: bool = True
    """Otherwise each doubling of a subset's size is equally likely, which suits prediction."""

    @classmethod
    def of(cls, design: Design, y: Floats, centred: bool = True) -> "Problem":
        spectrum, z, target = rotated(design.x, y)
        return cls(design, spectrum, z, target, max(0.0, float(y @ y - target @ target)), len(y) - centred)

    @cached_property
    def floor(self) -> float:
        return 1e-12 * float(self.outside + self.target @ self.target)

    @cached_property
    def slabs(self) -> Floats:
        return np.exp2(_SLABS[2.0**_SLABS * self.degrees <= _SHARPEST], dtype=float)

    @cached_property
    def slab_costs(self) -> Floats:
        return exponent_costs(_SLABS[: len(self.slabs)], 0, 5)

    @cached_property
    def backgrounds(self) -> Floats:
        return np.append(0, 2.0**_BACKGROUNDS / max(1, self.design.variables))

    @cached_property
    def background_costs(self) -> Floats:
        return math.log(2) + np.append(0, exponent_costs(_BACKGROUNDS, 2, 6))

    @cached_property
    def size_costs(self) -> Floats:
        costs = subset_costs(self.design.variables, sizes := np.arange(self.design.most + 1))
        return costs if self.favours_few else costs - np.log(sizes + 2) + math.log((1 / (sizes + 1)).sum())

    def data_length(self, squares: Floats, log_determinant: Floats) -> Floats:
        variance = np.maximum(squares, self.floor) / self.degrees
        return (self.degrees * np.log(2 * math.pi * math.e * variance) + log_determinant) / 2

    def lengths(self, columns: Ints, backgrounds: Floats) -> Floats:
        """Of the data and the slab, for each of these backgrounds and every slab."""
        weights, z = 1 / (1 + np.outer(backgrounds, self.spectrum)), self.z[columns]
        weighted = weights[:, None, :] * z
        values, vectors = np.linalg.eigh(weighted @ z.T)
        loads = np.square((weighted @ self.target)[:, None, :] @ vectors)
        stretches = 1 + self.slabs[:, None] * np.maximum(values, 0)[:, None, :]
        squares = (self.outside + weights @ self.target**2)[:, None] - self.slabs * (loads / stretches).sum(axis=2)
        log_determinant = np.log(stretches).sum(axis=2) - np.log(weights).sum(axis=1)[:, None]
        return self.data_length(squares, log_determinant) + self.slab_costs

    def subset(self, variables: tuple[int, ...]) -> Subset:
        """Without a background, and with the slab mixed out. The likelihood is that of least squares."""
        values, _, loads, squares, log_determinant = self._decomposed(variables)
        lengths, kept = self.data_length(squares, log_determinant) + self.slab_costs, values > 1e-10 * self.degrees
        left = self.outside + self.target @ self.target - (loads[kept] ** 2 / values[kept]).sum()
        n = self.design.rows
        likelihood = -n / 2 * math.log(2 * math.pi * math.e * max(left, self.floor) / n)
        length = mixed_length(lengths) + float(self.size_costs[len(variables)])
        return Subset(variables, length, likelihood, int(kept.sum()) + 2, float(self.slabs[lengths.argmin()]))

    def estimate(self, subset: Subset) -> Estimate:
        values, vectors, loads, squares, _ = self._decomposed(subset.variables)
        left = max(float(squares[np.searchsorted(self.slabs, subset.variance)]), self.floor)
        noise, variances = math.sqrt(left / self.degrees), 1 / (values + 1 / subset.variance)
        spread, columns = noise * (vectors * np.sqrt(variances)).T, self.design.columns(subset.variables)
        return linear_estimate(columns, vectors @ (variances * loads), spread, noise, self.design.rows)

    def savings(self, subset: Subset) -> Floats:
        """By how much the code grows without each of its variables."""
        values, vectors, loads, squares, log_determinant = self._decomposed(subset.variables)
        variances, savings = 1 / (values + 1 / self.slabs[:, None]), []
        for run in self.design.runs(subset.variables):
            scaled = variances[:, None, :] * vectors[run]
            covariance, mean = scaled @ vectors[run].T, (scaled @ loads)[:, :, None]
            lost = (mean * np.linalg.solve(covariance, mean)).sum(axis=(1, 2))
            freed = np.linalg.slogdet(covariance / self.slabs[:, None, None])[1]
            length = mixed_length(self.data_length(squares + lost, log_determinant + freed) + self.slab_costs)
            savings.append(length + self.size_costs[len(subset.variables) - 1] - subset.length)
        return np.array(savings)

    def _decomposed(self, variables: tuple[int, ...]) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        z = self.z[self.design.columns(variables)]
        values, vectors = np.linalg.eigh(z @ z.T)
        values, loads = np.maximum(values, 0), (z @ self.target) @ vectors
        stretches = 1 + np.outer(self.slabs, values)
        squares = self.outside + self.target @ self.target - self.slabs * (loads**2 / stretches).sum(axis=1)
        return values, vectors, loads, squares, np.log(stretches).sum(axis=1)
