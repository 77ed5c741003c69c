"""The sums of squares and products of standardised columns, under any rescaling of the columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack

from dnml.arrays import Floats
from dnml.codes.spectra import wishart_lengths

MOST_RANK = 1_000
_SPARE_AXES = 8
_VALUES_PER_VECTOR = 64
"""So few eigenvectors cost almost nothing beside the values, and usually spare a large matrix a second reduction."""


class Spectrum(NamedTuple):
    """Of the columns divided by `scales`."""

    scales: Floats
    values: Floats
    """Falling, without those that are 0 for any data."""
    vectors: Floats
    """A few leading ones, along the shorter side of the table."""


class NoiseScaling(NamedTuple):
    """Noise levels for one rank, with the leading axes of the columns divided by them."""

    scales: Floats
    values: Floats
    axes: Floats
    noise: float = 1.0


@dataclass(frozen=True, eq=False)
class Scatter:
    mean: Floats
    deviations: Floats
    degrees: int
    gram: Floats | None
    rows: Floats
    """Standardised. They stand in for the Gram matrix where that is None."""

    @classmethod
    def of(cls, values: Any, lazily: bool = False) -> "Scatter":
        n, d = values.shape
        mean = np.asarray(values.mean(axis=0)).ravel()
        if sparse.issparse(values) and n > d:
            gram = np.empty((d, d))
            for first in range(0, d, 500):
                part = slice(first, first + 500)
                gram[part] = (values[:, part].T @ values).toarray() - n * np.outer(mean[part], mean)
            deviations = np.sqrt(gram.diagonal() / (n - 1))
            gram /= deviations
            gram /= deviations[:, None]
            return cls(mean, deviations, n - 1, gram, np.zeros((0, d)))
        rows = (values.toarray() if sparse.issparse(values) else values) - mean
        rows /= (reach := np.abs(rows).max(axis=0))
        rows /= (spread := np.sqrt(np.einsum("ij,ij->j", rows, rows) / (n - 1)))
        return cls(mean, reach * spread, n - 1, rows.T @ rows if n > d and not lazily else None, rows)

    @property
    def width(self) -> int:
        return len(self.mean)

    @property
    def largest(self) -> int:
        return min(self.width - 1, self.degrees - 1, MOST_RANK)

    def without(self, columns: Sequence[int]) -> "Scatter":
        kept = np.delete(np.arange(self.width), columns)
        gram = None if self.gram is None else self.gram[np.ix_(kept, kept)]
        return Scatter(self.mean[kept], self.deviations[kept], self.degrees, gram, self.rows[:, kept])

    def spectrum(self, scales: Floats | None = None) -> Spectrum:
        """By default, of the standardised columns."""
        scales, side = np.ones(self.width) if scales is None else scales, min(self.width, self.degrees)
        values, vectors = _eigen(self._square(scales), side // _VALUES_PER_VECTOR)
        return Spectrum(scales, values[:side], vectors)

    def axes(self, spectrum: Spectrum, k: int) -> Floats:
        """(k, columns), orthonormal."""
        scales, _, vectors = spectrum
        vectors = vectors[:k] if k <= len(vectors) else _eigen(self._square(scales), k)[1]
        vectors = vectors if self.gram is not None or self.width <= self.degrees else vectors @ self.rows / scales
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def lengths(self, spectrum: Spectrum, top: int) -> Floats:
        """Of the data in their own units at ranks 0 to `top`, given the scales."""
        (scales, values, _), cells = spectrum, self.degrees * self.width
        noise = cells / 2 * math.log(2 * math.pi * math.e * values.sum() / cells)
        return noise + self._jacobian(scales) + wishart_lengths(values, max(self.width, self.degrees), top)

    def log_likelihoods(self, spectrum: Spectrum, top: int) -> Floats:
        scales, values, _ = spectrum
        variances, k = np.maximum(values, 1e-16 * values[0]) / self.degrees, np.arange(top + 1)
        noise = np.cumsum(variances[::-1])[::-1][k] / (self.width - k)
        logs = np.append(0, np.cumsum(np.log(variances)))[k] + (self.width - k) * np.log(noise)
        per_row = (logs + self.width * math.log(2 * math.pi * math.e)) / 2 + self._jacobian(scales) / self.degrees
        return -(self.degrees + 1) * per_row

    def rescaled(self, start: NoiseScaling, k: int, steps: int = 40, equal: bool = False) -> NoiseScaling:
        """Steps towards the noise levels that shorten the code at rank `k`, each with one of subspace iteration.

        Unlike the likelihood, the code rises as a column's noise falls to 0, so there are no Heywood cases.
        """
        d, nu, scales = self.width, self.degrees, start.scales
        wanted, axes = min(d, nu, k + _SPARE_AXES), start.axes[:, : k + _SPARE_AXES]
        axes = np.hstack([axes, np.random.default_rng(k).normal(size=(d, max(0, wanted - axes.shape[1])))])
        for step in range(steps):
            scales = 1 / self.deviations if equal else scales
            basis = np.linalg.qr(self._times(scales, axes))[0]
            values, turn = np.linalg.eigh(basis.T @ self._times(scales, basis))
            values, axes = values[::-1], basis @ turn[:, ::-1]
            squares, total = axes[:, :k] ** 2, nu / scales**2
            left, leverage = np.maximum(total - squares @ values[:k], 1e-14 * total), squares.sum(axis=1)
            found = NoiseScaling(scales, values, axes, float(left.sum()) / ((nu - k) * (d - k)))
            change = np.log((left / found.noise + (nu + d - k) * leverage) / nu) / np.maximum(1 - leverage, 0.6)
            if step > 2 and (equal or nu * change @ change < 0.002 * d):
                break
            scales = scales * np.exp((change - change.mean()) / 2)
        return found

    def plain(self) -> NoiseScaling:
        return NoiseScaling(np.ones(self.width), np.zeros(0), np.zeros((self.width, 0)))

    def _jacobian(self, scales: Floats) -> float:
        return self.degrees * float(np.log(scales * self.deviations).sum())

    def _times(self, scales: Floats, axes: Floats) -> Floats:
        axes = axes / scales[:, None]
        return (self.rows.T @ (self.rows @ axes) if self.gram is None else self.gram @ axes) / scales[:, None]

    def _square(self, scales: Floats) -> Floats:
        if self.gram is not None:
            square = self.gram / scales
            square /= scales[:, None]
            return square
        rows = self.rows / scales
        return rows.T @ rows if self.width <= self.degrees else rows @ rows.T


def _eigen(square: Floats, k: int) -> tuple[Floats, Floats]:
    """All values, falling, and k leading vectors, from one reduction to three diagonals. It overwrites `square`."""
    if (side := len(square)) == 1:
        return square[0], np.ones((k, 1))
    square /= (unit := square.diagonal().max())
    reflectors, diagonal, beside, weights, _ = lapack.dsytrd(square.T, lower=True, lwork=32 * side, overwrite_a=True)
    values = unit * lapack.dsterf(diagonal, beside)[0][::-1]
    if not k:
        return values, np.zeros((0, side))
    vectors = linalg.eigh_tridiagonal(diagonal, beside, select="i", select_range=(side - k, side - 1))[1]
    vectors[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], weights, vectors[1:], 64 * (k + 65))[0]
    return values, vectors.T[::-1]
