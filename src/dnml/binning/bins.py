"""A fitted histogram."""

from dataclasses import dataclass

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.records import stored


@stored("bins")
@dataclass(frozen=True, eq=False)
class Bins:
    edges: Floats
    counts: Ints

    @property
    def density(self) -> Floats:
        return self.counts / self.counts.sum() / np.diff(self.edges)

    def places(self, values: Floats) -> Ints:
        """Each value's bin, from the left; -1 for NaN or a value outside."""
        inside = (values >= self.edges[0]) & (values <= self.edges[-1])
        return np.where(inside, np.searchsorted(self.edges[1:-1], values, side="right"), -1)

    def log_density(self, values: Floats) -> Floats:
        """Finite everywhere: half a value is added to each bin, and to a tail that falls as 1/x^2 on each side."""
        total, span = self.counts.sum() + len(self.counts) / 2 + 1, self.edges[-1] - self.edges[0]
        places = self.places(values)
        beyond = np.maximum(0, np.maximum(self.edges[0] - values, values - self.edges[-1]))
        tails = np.log(0.5 / total / span) - 2 * np.log1p(beyond / span)
        return np.where(places >= 0, np.log((self.counts + 0.5) / total / np.diff(self.edges))[places], tails)
