"""Least squares and the sequential code lengths of all orders, in one pass over the series."""

import math

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.numerics.kernel import kernel

_BLOCK = 20_000_000
_NO_RIDGE = 1e-20


class OrderRecursion:
    """Orders 0 to `top` on a standardised series. Entry k of `lengths` and `squares` is for order k.

    With a `variance`, the luckiness expects errors of that size and coefficients of about 1, so coding starts at
    once. Without, this is plain least squares, and no lengths are kept.
    """

    def __init__(self, series: Floats, top: int, variance: float = 0.0) -> None:
        self._series, self._is_coding, self._seen = series, variance > 0, 0
        self.lengths = np.zeros(top + 1)
        self.squares = np.full(top + 1, variance)
        self.factor = math.sqrt(variance or _NO_RIDGE) * np.eye(top + 1, top + 2)
        """The triangular factor of [1, lag 1, lag 2, ..., value]. A leading block belongs to a lower order."""

    def absorb(self, rows: Ints, direction: int = 1) -> Floats:
        """Returns each row's length under the top order. Direction -1 predicts a value from those after it."""
        steps, width = np.zeros(len(rows)), len(self.lengths)
        block = max(1, _BLOCK // width**2)
        # Ctrl-C gets through between blocks.
        for first in range(0, len(rows), block):
            part = slice(first, first + block)
            state = self.lengths, self.squares, self.factor, np.empty(width + 1), steps[part]
            _absorb(self._series, rows[part], direction, self._seen + first, self._is_coding, *state)
        self._seen += len(rows)
        return steps

    def coefficients(self) -> Floats:
        """Of the top order, with the intercept first."""
        return np.linalg.solve(self.factor[:, :-1], self.factor[:, -1]).astype(float)


@kernel
def _absorb(
    series: Floats, rows: Ints, direction: int, seen: int, is_coding: bool,
    lengths: Floats, squares: Floats, factor: Floats, row: Floats, steps: Floats,
) -> None:  # fmt: skip
    width = len(lengths)
    for i in range(len(rows)):
        # A drift changes its sign when time runs backwards.
        row[0], row[width] = direction, series[rows[i]]
        for j in range(1, width):
            row[j] = series[rows[i] - direction * j]
        degrees = seen + i + 1
        constant, shrink = math.lgamma(degrees / 2) - math.lgamma((degrees + 1) / 2), 1.0
        for k in range(width):
            # After k + 1 rotations, what is left of the value is order k's error over sqrt(1 + leverage).
            pivot, rest = factor[k, k:], row[k:]
            inverse = 1 / math.sqrt(pivot[0] * pivot[0] + rest[0] * rest[0])
            cosine, sine = pivot[0] * inverse, rest[0] * inverse
            for j in range(len(pivot)):
                pivot[j], rest[j] = cosine * pivot[j] + sine * rest[j], cosine * rest[j] - sine * pivot[j]
            shrink *= cosine
            square = row[width] * row[width]
            if is_coding:
                spread = math.log(math.pi * squares[k] / (shrink * shrink))
                steps[i] = constant + (spread + (degrees + 1) * math.log(1 + square / squares[k])) / 2
                lengths[k] += steps[i]
            squares[k] += square
