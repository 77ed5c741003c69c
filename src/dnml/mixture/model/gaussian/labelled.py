"""Code lengths of the rows together with fixed labels, in the data's own units."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, lgamma, log

import numpy as np

from dnml.arrays import Codes, Floats
from dnml.codes.gaussian import published_length
from dnml.codes.latent import log_latent_complexity
from dnml.codes.multinomial import code_length, log_complexity
from dnml.mixture.model.gaussian import em
from dnml.mixture.model.gaussian.data import Points
from dnml.mixture.model.gaussian.expectation import BLANK_ENTROPY, DISTANCE, GIVEN
from dnml.mixture.model.gaussian.forms import FORMS, SCALED, Form
from dnml.mixture.model.gaussian.layout import SHARE, means_of, spreads_of
from dnml.mixture.model.gaussian.lengths import Luckiness, log_cluster_complexities, shortest_length
from dnml.mixture.model.learner import MOST_LSC_ROWS
from dnml.numerics.stop import Stop

SETTLING_PASSES = 8
TAIL_DEGREES = (16.0, 8.0, 4.0)
"""The Student t tails that `dnml-robust` tries after Gaussian ones."""
CENTRE_CHARGE = 2.0
"""Nats per coordinate of each centre, which is what a prior on the means about 7 times as wide costs."""


@dataclass(frozen=True, eq=False)
class Labelled:
    points: Points
    form: Form
    labels: Codes
    """In blocks."""
    k: int
    stop: Stop

    @cached_property
    def sizes(self) -> Floats:
        return np.round(self._gathered.image[:, SHARE] * self.points.blocks.total_weight, 4)

    def dnml(self) -> float:
        return self._total(self._luckiness, self._gathered)

    def lsc(self) -> float:
        """The same luckiness, normalised over rows and labels together."""
        n = round(self.points.blocks.total_weight)
        if n > MOST_LSC_ROWS:
            return inf
        one_cluster = log_cluster_complexities(n, self.points.m, self.form, self._luckiness)
        decomposed = log_complexity(float(n), float(self.k)) + one_cluster[np.round(self.sizes).astype(np.int64)].sum()
        return float(self.dnml() - decomposed + log_latent_complexity(one_cluster, self.k))

    def robust(self) -> float:
        """Clusters may have heavy tails, and each must earn a further charge. Our extension."""
        shortest, state = self.dnml(), self._gathered.image
        for degrees in TAIL_DEGREES:
            length, state = self._with_tails(degrees, state)
            if not length < shortest:
                break
            shortest = length
        return shortest + self.robust_charge

    @property
    def robust_charge(self) -> float:
        coordinates = min(self.points.m, self.points.blocks.rows)
        return log(len(TAIL_DEGREES) + 1) + CENTRE_CHARGE * coordinates * self.k

    def published(self) -> float:
        """The bound of Yamanishi et al. (2019), on ranges from the recording step to the largest value."""
        m, scaling = self.points.m, self.points.scaling
        statistics = replace(self, form=FORMS["full"])._gathered.image
        means = means_of(statistics, m) * scaling.scale + scaling.center
        covariances = spreads_of(statistics, m) * np.outer(scaling.scale, scaling.scale)
        reach = np.nanmax(np.abs(self.points.blocks.x), axis=(0, 2)) * scaling.scale + np.abs(scaling.center)
        limits = (float((scaling.floors * scaling.scale**2).min()), float(reach @ reach))
        clusters = zip(self.sizes, means, covariances, strict=True)
        lengths = [published_length(n, mean, spread, limits, limits) for n, mean, spread in clusters if n]
        return sum(lengths) + code_length(self.sizes)

    @cached_property
    def _gathered(self) -> em.Pass:
        passes = SETTLING_PASSES if self.points.has_blanks or self.form.sharing == SCALED else 1
        return em.from_labels(self.points, self.form, self.labels, self.k, passes, self.stop)

    @cached_property
    def _luckiness(self) -> Luckiness:
        return self._shortest(self._gathered.image)

    def _shortest(self, statistics: Floats) -> Luckiness:
        n, floors = self.points.blocks.total_weight, self.points.scaling.floors
        return shortest_length(statistics, self.sizes, self.form, n, floors)

    def _total(self, rows: Luckiness, last: em.Pass) -> float:
        """Blanks are coded as if they had been drawn, and the draw's entropy is then given back."""
        return rows.length - float(last.totals[BLANK_ENTROPY]) + code_length(self.sizes) + self.points.log_jacobian

    def _with_tails(self, degrees: float, state: Floats) -> tuple[float, Floats]:
        """A t row is a Gaussian one with a gamma precision of its own, which is stated by bits back."""
        points, blocks = self.points, self.points.blocks
        prior, shape = degrees / 2, (degrees + points.m) / 2
        distances = np.empty((blocks.weights.size, 1))
        for _ in range(2):
            measured = em.run(points, self.form, state, self.stop, mode=DISTANCE, labels=self.labels, out=distances)
            rates = prior + distances.reshape(blocks.weights.shape) / 2
            weighted = replace(points, blocks=blocks._replace(weights=blocks.weights * shape / rates))
            state = em.run(weighted, self.form, state, self.stop, mode=GIVEN, labels=self.labels).image
        stated = float(np.vdot(blocks.weights, shape * (np.log(rates) + prior / rates - 1)))
        stated += blocks.total_weight * (lgamma(prior) - lgamma(shape) - prior * log(prior))
        return self._total(self._shortest(state), measured) + stated, state
