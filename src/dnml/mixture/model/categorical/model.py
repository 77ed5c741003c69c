"""Fitted latent classes, apart from the data that they came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.categorical.data import item_bounds, to_cells
from dnml.mixture.model.categorical.em import log_joint
from dnml.records import stored


@stored("class-components")
@dataclass(frozen=True, eq=False)
class ClassModel:
    counts: Floats
    """Per class: its expected size, then the expected count of each answer to each item."""
    levels: Ints

    @property
    def shares(self) -> Floats:
        return self.counts[:, 0] / self.counts[:, 0].sum()

    @property
    def probabilities(self) -> list[Floats]:
        """For each item, (classes, categories)."""
        tables = np.split(self.counts + 1e-12, item_bounds(self.levels)[:-1], axis=1)[1:]
        return [table / table.sum(axis=1, keepdims=True) for table in tables]

    def keep(self, groups: Ints) -> Self:
        return replace(self, counts=self.counts[groups])

    def log_joint(self, columns: Codes) -> Floats:
        """ln p(row, class) for (items, rows) answers, -1 for a blank."""
        bounds = item_bounds(self.levels)
        return log_joint(to_cells(columns, bounds), bounds, self.counts.copy())

    def draw(self, groups: Ints, rng: Generator) -> Codes:
        """(items, rows) answers for rows of these classes."""
        thresholds = [table.cumsum(axis=1)[:, :-1] for table in self.probabilities]
        return np.array([(rng.random((len(groups), 1)) >= t[groups]).sum(axis=1) for t in thresholds], np.int32)
