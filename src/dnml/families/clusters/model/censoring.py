"""Values that are known only to lie beyond a limit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.mixture.model.posterior import posterior

_STEPS = np.linspace(0, 1, 13)
_REACH = 6.0
"""In standard deviations of the column."""


class Censored(NamedTuple):
    limits: Floats
    """(columns, rows), with the recorded value where there is no limit."""
    sides: Floats
    """-1 for a value below its limit, 1 for one above, and otherwise 0."""
    deviations: Floats
    is_positive: np.ndarray
    """By column. A value below a limit then lies above 0."""

    def completed(
        self, values: Floats, log_density: Callable[[Floats, np.ndarray], Floats], rng: Generator | None
    ) -> tuple[Floats, Floats]:
        """Each such cell drawn given the rest of its row, or without `rng` its mean; and each row's entropy of that.

        `log_density` scores the values of some rows, whose numbers it also gets.
        """
        values, entropies = values.copy(), np.zeros(values.shape[1])
        for j in np.flatnonzero(self.sides.any(axis=1)):
            rows = np.flatnonzero(self.sides[j])
            limits, sides = self.limits[j, rows, None], self.sides[j, rows, None]
            is_bounded = self.is_positive[j] & (sides < 0) & (limits > 0)
            edges = np.where(
                is_bounded, limits * (1 - _STEPS), limits + sides * _REACH * self.deviations[j] * _STEPS**2
            )
            middles, widths, trial = (edges[:, 1:] + edges[:, :-1]) / 2, np.abs(np.diff(edges)), values[:, rows]
            joint = np.log(widths)
            for step, middle in enumerate(middles.T):
                trial[j] = middle
                joint[:, step] += log_density(trial, rows)
            chances = posterior(joint)[0]
            entropies[rows] -= (chances * np.log(np.maximum(chances, 1e-300) / widths)).sum(axis=1)
            if rng is None:
                values[j, rows] = (chances * middles).sum(axis=1)
            else:
                at = np.arange(len(rows)), (chances.cumsum(axis=1)[:, :-1] < rng.random((len(rows), 1))).sum(axis=1)
                values[j, rows] = middles[at] + widths[at] * rng.uniform(-0.49, 0.49, len(rows))
        return values, entropies
