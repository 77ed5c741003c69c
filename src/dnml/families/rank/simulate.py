"""Matrices and tensors of a known rank."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from dnml.arrays import Floats


def make_factors(
    n: int = 100, d: int = 20, variances: Sequence[float] = (8, 6, 4), *, random_state: int | None = 0
) -> Floats:
    """Unit normal noise, with these variances added along random orthogonal directions."""
    rng = np.random.default_rng(random_state)
    axes = np.linalg.qr(rng.normal(size=(d, len(variances))))[0]
    return (rng.normal(size=(n, len(variances))) * np.sqrt(variances)) @ axes.T + rng.normal(size=(n, d))


def make_views(
    n: int = 200,
    columns: tuple[int, int] = (6, 8),
    correlations: Sequence[float] = (0.9, 0.7, 0.5),
    *,
    random_state: int | None = 0,
) -> tuple[Floats, Floats]:
    """Two tables of the same rows, with these canonical correlations."""
    rng, k, rho = np.random.default_rng(random_state), len(correlations), np.asarray(correlations, float)
    first, second = (rng.normal(size=(n, d)) for d in columns)
    second[:, :k] = rho * first[:, :k] + np.sqrt(1 - rho**2) * second[:, :k]
    return first @ rng.normal(size=(columns[0],) * 2), second @ rng.normal(size=(columns[1],) * 2)


def make_parts(
    shape: Sequence[int] = (60, 40),
    rank: int = 4,
    *,
    noise: float = 0.3,
    mean_count: float | None = None,
    density: float = 0.5,
    random_state: int | None = 0,
) -> Floats:
    """A non-negative matrix or tensor. A share `density` of the factors' entries is exponential, and the rest are 0.

    The components are equally strong. Gaussian `noise` is a multiple of the signal's standard deviation, and a constant
    is added to keep every cell non-negative. With `mean_count`, the cells are Poisson counts instead.
    """
    rng, signal = np.random.default_rng(random_state), np.zeros(shape)
    for _ in range(rank):
        signal += reduce(np.multiply.outer, (_sparse_pattern(size, density, rng) for size in shape))
    if mean_count is not None:
        return rng.poisson(mean_count * (signal / signal.mean() if rank else signal + 1)).astype(float)
    return _with_noise(signal, noise, rng)


def make_motifs(
    n: int = 200, d: int = 20, rank: int = 3, width: int = 4, *, noise: float = 0.3, random_state: int | None = 0
) -> Floats:
    """Rows in time order, in which `rank` patterns of `width` rows recur. Noise is as in `make_parts`."""
    rng, signal = np.random.default_rng(random_state), np.zeros((n, d))
    for _ in range(rank):
        onsets = _sparse_pattern(n, 0.1, rng)
        for lag in range(width):
            signal[lag:] += np.outer(onsets[: n - lag], _sparse_pattern(d, 0.5, rng))
    return _with_noise(signal, noise, rng)


def make_tiles(
    n: int = 100, d: int = 80, rank: int = 5, *, flipped: float = 0.05, density: float = 0.25,
    random_state: int | None = 0,
) -> Floats:  # fmt: skip
    """A union of blocks of ones, each on about a share `density` of the rows and columns, with some cells flipped."""
    rng = np.random.default_rng(random_state)
    covered = (rng.random((n, rank)) < density) @ (rng.random((rank, d)) < density)
    return (covered ^ (rng.random((n, d)) < flipped)).astype(float)


def _sparse_pattern(size: int, density: float, rng: np.random.Generator) -> Floats:
    pattern = rng.exponential(size=size) * (rng.permutation(size) < density * size)
    return pattern / np.sqrt(np.mean(pattern**2))


def _with_noise(signal: Floats, noise: float, rng: np.random.Generator) -> Floats:
    noisy = signal + noise * (signal.std() or 1.0) * rng.normal(size=signal.shape)
    return noisy - min(0.0, noisy.min())
