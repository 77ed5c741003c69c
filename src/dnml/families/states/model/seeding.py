"""Rough shares of the rows, from which fits start."""

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.families.states.model.data import Sequences

_SPILT = 0.02
"""The share of a row that goes to the other states, so that no answer starts out impossible."""
_REACHES = (0, 2, 0, 8)
_MEANS_STEPS = 3


def seeded_shares(data: Sequences, k: int, number: int, rng: Generator) -> Floats:
    """A few steps of k-means: by turns on the rows, and on their running means, in which lasting states stand out."""
    reach = _REACHES[number % len(_REACHES)]
    rows = data.smoothed(data.sketch, reach) if reach else data.sketch
    rows = rows + 1e-3 * rng.standard_normal(rows.shape)
    squares, nearest, centres = np.einsum("ij,ij->i", rows, rows), np.full(len(rows), 1e30), []
    for _ in range(k):
        # Of a few rows far from the centres so far, the one that is most needed.
        tried = rows[np.searchsorted(nearest.cumsum(), rng.random(3) * nearest.sum()).clip(max=len(rows) - 1)]
        gaps = (squares - 2 * tried @ rows.T + (tried**2).sum(axis=1)[:, None]).clip(0, nearest)
        nearest = gaps[chosen := gaps.sum(axis=1).argmin()]
        centres.append(tried[chosen])
    means = np.array(centres)
    for _ in range(_MEANS_STEPS):
        shares = np.eye(k)[(rows @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)]
        means = shares.T @ rows / (shares.sum(axis=0)[:, None] + 1e-9)
    return (1 - _SPILT) * shares + _SPILT / k


def halves_of(data: Sequences, shares: Floats, count: int, rng: Generator) -> list[Floats]:
    """The (rows, parts) shares with one part cut in two, whose second half comes last. The most promising first."""
    cuts = [(gain, part, side) for part, own in enumerate(shares.T) for gain, side in _cuts(data, own, rng)]
    found = []
    for _, part, side in sorted(cuts, key=lambda cut: -cut[0])[:count]:
        second = shares[:, part] * np.where(side, 0.9, 0.1)
        found.append(np.column_stack([shares, second]))
        found[-1][:, part] -= second
    return found


def _cuts(data: Sequences, weights: Floats, rng: Generator) -> list[tuple[float, np.ndarray]]:
    """By place and by spread. Each is ranked by the nats that it hints at: in lasting over time, or in shape."""
    size = float(weights.sum()) + 1e-9
    residuals = data.sketch - weights @ data.sketch / size
    pairs = weights[1:] * weights[:-1] * ~data.is_first[1:]
    spread, lagged = (residuals.T * weights) @ residuals, (residuals[1:].T * pairs) @ residuals[:-1]
    places = residuals @ np.linalg.eigh(spread + lagged + lagged.T)[1][:, -1]
    places /= np.sqrt(weights @ places**2 / size) + 1e-12
    squares, distances = places * places, np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
    skew, excess = weights @ (squares * places) / size, weights @ (squares * squares) / size - 3
    distances -= weights @ distances / size
    distances /= np.sqrt(weights @ distances**2 / size) + 1e-12
    cuts = []
    for values, shape in ((places, skew**2 / 12 + min(excess, 0) ** 2 / 48), (distances, max(excess, 0) ** 2 / 48)):
        lasting = (pairs @ (values[1:] * values[:-1])) ** 2 / (2 * pairs.sum() + 1e-9)
        side = values
        if lasting > 2:
            side = values + 3 * data.smoothed(weights * values, 2)
        cuts.append((float(lasting + size * np.log1p(shape)) * rng.uniform(0.8, 1.2), side > 0))
    return cuts
