"""Whether the rows thin out between two components. Our extension."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats

DEPTH = 0.25
"""A valley is at most this dense, against the lower of the two peaks. A plain is at least as dense as that peak."""
PARTED, MINGLED = 0.05, 0.3
"""The share of neighbours that lie across a valley, and across a mere cut through one cloud."""
_FOLDS = 4
_LEAST_SHRINKAGE = 0.02


class Crossing(NamedTuple):
    """Rows in two windows of one width on the line between two components."""

    lowest: float
    peak: float
    cost: float
    """Of saying where the valley lies."""
    is_gulf: bool = False
    """Whether more than half of the way between them is empty."""

    def nats(self, height: float = 1.0) -> float:
        """What a valley saves over a plain in saying which of the windows each row is in.

        `height` is how dense the peak is against the groups that meet here. On a low ridge, even a plain is a valley.
        """
        lowest, peak = self.lowest + 0.5, self.peak + 0.5

        def length(ratio: float) -> float:
            return float((lowest + peak) * np.log1p(ratio) - lowest * np.log(ratio))

        plain = 1 / max(height, 1e-9)
        return length(max(lowest / peak, plain)) - length(min(lowest / peak, DEPTH * plain)) - self.cost


def parting(share: float, rows: int) -> float:
    """What a valley saves in saying which neighbours lie across it. One narrower than the rows' spacing loses."""
    share = min(share, 1.0)
    return rows * (share * math.log(PARTED / MINGLED) + (1 - share) * math.log((1 - PARTED) / (1 - MINGLED)))


def crossing(rows: Floats, weights: Floats, is_second: np.ndarray) -> Crossing:
    """The windows are a third as wide as the medians are apart."""
    places = _along_line(rows, weights, is_second)
    order = np.argsort(places, kind="stable")
    places, weights, is_second = places[order], weights[order], is_second[order]
    first, second = (_median(places[side], weights[side]) for side in (~is_second, is_second))
    # In few columns, the border between two components is free to settle in a gap that chance has left.
    cost = 0.5 + 2 / max(rows.shape[1], 2)
    if second <= first:
        return Crossing(float(weights.sum()) / 3, float(weights.sum()) / 3, cost)
    reach, totals = (second - first) / 6, np.append(0, weights.cumsum())
    centres = np.linspace(first - reach, second + reach, 17)
    counts = totals[np.searchsorted(places, centres + reach)] - totals[np.searchsorted(places, centres - reach)]
    peaks = rims(counts)
    lowest = np.argmin((counts + 0.5) / (peaks + 0.5))
    is_gulf = places[is_second].min() - places[~is_second].max() > (second - first) / 2
    return Crossing(float(counts[lowest]), float(peaks[lowest]), cost, bool(is_gulf))


def rims(heights: Floats) -> Floats:
    """At each place, the lower of the highest points to its left and to its right."""
    return np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])


def _along_line(rows: Floats, weights: Floats, is_second: np.ndarray) -> Floats:
    """Each row's place on Fisher's discriminant, from 0 to 1 between the means.

    The line comes from other rows. With few rows in many columns, one fitted to the same rows always shows a gap.
    """
    folds, places, m = np.empty(len(rows), np.int64), np.empty(len(rows)), rows.shape[1]
    folds[np.argsort(is_second, kind="stable")] = np.arange(len(rows)) % _FOLDS
    for fold in range(_FOLDS):
        sides = [weights * (is_second == side) for side in (False, True)]
        sides = [kept if (kept := side * (folds != fold)).any() else side for side in sides]
        means, used = np.array([side @ rows / side.sum() for side in sides]), sides[0] + sides[1]
        residuals, gap = rows - means[is_second.astype(int)], means[1] - means[0]
        spread = (residuals.T * used) @ residuals / used.sum()
        shrinkage = max(_LEAST_SHRINKAGE, m / (m + np.count_nonzero(used)))
        line = np.linalg.solve((1 - shrinkage) * spread + (shrinkage * spread.trace() / m + 1e-12) * np.eye(m), gap)
        places[folds == fold] = (rows[folds == fold] - means[0]) @ line / (gap @ line + 1e-300)
    return places


def _median(ordered: Floats, weights: Floats) -> float:
    return float(ordered[np.searchsorted(weights.cumsum(), weights.sum() / 2)])
