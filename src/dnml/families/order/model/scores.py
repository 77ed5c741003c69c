"""Every order's criteria on one stretch."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.families.order.model.recursion import OrderRecursion
from dnml.families.order.model.window import EstimationWindow

EXACT = 1e-16
"""An error variance below this share of the series' own is rounding."""
_MOST_BACKWARD_EXCESS = 4.0


class Scores(NamedTuple):
    """In the units of the standardised series. The arrays end at the first order that fits exactly, if one does."""

    window: EstimationWindow
    """Without its backward rows, if those follow another law."""
    variance: float
    lengths: Floats
    forward_lengths: Floats
    log_likelihoods: Floats
    """Of the forward rows."""


def score_orders(series: Floats, window: EstimationWindow) -> Scores:
    rows, plain = len(window.forward), OrderRecursion(series, window.top)
    plain.absorb(window.forward)
    exact = np.flatnonzero(plain.squares <= EXACT * rows)
    top = int(exact[0]) if len(exact) else window.top
    variance = max(float(plain.squares[top]) / (rows - top - 1), EXACT)
    likelihoods = -rows / 2 * np.log(2 * math.pi * math.e * np.maximum(plain.squares[: top + 1] / rows, EXACT))
    before = float(plain.squares[top])
    plain.absorb(window.backward, -1)
    # A stationary Gaussian series has the same law backwards. One that explodes, or starts far off, has not.
    if plain.squares[top] - before > _MOST_BACKWARD_EXCESS * variance * len(window.backward):
        window = window._replace(backward=window.backward[:0])
    coder = OrderRecursion(series, top, variance)
    coder.absorb(window.forward)
    forward = coder.lengths.copy()
    coder.absorb(window.backward, -1)
    return Scores(window, variance, coder.lengths, forward, likelihoods)


def step_lengths(series: Floats, scores: Scores, order: int) -> Floats:
    """One per row of the series, NaN where it was not scored. They sum to the order's length."""
    coder, steps = OrderRecursion(series, order, scores.variance), np.full(len(series), np.nan)
    for rows, direction in ((scores.window.forward, 1), (scores.window.backward, -1)):
        steps[rows] = coder.absorb(rows, direction)
    return steps
