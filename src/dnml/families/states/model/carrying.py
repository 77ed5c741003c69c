"""Measurements that carry over a share of their last value, so that the states emit only what is left.

Without this, a slow drift is cut into a staircase of states. There are two forms. In the gradual one, the value itself
carries over, and so glides to a new state's level. In the sudden one, only its distance from its state's level does.
"""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Flags, Floats

_MOST_CARRIED = 0.999


class Carry(NamedTuple):
    slopes: Floats
    """For each measurement, the share that carries over."""
    levels: Floats | None = None
    """For the sudden form, the (measurements, rows) mean of each row's state, given the rows so far."""

    @property
    def suffix(self) -> str:
        """Of the name of a variant."""
        return "-ar" if self.levels is None else "-ar-noise"

    def innovations(self, values: Floats, is_first: Flags, center: Floats) -> tuple[Floats, float]:
        """Of (measurements, rows) values, and the logarithm of the Jacobian."""
        last = last_values(values, self.levels, is_first)
        if self.levels is not None:
            return values - self.slopes[:, None] * np.nan_to_num(last), 0.0
        # A sequence's first value stands in for the one before it, which scales it.
        opens = np.isnan(last) & ~np.isnan(values)
        left = values - self.slopes[:, None] * (np.where(opens, values, last) - center[:, None])
        return left, float(opens.sum(axis=1) @ np.log1p(-self.slopes))


def last_values(values: Floats, levels: Floats | None, is_first: Flags) -> Floats:
    """The latest value before each row in its sequence, less its level; or NaN."""
    at, values = np.arange(len(is_first)), values if levels is None else values - levels
    latest = np.roll(np.maximum.accumulate(np.where(np.isnan(values), -1, at), axis=1), 1, axis=1)
    is_own = (latest >= np.maximum.accumulate(at * is_first)) & ~is_first
    return np.where(is_own, np.take_along_axis(values, latest, axis=1), np.nan)


def slopes_given(values: Floats, lasts: Floats, shares: Floats) -> Floats:
    """By least squares within the states, which have these shares of the rows."""
    slopes = []
    for now, last in zip(values, lasts, strict=True):
        is_pair = ~np.isnan(now - last)
        pairs, weights = np.array([now[is_pair], last[is_pair]]), shares[is_pair]
        pairs -= pairs[:, :1]
        sums = pairs @ weights
        product, square = pairs @ pairs[1] - sums @ (sums[1] / (weights.sum(axis=0) + 1e-9))
        slopes.append(product / square if square > 0 else 0.0)
    return np.clip(slopes, -_MOST_CARRIED, _MOST_CARRIED)


def slope_price(rows: int) -> float:
    """Rissanen's (1996) complexity of one coefficient. The root of its information integrates to pi."""
    return math.log(rows * math.pi / 2) / 2
