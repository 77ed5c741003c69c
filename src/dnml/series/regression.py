"""A series regressed on waves, a slope and its own last values, with a two-part code for each choice of these."""

import math
from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.series.pattern import Pattern, Season, frequencies_of

_MOST_LAGS = 8
"""Enough for a cycle that drifts in phase, and too few to stand in for a year of months."""
_BLOCK = 20_000
_RIDGE = 1e-11


class Lagged:
    """A series of about unit size, with NaN for a gap. Every choice is scored on the same rows."""

    def __init__(self, values: Floats, times: Ints) -> None:
        self.values, self.times = values, times
        places = np.arange(len(values))
        runs = places - 1 - np.maximum.accumulate(np.where(np.isnan(values), places, -1))
        runs_present = runs[runs >= 0]
        self.lags = min(_MOST_LAGS, len(runs_present) // 6, int(np.median(runs_present)))
        self.rows = np.flatnonzero(runs >= self.lags)
        self._middle, self._span = float(times.mean()), float(np.ptp(times)) + 1

    def products(self, seasons: Sequence[Season] = ()) -> Floats:
        """Of the columns: 1, the time, a cosine and a sine for each harmonic, the lags, and the value."""
        frequencies = frequencies_of(seasons)
        width = 3 + 2 * len(frequencies) + self.lags
        total = _RIDGE * len(self.rows) * np.eye(width)
        for first in range(0, len(self.rows), _BLOCK):
            rows = self.rows[first : first + _BLOCK]
            design, times = np.ones((width, len(rows))), self.times[rows]
            design[1], angles = (times - self._middle) / self._span, frequencies[:, None] * times
            design[2 : -1 - self.lags : 2], design[3 : -1 - self.lags : 2] = np.cos(angles), np.sin(angles)
            design[-1 - self.lags :] = self.values[rows - (np.arange(1, self.lags + 2) % (self.lags + 1))[:, None]]
            total += design @ design.T
        return total

    def shortest(self, products: Floats, waves: int = 0, has_trend: bool = False) -> tuple[float, int]:
        """The length with the first `waves` harmonics, before those and the trend are paid for; and its lags."""
        kept, n = self._kept(products, waves, has_trend, self.lags), len(self.rows)
        last = np.linalg.cholesky(products[kept[:, None], kept])[-1]
        squares = np.cumsum(last[::-1] ** 2)[self.lags :: -1]
        terms = len(kept) - 1 - self.lags + np.arange(self.lags + 1)
        # The last term keeps a fit with few rows to spare from looking exact.
        lengths = n / 2 * np.log(squares / n) + np.arange(self.lags + 1) * math.log(n) / 2
        lengths += terms * (terms + 1) / np.maximum(n - terms - 1, 1e-9)
        return float(lengths.min()), int(lengths.argmin())

    def length(self) -> float:
        """With lags alone."""
        return self.shortest(self.products())[0]

    def pattern(self, seasons: Sequence[Season], has_trend: bool, cost: float) -> Pattern:
        products, frequencies = self.products(seasons), frequencies_of(seasons)
        lags = self.shortest(products, len(frequencies), has_trend)[1]
        kept = self._kept(products, len(frequencies), has_trend, lags)[:-1]
        weights = np.linalg.solve(products[kept[:, None], kept], products[kept, -1])
        # The lags pass a wave on, with a gain that depends on its frequency. Dividing by it gives the wave itself.
        gains = (
            1 - np.exp(-1j * np.append(0, frequencies)[:, None] * np.arange(1, lags + 1)) @ weights[len(kept) - lags :]
        )
        own = weights[1 + has_trend : len(kept) - lags]
        waves = (own[::2] - 1j * own[1::2]) / gains[1:]
        # Lags that sum to 1 or more drift by themselves.
        slope = weights[1] / gains[0].real / self._span if has_trend and gains[0].real > 1 / self._span else 0.0
        return Pattern(seasons, np.column_stack([waves.real, -waves.imag]), float(slope), self._middle, cost)

    def _kept(self, products: Floats, waves: int, has_trend: bool, lags: int) -> Ints:
        first = len(products) - 1 - self.lags
        return np.array([*range(1 + has_trend), *range(2, 2 + 2 * waves), *range(first, first + lags), -1])
