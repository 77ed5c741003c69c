"""Major factors among minor ones. Our extension, after the model of Tucker, Koopman and Linn (1969).

A major factor has columns that belong to it: each column loads on one of them, and little on the others. A minor
factor is small, and has normal loadings on all columns. The spectral code takes every factor's loadings as normal, so
the code with k major factors is that one, less what their simple structure saves.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.special import logsumexp

from dnml.arrays import Floats
from dnml.families.rank.model.principal import Rank

MOST_MAJOR = 40
SALIENT = 0.3
"""The loading from which analysts read a column as part of a factor."""
MINOR_SPREAD = SALIENT / 3
"""The largest standard deviation of a minor factor's loadings, so that they are almost never salient."""
_LEAST_SPREAD = 0.1
"""Of the main loadings."""
_STRAYS = 0.05
"""The share of columns that belong to no factor."""
_NAMING = 5.0
"""Nats to say that the loadings have simple structure."""
_PAIR = 10.0
"""Nats to say that a major factor has only two columns. Such a pair more often shares just its wording."""
_FAINT = 0.05
"""A tensor's minor parts together explain at most this share of what its weakest major one does."""


def major_lengths(ranks: Sequence[Rank]) -> Floats:
    """By the number of major factors, each with the minor ones that suit it. `ranks` have unequal noise."""
    d = ranks[0].scatter.width
    # Factors take up some of what the rows say about each noise level, which is then sent more coarsely.
    spared = d * np.log1p(-np.minimum(np.arange(len(ranks)), d // 3) / d)
    spectral = np.array([rank.length for rank in ranks])
    # That saving alone is no reason for a first factor.
    if not spectral.argmin():
        return spectral
    paid = int((plain := spectral + spared).argmin())
    loadings, floor = _principal(ranks[paid], paid), 0.5 / math.sqrt(ranks[paid].scatter.degrees)
    sizes = np.square(loadings).mean(axis=0)
    excess = np.maximum(sizes / MINOR_SPREAD**2, 1)
    as_minor = d / 2 * (excess - 1 - np.log(excess))
    lengths, is_simple = plain + d, False
    for k in range(1, min(paid + 1, len(ranks) - 1, MOST_MAJOR, d // 2) + 1):
        # Factors that are salient throughout, or together outweigh the noise, are never minor.
        has_minor = k < paid and sizes[k] < SALIENT**2 and sizes[k:].sum() < 1 - sizes.sum()
        own = loadings[:, :k] if k <= paid else _principal(ranks[k], k)
        saved = max(simple_structure_saving(own, floor) - _NAMING, -d)
        lengths[k] = min(plain[k], plain[paid] + as_minor[k:].sum() if has_minor else math.inf) - saved
        is_simple |= saved > 0 and (has_minor or k == paid)
    return lengths if is_simple else plain


def simple_structure_saving(loadings: Floats, floor: float) -> float:
    """The nats by which oblique simple structure beats normal rows, on (columns, factors) loadings.

    `floor` is the least spread of the small loadings: what sampling alone would give them.
    """
    d, k = loadings.shape
    spreads = np.linalg.svd(loadings, compute_uv=False) / math.sqrt(d)
    if spreads[-1] < 1e-6:
        return -math.inf
    normal = -d * float(np.log(spreads * math.sqrt(2 * math.pi * math.e)).sum())
    if (turn := _towards_clusters(loadings)) is None:
        return -math.inf
    sizes = np.abs(loadings @ turn)
    main = sizes.max(axis=1)
    spread = max(_LEAST_SPREAD, float(main.std()))
    rest = max(floor, float(sizes.sum() - main.sum()) / (d * max(1, k - 1))) if k > 1 else _LEAST_SPREAD
    # A main loading is normal about either sign of their mean, and the others follow Laplace's law.
    small = -sizes / rest - math.log(2 * rest)
    large = -np.square((sizes - main.mean()) / spread) / 2 - math.log(2 * spread * math.sqrt(2 * math.pi))
    belonging = np.logaddexp(logsumexp(large - small, axis=1) + math.log((1 - _STRAYS) / k), math.log(_STRAYS))
    simple = float(small.sum() + belonging.sum()) + d * np.linalg.slogdet(turn)[1]
    # Normal rows leave the rotation free, and need each factor's size. Here the angles are sent, and three spreads.
    angles = k * (k - 1) / 2 * math.log(max(math.e, main.mean() * math.sqrt(d / k) / rest)) - math.lgamma(k + 1)
    pairs = np.count_nonzero(np.bincount(sizes.argmax(axis=1)) == 2)
    return simple - normal - angles + (k - 3) / 2 * math.log(d) - _PAIR * pairs


def _principal(rank: Rank, k: int) -> Floats:
    """(columns, factors) standardised loadings, along their own principal axes."""
    left, sizes, _ = np.linalg.svd(rank.axes(k).loadings().T, full_matrices=False)
    return left * sizes


def _towards_clusters(loadings: Floats) -> Floats | None:
    """The oblique turn that puts each factor through its own columns, starting from the most distinct columns."""
    k = loadings.shape[1]
    directions = loadings[linalg.qr(loadings.T, mode="r", pivoting=True)[1][:k]]
    for _ in range(10):
        turn = np.linalg.pinv(directions / np.linalg.norm(directions, axis=1, keepdims=True))
        pattern = loadings @ turn
        own = np.abs(pattern).argmax(axis=1)[:, None] == np.arange(k)
        if own.sum(axis=0).min() == 0:
            return None
        directions = (pattern * own).T @ loadings
    return turn if own.sum(axis=0).min() > 1 else None


def gap_savings(gains: Floats, paid: int) -> dict[int, float]:
    """For a tensor's parts: what each number of major ones saves on the sizes of all that are paid for, if anything.

    `gains` is the variance that each further part explains. Minor parts form a long run that fades into the noise, with
    exponential gaps between the logarithms of their sizes. The gap above that run is sent apart, with a heavy tail.
    """
    sizes = -np.sort(-np.maximum(gains[:paid], 1e-300))
    if paid < 4 or (paid < len(gains) and gains[paid] < sizes[-1] / 2):
        return {}
    gaps, savings = -np.diff(np.log(sizes)) + 1e-3, {}
    for k in range(1, paid // 2 + 1):
        if sizes[k:].sum() < _FAINT * sizes[k - 1]:
            apart = (paid - 2) * (1 + math.log(np.delete(gaps, k - 1).mean())) + 2 * math.log1p(gaps[k - 1])
            savings[k] = (paid - 1) * (1 + math.log(gaps.mean())) - apart - math.log(paid - 1)
    return {k: saved for k, saved in savings.items() if saved > 0}
