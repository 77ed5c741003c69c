"""Correlations that are not those of plain rows: weighted, or polychoric."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from dnml.arrays import Floats, Ints
from dnml.families.rank.model.scatter import Scatter

MOST_STEPS = 12
"""For polychoric correlations, a column with more values is cut into this many equal parts."""
_CELLS_AT_ONCE = 2_000_000


class Moments(NamedTuple):
    mean: Floats
    deviations: Floats
    correlations: Floats
    rows: float
    fidelity: Floats | float = 1.0
    """The share of each column's variance that is its latent measurement's."""

    @property
    def ridge(self) -> float:
        """What must be added to the diagonal, if rounding or pairwise estimates left the matrix indefinite."""
        least = float(np.linalg.eigvalsh(self.correlations)[0])
        return 0.01 - 2 * least if least < -1e-10 else 0.0

    def scatter(self) -> Scatter:
        d, degrees, ridge = len(self.mean), round(self.rows) - 1, self.ridge
        gram = degrees * (self.correlations + ridge * np.eye(d)) / (1 + ridge)
        return Scatter(self.mean, self.deviations, degrees, gram, np.zeros((0, d)))


def pearson(values: Floats, weights: Floats) -> Moments:
    """Each pair on the rows that have both. The sample size is the harmonic mean of the pairs'."""
    seen = ~np.isnan(values)
    present = seen * weights[:, None]
    both = np.maximum(present.T @ seen, 1e-300)
    mean = np.nansum(values * weights[:, None], axis=0) / both.diagonal()
    rows = np.where(seen, values - mean, 0)
    rows /= (reach := np.abs(rows).max(axis=0))
    products = (rows.T * weights) @ rows
    squares = np.maximum(np.square(rows).T @ present, 1e-300)
    deviations = reach * np.sqrt(products.diagonal() / np.maximum(both.diagonal() - 1, 1))
    return Moments(mean, deviations, products / np.sqrt(squares) / np.sqrt(squares.T), 1 / float(np.mean(1 / both)))


def polychoric(values: Floats, weights: Floats) -> Moments:
    """Olsson's (1979) two-step estimates, each shrunk by the two columns' fidelity.

    A rating tells less than the measurement behind it. Counting the loss as noise of that column gives the
    correlations the sampling error that the code expects of these rows. Loadings are scaled back afterwards.
    """
    plain, codes = pearson(values, weights), np.array([_steps(column) for column in values.T]).T
    d, steps = codes.shape[1], int(codes.max()) + 1
    tables = np.zeros((d * steps, d * steps))
    for part in np.array_split(np.arange(len(codes)), 1 + codes.size * steps // _CELLS_AT_ONCE):
        given = (codes[part, :, None] == np.arange(steps)).reshape(len(part), -1) * np.sqrt(weights[part, None])
        tables += given.T @ given
    shares = tables.diagonal().reshape(d, steps) / tables.diagonal().reshape(d, steps).sum(axis=1, keepdims=True)
    cuts = ndtri(np.column_stack([np.zeros(d), shares.cumsum(axis=1)]).clip(1e-15, 1 - 1e-15))
    heights = np.exp(-np.square(cuts) / 2) / np.sqrt(2 * np.pi)
    fidelity = (np.square(np.diff(heights)) / np.maximum(shares, 1e-9)).sum(axis=1)
    latent, by_pair = np.eye(d), tables.reshape(d, steps, d, steps)
    for j in range(1, d):
        # Half a row, spread as if independent, keeps an empty cell from forcing a correlation of 1.
        counts = by_pair[j, :, :j].transpose(1, 0, 2) + 0.5 * shares[j, :, None] * shares[:j, None]
        latent[j, :j] = latent[:j, j] = _fitted(counts, cuts[j, :, None], cuts[:j, None], plain.correlations[j, :j])
    shrunk = latent * np.sqrt(np.outer(fidelity, fidelity)) + np.diag(1 - fidelity)
    return plain._replace(correlations=shrunk, fidelity=fidelity)


def _steps(column: Floats) -> Ints:
    """From 0, with -1 for a blank."""
    seen = column[~np.isnan(column)]
    if len(tops := np.unique(seen)) > MOST_STEPS:
        tops = np.unique(np.quantile(seen, np.linspace(0, 1, MOST_STEPS + 1)[1:], method="lower"))
        tops = tops if len(tops) > 1 else np.array([seen[seen < tops[0]].max(), tops[0]])
    return np.where(np.isnan(column), -1, np.searchsorted(tops, column))


def _fitted(counts: Floats, h: Floats, k: Floats, start: Floats) -> Floats:
    """Fisher scoring for many (pairs, steps, steps) tables at once, in the angle whose sine is the correlation."""
    nodes, widths = np.polynomial.legendre.leggauss(20)

    def slope(angle: Floats) -> Floats:
        """Of the joint distribution function at each pair of cuts, by Plackett's identity."""
        angle = angle[..., None, None]
        return np.exp(-(h**2 + k**2 - 2 * h * k * np.sin(angle)) / (2 * np.cos(angle) ** 2)) / (2 * np.pi)

    angle, limit = np.arcsin(start.clip(-0.95, 0.95)), np.arcsin(0.995)
    for _ in range(40):
        gained = np.tensordot(widths / 2, slope(np.outer((nodes + 1) / 2, angle)), 1) * angle[:, None, None]
        chances, rates = (np.diff(np.diff(grid, axis=1), axis=2) for grid in (ndtr(h) * ndtr(k) + gained, slope(angle)))
        scores = rates / np.maximum(chances, 1e-12)
        # A pair in a cell that the model all but excludes would make steps by the expected information overshoot.
        expected, observed = counts.sum(axis=(1, 2)) * (scores * rates).sum(axis=(1, 2)), counts * scores**2
        step = (counts * scores).sum(axis=(1, 2)) / np.maximum(expected, observed.sum(axis=(1, 2)) + 1e-12)
        angle = (angle + step.clip(-0.2, 0.2)).clip(-limit, limit)
        if np.abs(step).max() < 1e-4:
            break
    return np.sin(angle)
