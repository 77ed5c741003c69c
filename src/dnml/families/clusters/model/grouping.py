"""The tree of joins for one fitted mixture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.random import default_rng
from scipy.sparse.csgraph import minimum_spanning_tree

from dnml.arrays import Floats, Ints
from dnml.families.clusters.model.cloud import cloud_saving, misfit
from dnml.families.clusters.model.joining import CLEAR_NATS, Join, LabelledRows, joins_of
from dnml.families.clusters.model.learner import GaussianClusters
from dnml.families.clusters.model.valleys import rims
from dnml.mixture.model.gaussian.data import SKETCH_COLUMNS
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.mixture.model.learner import MixtureFit
from dnml.mixture.model.posterior import posterior
from dnml.numerics.stop import never_stop
from dnml.search.contract import Size

_MOST_CLOUD_ROWS = 3_000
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
        data = LabelledRows(self._rows[inside], weights[inside], labels, self._posterior[1][inside], self.are_gaussian)
        return [
            join._replace(kept=int(present[join.kept]), gone=int(present[join.gone]))
            for join in joins_of(data, lambda parts: self._apart_saving(present[parts]))
        ]

    @cached_property
    def _model(self) -> GaussianModel:
        return self.learner.gaussian_model(self.fit)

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
        sample, rng, model = self.learner.sample, default_rng(0), self._model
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
        means = self._model.standard_means
        return rows @ np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][: len(means) - 1].T

    @cached_property
    def are_gaussian(self) -> bool:
        """A wrong model tiles a cloud with components. Only a right one can tell groups apart without a valley."""
        rows = self._unweighted(np.flatnonzero(~self.learner.sample.blocks.has_blank.ravel()[: len(self._labels)]))
        # Labels are drawn, since the most probable ones would cut off each component's tails.
        drawn = (self._posterior[0][rows].cumsum(axis=1) < default_rng(0).random((len(rows), 1))).sum(axis=1)
        return misfit(self._rows[rows[drawn == own]] for own in range(self.fit.size.k)) < CLEAR_NATS

    def _apart_saving(self, parts: Ints) -> float:
        if not self.are_gaussian:
            return 0.0
        pairs = self._neighbours(parts)
        if any(map(self._share_a_centre, pairs)) or not (saving := self._over_one_cloud(parts, CLEAR_NATS)) > 0:
            return 0.0
        # No cloud follows a whole ring or zigzag, but one follows any two of its tiles.
        if len(pairs) > 1 and np.nansum([self._over_one_cloud(pair, 0.0) for pair in pairs]) < -CLEAR_NATS:
            return 0.0
        return saving

    def _over_one_cloud(self, parts: Ints, for_peaks: float) -> float:
        """The nats that these components save on their rows. Where the codes are close, their peaks may settle it."""
        rows, sample, form = np.flatnonzero(np.isin(self._labels, parts)), self.learner.sample, self.fit.size.variant
        counts = _whole_counts(sample.weights[rows])
        hill, stop = (
            GaussianClusters(sample.subset(rows[counts > 0], counts[counts > 0].astype(float)), [form]),
            never_stop(),
        )

        def length(start: MixtureFit) -> float:
            return hill.assess(hill.improve(start, 1, stop), stop).scores["dnml-soft"]

        forms = [name for name in {*self.learner.variants, form} if FORMS[name].least_rows(1, sample.m) <= hill.n]
        one = min((length(hill.start(Size(1, name), 0, default_rng(0))) for name in forms), default=np.nan)
        saving = one - length(MixtureFit(Size(len(parts), form), self.learner.gaussian_state(self.fit)[parts]))
        if not saving > 0:
            return saving
        saving -= cloud_saving(self._columns[rows.repeat(counts)]) + _SKEW_LEFT * self.is_transformed * hill.n
        return saving + (for_peaks if all(map(self._dips, combinations(parts, 2))) else -for_peaks)

    def _neighbours(self, parts: Ints) -> list[Ints]:
        """The pairs that share the most rows, and together link all of these components."""
        shared = self._posterior[0][:, parts].T @ self._posterior[0][:, parts]
        shared /= np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
        return list(parts[np.argwhere(minimum_spanning_tree(np.triu(2 - shared, 1)).toarray())])

    def _along_line(self, pair: Sequence[int] | Ints) -> Floats:
        """ln p(point, component) at even steps from one mean to the other."""
        model = self._model.keep(np.asarray(pair))
        return model.log_joint(np.linspace(model.means[0], model.means[1], 21).T)

    def _dips(self, pair: Sequence[int]) -> bool:
        heights = posterior(self._along_line(pair))[1]
        return bool((heights < rims(heights)).any())

    def _share_a_centre(self, pair: Ints) -> bool:
        """One's mean lies within a standard deviation of the other's: they are the core and the tails of one cloud."""
        joint = self._along_line(pair)
        return bool(np.abs(joint[0] - joint[-1]).min() < 0.5)

    def _unweighted(self, rows: Ints) -> Ints:
        """Some of the rows, kept in proportion to their weights."""
        weights = self.learner.sample_weights[rows]
        return rows[default_rng(0).random(len(rows)) * np.quantile(weights, 0.9) <= weights] if len(rows) else rows


def _whole_counts(weights: Floats) -> Ints:
    """In proportion to the weights. Repeats that every row has add nothing to the evidence."""
    size = min(_MOST_CLOUD_ROWS, weights.sum() / max(1.0, float(weights.min())))
    return np.diff(np.floor(weights.cumsum() * size / weights.sum() + 0.5), prepend=0).astype(np.int64)
