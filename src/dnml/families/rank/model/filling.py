"""Probabilistic PCA with blank cells.

Filling blanks from a fit of rank k + 1 would make its last factor look real. So each step from k to k + 1 is scored
on a table whose blanks were drawn from the fit of rank k, and the steps are added up.
"""

import math

import numpy as np
from numpy.random import Generator

from dnml.arrays import Flags, Floats
from dnml.families.rank.model.principal import EQUAL, Rank, ranks_under, shortest
from dnml.families.rank.model.scatter import NoiseScaling, Scatter

_PATIENCE, _NO_NOISE = 3, 1e-10


def filled_ranks(values: Floats, noise: str, least: int, rng: Generator) -> list[Rank]:
    """Until the curve has turned, and at least up to rank `least`."""
    blanks = np.isnan(values)
    filled = np.where(blanks, np.nanmean(values, axis=0), values)
    scaling, ranks, step = Scatter.of(filled, lazily=True).plain(), list[Rank](), 0.0
    while True:
        k = len(ranks)
        scaling = _fill(filled, blanks, scaling, k, noise == EQUAL, rng)
        scatter = Scatter.of(filled)
        scaling = scatter.rescaled(scaling, k, equal=noise == EQUAL)
        rank = ranks_under(scatter, scatter.spectrum(scaling.scales), noise)[k]
        ranks.append(rank._replace(length=ranks[-1].length + step if ranks else rank.length))
        if k == scatter.largest or k >= max(least, shortest(ranks) + _PATIENCE) or _share(scaling) < 10 * _NO_NOISE:
            return ranks
        above = scatter.rescaled(scaling, k + 1, equal=noise == EQUAL)
        step = ranks_under(scatter, scatter.spectrum(above.scales), noise)[k + 1].length - rank.length


def _fill(filled: Floats, blanks: Flags, scaling: NoiseScaling, k: int, equal: bool, rng: Generator) -> NoiseScaling:
    """Stochastic EM: draw the factors given the table, then the blanks given the factors."""
    shares, count = list[float](), int(blanks.sum())
    columns = np.nonzero(blanks)[1]
    while len(shares) < 12 or (len(shares) < 300 and shares[-1] < 0.95 * shares[-6]):
        scatter = Scatter.of(filled, lazily=True)
        scaling = scatter.rescaled(scaling, k, 1 if equal else 2, equal)
        shares.append(_share(scaling))
        noise, axes = scaling.noise * max(1, _NO_NOISE / shares[-1]), scaling.axes[:, :k]
        kept = np.maximum(1 - noise * scatter.degrees / scaling.values[:k], 0)
        factors = scatter.rows / scaling.scales @ axes * kept
        factors += np.sqrt(noise * kept) * rng.standard_normal(factors.shape)
        drawn = (factors @ axes.T)[blanks] + math.sqrt(noise) * rng.standard_normal(count)
        filled[blanks] = scatter.mean[columns] + drawn * (scaling.scales * scatter.deviations)[columns]
    return scaling


def _share(scaling: NoiseScaling) -> float:
    """Of the variance that is noise."""
    return scaling.noise / float(np.mean(1 / scaling.scales**2))
