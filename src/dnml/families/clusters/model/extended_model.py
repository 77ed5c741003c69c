"""Fitted clusters with categories, counts or a background, apart from the data that they came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.families.clusters.model.discrete import Discrete, poisson_rates
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.gaussian.layout import RowBlocks, to_blocks
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.records import stored


@stored("extended-components")
@dataclass(frozen=True, eq=False)
class ExtendedModel:
    """Its columns are the measurements, then the categories' codes, then the counts."""

    gaussian: GaussianModel
    statistics: Floats
    """The discrete statistics of each cluster, and last of any background."""
    levels: Ints
    box: Floats | None

    @property
    def shares(self) -> Floats:
        """Of the clusters. They leave the background's share over."""
        return self.statistics[: len(self.gaussian.shares), 0] / self.statistics[:, 0].sum()

    @property
    def means(self) -> Floats:
        return self.gaussian.means

    @property
    def categories(self) -> ClassModel:
        return ClassModel(self.statistics[: len(self.gaussian.shares), : 1 + self.levels.sum()], self.levels)

    @property
    def rates(self) -> Floats:
        columns = (self.statistics.shape[1] - 1 - int(self.levels.sum())) // 2
        return poisson_rates(self.statistics[: len(self.gaussian.shares)], columns)

    def keep(self, groups: Ints) -> Self:
        statistics = np.vstack([self.statistics[groups], self.statistics[len(self.gaussian.shares) :]])
        return replace(self, gaussian=self.gaussian.keep(groups), statistics=statistics)

    def log_joint(self, columns: Floats) -> Floats:
        """ln p(row, group) in the data's units. Any background is the last group."""
        center, scale = self.gaussian.center, self.gaussian.scale
        measured = columns[: len(center)]
        blocks = to_blocks((measured - center[:, None]) / scale[:, None], np.ones(columns.shape[1]))
        joint = self.standard_log_joint(blocks, Discrete.of(columns[len(center) :], self.levels))
        return joint - (np.log(scale) @ ~np.isnan(measured))[:, None]

    def standard_log_joint(self, blocks: RowBlocks, discrete: Discrete) -> Floats:
        joint = self.gaussian.standard_log_joint(blocks) - np.log(np.maximum(self.gaussian.shares, 1e-300))
        return with_background(joint, blocks, self.box) + discrete.log_joint(self.statistics)

    def draw(self, groups: Ints, rng: Generator) -> Floats:
        answers = self.categories.draw(groups, rng).reshape(len(self.levels), len(groups))
        return np.vstack([self.gaussian.draw(groups, rng), answers, rng.poisson(self.rates[groups]).T])


def with_background(log_densities: Floats, blocks: RowBlocks, box: Floats | None) -> Floats:
    """Adds a column for a background that is uniform over the box, if there is one."""
    if box is None:
        return log_densities
    return np.column_stack([log_densities, -(box @ ~np.isnan(blocks.x)).ravel()[: blocks.rows]])
