"""What a component emits: the densities, statistics and codes of the mixtures, over rows in time order.

Each kind of column has a row of statistics per component, in shares of all rows. Given the component, the kinds are
independent. A kind's `neutral` statistics are those from which the first ones are gathered, `positive` marks those
that cannot be negative, and its log-densities lack a constant, whose sum over the rows is `offset`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.mixture.model.categorical.data import item_bounds, to_cells
from dnml.mixture.model.categorical.em import count_answers, log_joint
from dnml.mixture.model.categorical.lengths import dnml_terms
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.columnwise import log_gamma
from dnml.mixture.model.gaussian import em
from dnml.mixture.model.gaussian.data import Points, Scaling
from dnml.mixture.model.gaussian.expectation import BLANK_ENTROPY, SCORE, SHARED
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.layout import SHARE, means_of, spread_width, to_blocks
from dnml.mixture.model.gaussian.lengths import shortest_length
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.numerics.stop import never_stop
from dnml.search.contract import FitFailed

_TINY = 1e-12


class Gathered(NamedTuple):
    statistics: Floats
    blank_entropy: float = 0.0
    """Blank measurements are coded as if they had been drawn, and this much is then given back."""


@dataclass(frozen=True, eq=False)
class GaussianRows:
    points: Points
    covariance: str

    @staticmethod
    def points_of(columns: Floats, scaling: Scaling) -> Points:
        return Points(
            to_blocks(scaling.apply(columns), np.where(np.isnan(columns).all(axis=0), 0.0, 1.0)), scaling, 1.0
        )

    @cached_property
    def neutral(self) -> Floats:
        m = self.points.m
        return np.concatenate([[1, 1, 0], np.zeros(m), np.eye(m).ravel() if self._width > 1 else np.ones(m)])

    @property
    def positive(self) -> Flags:
        return self.neutral > 0

    @property
    def offset(self) -> float:
        return -self.points.log_jacobian

    def log_densities(self, statistics: Floats) -> Floats:
        logs, shares = np.empty((self.points.blocks.rows, len(statistics))), statistics[:, SHARE]
        em.run(self.points, FORMS[self.covariance], statistics, never_stop(), mode=SCORE, out=logs)
        logs -= np.log(np.maximum(shares / shares.sum(), 1e-300))
        return logs

    def gather(self, statistics: Floats, shares: Floats) -> Gathered:
        found = em.run(self.points, FORMS[self.covariance], statistics, never_stop(), mode=SHARED, out=shares)
        return Gathered(found.image, float(found.totals[BLANK_ENTROPY]))

    def length(self, gathered: Gathered) -> float:
        n, own, form = self.points.blocks.total_weight, gathered.statistics, FORMS[self.covariance]
        rows = shortest_length(own, own[:, SHARE] * n, form, n, self.points.scaling.floors)
        return rows.length - gathered.blank_entropy - self.offset

    def parameters(self, components: int) -> int:
        form, m = FORMS[self.covariance], self.points.m
        if self.points.blocks.total_weight < (needed := form.least_rows(components, m)):
            raise FitFailed(f"{self.covariance} covariances need at least {needed:,} rows at K = {components}")
        return components * m + form.covariance_parameters(components, m)

    def model(self, statistics: Floats) -> GaussianModel:
        last, scaling = em.run(self.points, FORMS[self.covariance], statistics, never_stop()), self.points.scaling
        means = means_of(statistics, self.points.m).copy()
        return GaussianModel(np.ones(len(means)), means, last.whiteners, scaling.center, scaling.scale)

    @property
    def _width(self) -> int:
        return spread_width(FORMS[self.covariance].structure, self.points.m)


@dataclass(frozen=True, eq=False)
class CategoryRows:
    cells: Codes
    bounds: Ints
    offset = 0.0

    @classmethod
    def of(cls, answers: Codes, levels: Ints) -> "CategoryRows":
        return cls(to_cells(answers, item_bounds(levels)), item_bounds(levels))

    @property
    def neutral(self) -> Floats:
        return np.ones(self.bounds[-1])

    @property
    def positive(self) -> Flags:
        return self.neutral > 0

    def log_densities(self, statistics: Floats) -> Floats:
        counts = statistics * len(self.cells)
        counts[:, 0] = 1
        logs = log_joint(self.cells, self.bounds, counts)
        logs += math.log(len(counts))
        return logs

    def gather(self, statistics: Floats, shares: Floats) -> Gathered:
        return Gathered(count_answers(self.cells, shares, int(self.bounds[-1]))[: len(statistics)] / len(self.cells))

    def length(self, gathered: Gathered) -> float:
        terms = dnml_terms(gathered.statistics * len(self.cells), self.bounds)
        return terms["fit"] + terms["complexity"]

    def parameters(self, components: int) -> int:
        return components * (int(self.bounds[-1]) - len(self.bounds))

    def model(self, statistics: Floats) -> ClassModel:
        counts = statistics * len(self.cells)
        counts[:, 0] = 1
        return ClassModel(counts, np.diff(self.bounds))


@dataclass(frozen=True, eq=False)
class CountRows:
    """Poisson counts. The statistics are each column's cells, and then its total in units of its mean."""

    features: Floats
    """(rows, 2 x columns): whether there is a count, and the count."""
    means: Floats
    offset: float

    @classmethod
    def of(cls, columns: Floats, means: Floats) -> "CountRows":
        values, repeats = np.unique(np.nan_to_num(columns), return_counts=True)
        return cls(count_features(columns), means, -float(log_gamma(values + 1) @ repeats))

    @property
    def neutral(self) -> Floats:
        return np.ones(2 * len(self.means))

    @property
    def positive(self) -> Flags:
        return self.neutral > 0

    def log_densities(self, statistics: Floats) -> Floats:
        return poisson_logs(self.features, self.model(statistics))

    def gather(self, statistics: Floats, shares: Floats) -> Gathered:
        return Gathered((shares.T @ self.features)[: len(statistics)] / self._units)

    def length(self, gathered: Gathered) -> float:
        """Each rate has a gamma luckiness, worth one event at the column's mean."""
        cells, totals = np.split(gathered.statistics * self._units, 2, axis=1)
        each = (totals + 1) * np.log(cells + 1 / self.means) - log_gamma(totals + 1) + np.log(self.means)
        # The mean is read off the data, and so is charged for.
        return float(each.sum() + np.log1p(len(each)) / 2 * len(self.means)) - self.offset

    def parameters(self, components: int) -> int:
        return components * len(self.means)

    def model(self, statistics: Floats) -> Floats:
        """(components, columns) rates."""
        m = len(self.means)
        return (statistics[:, m:] + _TINY) / (statistics[:, :m] + _TINY) * self.means

    @cached_property
    def _units(self) -> Floats:
        return len(self.features) * np.concatenate([np.ones(len(self.means)), self.means])


def count_features(columns: Floats) -> Floats:
    return np.ascontiguousarray(np.vstack([~np.isnan(columns), np.nan_to_num(columns)]).T)


def poisson_logs(features: Floats, rates: Floats) -> Floats:
    """Without the factorials."""
    return features @ np.hstack([-rates, np.log(rates)]).T


@dataclass(frozen=True, eq=False)
class Emissions:
    """All the columns, read in one way. Statistics are those of each kind, side by side."""

    kinds: Sequence[GaussianRows | CategoryRows | CountRows]
    lags: int
    lags_price: float
    log_jacobian: float
    """These three are of an autoregression, and 0 without one."""

    @cached_property
    def neutral(self) -> Floats:
        return np.concatenate([kind.neutral for kind in self.kinds])

    @cached_property
    def positive(self) -> Flags:
        return np.concatenate([kind.positive for kind in self.kinds])

    @cached_property
    def offset(self) -> float:
        return self.log_jacobian + sum(kind.offset for kind in self.kinds)

    def split(self, statistics: Floats) -> list[Floats]:
        if len(self.kinds) == 1:
            return [statistics]
        ends = np.cumsum([len(kind.neutral) for kind in self.kinds])
        return [own.copy() for own in np.split(statistics, ends[:-1], axis=1)]

    def log_densities(self, statistics: Floats) -> Floats:
        first, *others = (kind.log_densities(own) for kind, own in zip(self.kinds, self.split(statistics), strict=True))
        return sum(others, first)

    def gather(self, statistics: Floats, shares: Floats) -> list[Gathered]:
        """`shares` may be padded with columns of 0."""
        return [kind.gather(own, shares) for kind, own in zip(self.kinds, self.split(statistics), strict=True)]

    def from_shares(self, shares: Floats) -> Floats:
        """The statistics of (rows, components) shares that come from no model."""
        return joined(self.gather(np.tile(self.neutral, (shares.shape[1], 1)), np.ascontiguousarray(shares)))

    def length(self, gathered: Sequence[Gathered]) -> float:
        rows = sum(kind.length(own) for kind, own in zip(self.kinds, gathered, strict=True))
        return rows + self.lags_price - self.log_jacobian

    def parameters(self, components: int) -> int:
        return self.lags + sum(kind.parameters(components) for kind in self.kinds)


def joined(gathered: Sequence[Gathered]) -> Floats:
    return np.concatenate([own.statistics for own in gathered], axis=1)
