"""Groups, each made of one or more components."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.records import stored


@stored("grouped-components")
@dataclass(frozen=True, eq=False)
class GroupedModel:
    parts: Any
    groups: Ints
    """The group of each component, from 0."""

    @property
    def shares(self) -> Floats:
        return np.bincount(self.groups, self.parts.shares).astype(float)

    def keep(self, groups: Ints) -> Self:
        kept, numbers = np.flatnonzero(np.isin(self.groups, groups)), np.zeros(self.groups.max() + 1, np.int64)
        numbers[groups] = np.arange(len(groups))
        return replace(self, parts=self.parts.keep(kept), groups=numbers[self.groups[kept]])

    def log_joint(self, columns: Floats) -> Floats:
        return joined(self.parts.log_joint(columns), self.groups)

    def draw(self, groups: Ints, rng: Generator) -> Floats:
        parts = np.empty(len(groups), np.int64)
        for group, share in enumerate(self.shares):
            chances = self.parts.shares * (self.groups == group) / share
            parts[groups == group] = rng.choice(len(chances), np.count_nonzero(groups == group), p=chances)
        return self.parts.draw(parts, rng)


def joined(log_joint: Floats, groups: Ints) -> Floats:
    """From a column per component to one per group. Any background stays last."""
    own = [np.logaddexp.reduce(log_joint[:, np.flatnonzero(groups == group)], axis=1) for group in np.unique(groups)]
    return np.column_stack([*own, log_joint[:, len(groups) :]])
