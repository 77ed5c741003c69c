"""Every order's criteria on one stretch."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.models.order.stretch import Stretch
from dnml.models.order.sweep import Sweep

EXACT = 1e-16
"""An error variance below this share of the series' own is rounding."""
_MOST_BACKWARD_EXCESS = 4.0


class Scores(NamedTuple):
    """In the units of the standardised series. The arrays end at the first order that fits exactly, if one does."""

    stretch: Stretch
    """Without its backward rows, if those follow another law."""
    variance: float
    lengths: Floats
    forward_lengths: Floats
    log_likelihoods: Floats
    """Of the forward rows."""


def score_orders(series: Floats, stretch: Stretch) -> Scores:
    rows, plain = len(stretch.forward), Sweep(series, stretch.top)
    plain.absorb(stretch.forward)
    exact = np.flatnonzero(plain.squares <= EXACT * rows)
    top = int(exact[0]) if len(exact) else stretch.top
    variance = max(float(plain.squares[top]) / (rows - top - 1), EXACT)
    likelihoods = -rows / 2 * np.log(2 * math.pi * math.e * np.maximum(plain.squares[: top + 1] / rows, EXACT))
    before = float(plain.squares[top])
    plain.absorb(stretch.backward, -1)
    # A stationary Gaussian series has the same law backwards. One that explodes, or starts far off, has not.
    if plain.squares[top] - before > _MOST_BACKWARD_EXCESS * variance * len(stretch.backward):
        stretch = stretch._replace(backward=stretch.backward[:0])
    coder = Sweep(series, top, variance)
    coder.absorb(stretch.forward)
    forward = coder.lengths.copy()
    coder.absorb(stretch.backward, -1)
    return Scores(stretch, variance, coder.lengths, forward, likelihoods)


def step_lengths(series: Floats, scores: Scores, order: int) -> Floats:
    """One per row of the series, NaN where it was not scored. They sum to the order's length."""
    coder, steps = Sweep(series, order, scores.variance), np.full(len(series), np.nan)
    for rows, direction in ((scores.stretch.forward, 1), (scores.stretch.backward, -1)):
        steps[rows] = coder.absorb(rows, direction)
    return steps
