"""The categories and counts beside the measurements. Within a group each column stands alone."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.categorical.data import item_bounds, to_cells
from dnml.mixture.model.categorical.em import count_answers, log_joint
from dnml.mixture.model.categorical.lengths import dnml_terms
from dnml.mixture.model.columnwise import log_gamma


@dataclass(frozen=True, eq=False)
class Discrete:
    """A group's statistics are a row: its size, its answer counts, then each count column's cells and total."""

    cells: Codes
    bounds: Ints
    counts: Floats
    """(rows, columns), NaN for a blank."""

    @classmethod
    def of(cls, values: Floats, levels: Ints) -> "Discrete":
        """From (columns, rows) values: the codes of the categories, and then the counts."""
        answers, bounds = np.nan_to_num(values[: len(levels)], nan=-1).astype(np.int32), item_bounds(levels)
        return cls(to_cells(answers, bounds), bounds, values[len(levels) :].T)

    @property
    def width(self) -> int:
        return int(self.bounds[-1]) + 2 * self.counts.shape[1]

    @property
    def parameters(self) -> int:
        """Of one group, apart from its share."""
        return int(self.bounds[-1]) - len(self.bounds) + self.counts.shape[1]

    def subset(self, rows: Ints) -> "Discrete":
        return replace(self, cells=self.cells[rows], counts=self.counts[rows])

    def statistics(self, memberships: Floats) -> Floats:
        answers = count_answers(self.cells, memberships, int(self.bounds[-1]))
        return np.hstack([answers, memberships.T @ self._count_features])

    def log_joint(self, statistics: Floats) -> Floats:
        """ln p(discrete cells, group), as (rows, groups). Counts are Poisson."""
        rates = poisson_rates(statistics, self.counts.shape[1])
        joint = log_joint(self.cells, self.bounds, statistics[:, : self.bounds[-1]].copy())
        return joint + self._count_features @ np.hstack([-rates, np.log(rates)]).T - self._log_factorials[:, None]

    def length(self, statistics: Floats, weights: Floats) -> float:
        """Of the labels and the discrete cells: NML for categories, and a gamma luckiness for each Poisson rate."""
        cells, totals = np.split(statistics[:, self.bounds[-1] :], 2, axis=1)
        prior = cells.sum(axis=0) / totals.sum(axis=0)
        poisson = (totals + 1) * np.log(cells + prior) - log_gamma(totals + 1) - np.log(prior)
        answers = sum(dnml_terms(statistics[:, : self.bounds[-1]].copy(), self.bounds).values())
        return answers + math.fsum(poisson.ravel()) + float(weights @ self._log_factorials)

    @cached_property
    def _count_features(self) -> Floats:
        return np.hstack([~np.isnan(self.counts), np.nan_to_num(self.counts)])

    @cached_property
    def _log_factorials(self) -> Floats:
        values, places = np.unique(np.nan_to_num(self.counts), return_inverse=True)
        return log_gamma(values + 1)[places].reshape(self.counts.shape).sum(axis=1)


def poisson_rates(statistics: Floats, columns: int) -> Floats:
    cells, totals = np.split(statistics[:, statistics.shape[1] - 2 * columns :], 2, axis=1)
    return (totals + 1e-9) / (cells + 1e-9)
