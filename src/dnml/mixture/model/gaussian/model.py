"""A fitted Gaussian mixture, apart from the data that it came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.mixture.model.gaussian import em
from dnml.mixture.model.gaussian.layout import MEANS, RowBlocks, to_blocks
from dnml.records import stored


@stored("gaussian-components")
@dataclass(frozen=True, eq=False)
class GaussianModel:
    shares: Floats
    standard_means: Floats
    whiteners: Floats
    """Inverse Cholesky factors in standardised units: (k, m, m), or (k, m, 1) for diagonal ones."""
    center: Floats
    scale: Floats

    @property
    def means(self) -> Floats:
        return self.standard_means * self.scale + self.center

    @property
    def deviations(self) -> Floats:
        """(k, m) standard deviations."""
        return np.sqrt((self._factors**2).sum(axis=2)) * self.scale

    @property
    def covariances(self) -> Floats:
        factors = self._factors * self.scale[:, None]
        return factors @ factors.transpose(0, 2, 1)

    @property
    def is_diagonal(self) -> bool:
        return self.whiteners.shape[2] == 1

    def keep(self, groups: Ints) -> Self:
        shares = self.shares[groups] / self.shares[groups].sum()
        return replace(
            self, shares=shares, standard_means=self.standard_means[groups], whiteners=self.whiteners[groups]
        )

    def log_joint(self, columns: Floats) -> Floats:
        """ln p(row, cluster) in the data's units, for (columns, rows) values."""
        standard = (columns - self.center[:, None]) / self.scale[:, None]
        joint = self.standard_log_joint(to_blocks(standard, np.ones(columns.shape[1])))
        return joint - (np.log(self.scale) @ ~np.isnan(columns))[:, None]

    def standard_log_joint(self, blocks: RowBlocks) -> Floats:
        k, m, width = self.whiteners.shape
        state = np.zeros((k, MEANS + m + m * width))
        state[:, MEANS : MEANS + m] = self.standard_means
        diagonals = self.whiteners[:, :, 0] if self.is_diagonal else np.einsum("kii->ki", self.whiteners)
        offsets = np.log(np.maximum(self.shares, 1e-300)) + np.log(diagonals).sum(axis=1)
        # A copy, because a read-only array from a memory map would compile the kernel anew.
        return em.log_joint(blocks, state, self.whiteners.copy(), offsets)

    def draw(self, groups: Ints, rng: Generator) -> Floats:
        """(columns, rows) values for rows of these groups."""
        rows = rng.standard_normal((len(groups), len(self.center)))
        for group, factor in enumerate(self._factors):
            own = groups == group
            rows[own] = rows[own] * factor[:, 0] if self.is_diagonal else rows[own] @ factor.T
        return (rows * self.scale + self.means[groups]).T

    @property
    def _factors(self) -> Floats:
        return 1 / self.whiteners if self.is_diagonal else np.asarray(np.linalg.inv(self.whiteners), float)
