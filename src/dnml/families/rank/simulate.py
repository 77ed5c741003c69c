"""Matrices and tensors of a known rank."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from dnml.arrays import Floats


def make_factors(
    n: int = 100, d: int = 20, variances: Sequence[float] = (8, 6, 4), *, random_state: int | None = 0
) -> Floats:
    """Unit normal noise, with `variances` added along random orthogonal directions.

    Parameters
    ----------
    n : int, default 100
        The number of rows.
    d : int, default 20
        The number of columns.
    variances : sequence of float, default (8, 6, 4)
        The variance that each factor adds. There may be at most `d`.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n, d)
        The rows.

    Examples
    --------
    >>> from dnml.datasets import make_factors
    >>> make_factors(50, 10, variances=(9, 4)).shape
    (50, 10)
    """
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
    """Two Gaussian tables of the same rows, with known canonical correlations.

    Parameters
    ----------
    n : int, default 200
        The number of rows.
    columns : (int, int), default (6, 8)
        The number of columns of each table.
    correlations : sequence of float, default (0.9, 0.7, 0.5)
        The canonical correlations, at most as many as the narrower table has columns.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    first : ndarray of shape (n, columns[0])
        The first table.
    second : ndarray of shape (n, columns[1])
        The second table.

    Examples
    --------
    >>> from dnml.datasets import make_views
    >>> first, second = make_views(50, (3, 4), correlations=[0.8])
    >>> first.shape, second.shape
    ((50, 3), (50, 4))
    """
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
    """A non-negative matrix or tensor, made of equally strong components.

    Parameters
    ----------
    shape : sequence of int, default (60, 40)
        The size along each axis.
    rank : int, default 4
        The number of components.
    noise : float, default 0.3
        The deviation of the Gaussian noise, as a multiple of the signal's standard deviation. A constant is added to
        keep every cell non-negative.
    mean_count : float, optional
        If given, the cells are Poisson counts with this overall mean instead, and `noise` is ignored.
    density : float, default 0.5
        The share of the factors' entries that are exponential. The rest are 0.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray
        The cells, in the given `shape`.

    Examples
    --------
    >>> from dnml.datasets import make_parts
    >>> tensor = make_parts((10, 8, 6), rank=2)
    >>> tensor.shape, bool(tensor.min() >= 0)
    ((10, 8, 6), True)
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
    """Non-negative rows in time order, in which `rank` patterns of `width` rows recur.

    Parameters
    ----------
    n : int, default 200
        The number of rows.
    d : int, default 20
        The number of columns.
    rank : int, default 3
        The number of patterns.
    width : int, default 4
        The number of rows that a pattern spans.
    noise : float, default 0.3
        As in `make_parts`.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n, d)
        The rows.

    Examples
    --------
    >>> from dnml.datasets import make_motifs
    >>> rows = make_motifs(100, 8, rank=2)
    >>> rows.shape, bool(rows.min() >= 0)
    ((100, 8), True)
    """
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
    """A union of blocks of ones, with some cells flipped.

    Parameters
    ----------
    n : int, default 100
        The number of rows.
    d : int, default 80
        The number of columns.
    rank : int, default 5
        The number of blocks.
    flipped : float, default 0.05
        The probability that a cell is flipped.
    density : float, default 0.25
        The share of the rows, and of the columns, that each block is on, roughly.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n, d)
        Zeros and ones, as floats.

    Examples
    --------
    >>> from dnml.datasets import make_tiles
    >>> cells = make_tiles(30, 20, rank=2)
    >>> cells.shape, sorted(set(cells.ravel().tolist()))
    ((30, 20), [0.0, 1.0])
    """
    rng = np.random.default_rng(random_state)
    covered = (rng.random((n, rank)) < density) @ (rng.random((rank, d)) < density)
    return (covered ^ (rng.random((n, d)) < flipped)).astype(float)


def _sparse_pattern(size: int, density: float, rng: np.random.Generator) -> Floats:
    pattern = rng.exponential(size=size) * (rng.permutation(size) < density * size)
    return pattern / np.sqrt(np.mean(pattern**2))


def _with_noise(signal: Floats, noise: float, rng: np.random.Generator) -> Floats:
    noisy = signal + noise * (signal.std() or 1.0) * rng.normal(size=signal.shape)
    return noisy - min(0.0, noisy.min())


def make_questionnaire(
    n: int = 500,
    factors: int = 4,
    items_per_factor: int = 5,
    *,
    correlation: float = 0.3,
    cross_loading: float = 0.0,
    minor_share: float = 0.1,
    minor_decay: float = 0.05,
    categories: int | None = 5,
    random_state: int | None = 0,
) -> Floats:
    """Items with correlated major factors and many minor ones, after Tucker, Koopman and Linn (1969).

    Parameters
    ----------
    n : int, default 500
        The number of rows.
    factors : int, default 4
        The number of major factors.
    items_per_factor : int, default 5
        Each item loads from 0.5 to 0.8 on one major factor.
    correlation : float, default 0.3
        Between any two major factors.
    cross_loading : float, default 0.0
        The standard deviation of an item's loadings on the other major factors.
    minor_share : float, default 0.1
        The share of each item's variance, at most 0.35, that comes from 150 minor factors.
    minor_decay : float, default 0.05
        Each minor factor's loadings are smaller than the last one's by this share.
    categories : int or None, default 5
        Items are cut into this many ratings, from 1. None leaves them continuous.
    random_state : int or None, default 0
        The seed. None gives new data on each call.

    Returns
    -------
    ndarray of shape (n, factors * items_per_factor)
        The rows.

    Examples
    --------
    >>> from dnml.datasets import make_questionnaire
    >>> make_questionnaire(100, 3, 4).shape
    (100, 12)
    """
    rng, d = np.random.default_rng(random_state), factors * items_per_factor
    major = np.sqrt(correlation) * rng.normal(size=(n, 1)) + np.sqrt(1 - correlation) * rng.normal(size=(n, factors))
    loadings = rng.uniform(0.5, 0.8, d)
    minor = rng.normal(size=(150, d)) * (1 - minor_decay) ** np.arange(150)[:, None]
    minor *= np.sqrt(minor_share) / np.linalg.norm(minor, axis=0)
    own = np.repeat(np.eye(factors), items_per_factor, axis=1)
    common = major @ (own + (1 - own) * rng.normal(0, cross_loading, own.shape) / loadings)
    items = common / common.std(axis=0) * loadings + rng.normal(size=(n, 150)) @ minor
    items += rng.normal(size=(n, d)) * np.sqrt(1 - minor_share - loadings**2)
    if categories is None:
        return items
    cuts = np.linspace(-2, 2, categories + 1)[1:-1] + rng.uniform(-0.5, 0.5, (d, 1))
    return 1.0 + (items[:, :, None] > cuts).sum(axis=2)
