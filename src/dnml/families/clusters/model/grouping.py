"""The tree of joins for one fitted mixture."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.random import default_rng

from dnml.arrays import Floats, Ints
from dnml.families.clusters.model.cloud import cloud_saving, misfit
from dnml.families.clusters.model.joining import CLEAR_NATS, Join, LabelledRows, joins_of
from dnml.families.clusters.model.learner import GaussianClusters
from dnml.mixture.model.gaussian.data import SKETCH_COLUMNS
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.learner import MixtureFit
from dnml.mixture.model.posterior import posterior
from dnml.numerics.stop import never_stop
from dnml.search.contract import Size

_MOST_CLOUD_ROWS = 2_000
_SKEW_LEFT = 0.05
"""Nats a row. A power takes out a skew only roughly, and components can save this much on what it leaves."""


@dataclass(frozen=True, eq=False)
class Grouper:
    learner: GaussianClusters
    fit: MixtureFit
    lengths: Floats | float = 1.0
    """What a unit of each standardised column is worth as a distance."""
    is_transformed: bool = False

    def joins(self) -> list[Join]:
        """A component that holds no row of the sample has no part in any."""
        present, labels = np.unique(self._labels[self._inside], return_inverse=True)
        if len(present) < 2:
            return []
        inside, weights = self._inside, self.learner.sample_weights
        data = LabelledRows(self._rows[inside], weights[inside], labels, self._posterior[1][inside])
        return [
            join._replace(kept=int(present[join.kept]), gone=int(present[join.gone]))
            for join in joins_of(data, lambda parts: self._apart_saving(present[parts]))
        ]

    @cached_property
    def _posterior(self) -> tuple[Floats, Floats]:
        return posterior(self.learner.full_log_joint(self.fit))

    @cached_property
    def _labels(self) -> Ints:
        return self._posterior[0].argmax(axis=1)

    @property
    def _inside(self) -> np.ndarray:
        return self._labels < self.fit.size.k

    @cached_property
    def _columns(self) -> Floats:
        """(rows, columns) with rounding undone at random, which would leave valleys, and blanks drawn."""
        sample, rng, model = self.learner.sample, default_rng(0), self.learner.gaussian_model(self.fit)
        rows = np.array([sample.column(j) for j in range(sample.m)]).T
        rows += rng.uniform(-0.5, 0.5, rows.shape) * np.sqrt(12 * sample.scaling.floors)
        if sample.has_blanks:
            drawn = sample.scaling.apply(model.draw(np.minimum(self._labels, self.fit.size.k - 1), rng)).T
            rows = np.where(np.isnan(rows), drawn, rows)
        return rows

    @cached_property
    def _rows(self) -> Floats:
        """Of very many columns, only the directions in which the means differ."""
        rows = self._columns * self.lengths
        if rows.shape[1] <= SKETCH_COLUMNS:
            return rows
        means = self.learner.gaussian_model(self.fit).standard_means
        return rows @ np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][: len(means) - 1].T

    @cached_property
    def _are_gaussian(self) -> bool:
        """A wrong model tiles a cloud with components. Only a right one can tell groups apart without a valley."""
        rows = self._unweighted(np.flatnonzero(~self.learner.sample.blocks.has_blank.ravel()[: len(self._labels)]))
        # Labels are drawn, since the most probable ones would cut off each component's tails.
        drawn = (self._posterior[0][rows].cumsum(axis=1) < default_rng(0).random((len(rows), 1))).sum(axis=1)
        return misfit(self._rows[rows[drawn == own]] for own in range(self.fit.size.k)) < CLEAR_NATS

    def _apart_saving(self, parts: Ints) -> float:
        if not self._are_gaussian:
            return 0.0
        rows, sample, form = np.flatnonzero(np.isin(self._labels, parts)), self.learner.sample, self.fit.size.variant
        hill, stop = GaussianClusters(sample.subset(rows, sample.weights[rows]), [form]), never_stop()

        def length(start: MixtureFit) -> float:
            return hill.assess(hill.improve(start, 1, stop), stop).scores["dnml-soft"]

        forms = [name for name in {*self.learner.variants, form} if FORMS[name].least_rows(1, sample.m) <= hill.n]
        one = min((length(hill.start(Size(1, name), 0, default_rng(0))) for name in forms), default=np.nan)
        saving = one - length(MixtureFit(Size(len(parts), form), self.learner.gaussian_state(self.fit)[parts]))
        if not saving > 0:
            return 0.0
        drawn = self._columns[self._unweighted(rows)[:: -(-len(rows) // _MOST_CLOUD_ROWS)]]
        saving -= (cloud_saving(drawn) / len(drawn) + _SKEW_LEFT * self.is_transformed) * hill.n
        # Where the codes are close, the count of the mixture's peaks settles it.
        return saving + (CLEAR_NATS if self._are_peaks(parts) else -CLEAR_NATS)

    def _are_peaks(self, parts: Ints) -> bool:
        """Whether the density dips on the line between every two of their means."""
        model, steps = self.learner.gaussian_model(self.fit).keep(parts), np.linspace(0, 1, 21)
        for first, second in combinations(model.means, 2):
            heights = posterior(model.log_joint(first[:, None] + np.outer(second - first, steps)))[1]
            if not (
                heights < np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
            ).any():
                return False
        return True

    def _unweighted(self, rows: Ints) -> Ints:
        """Some of the rows, kept in proportion to their weights."""
        weights = self.learner.sample_weights[rows]
        return rows[default_rng(0).random(len(rows)) * np.quantile(weights, 0.9) <= weights] if len(rows) else rows
