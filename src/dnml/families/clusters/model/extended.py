"""Gaussian clusters with categories and counts beside them, or with a uniform background of outliers. Our extension.

A component's row of state is its Gaussian row, then its discrete statistics. The background has no row: it holds
whatever the components leave of the totals.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.multinomial import code_length
from dnml.families.clusters.model.discrete import Discrete
from dnml.families.clusters.model.extended_model import ExtendedModel, with_background
from dnml.families.clusters.model.learner import GaussianClusters
from dnml.mixture.model.criteria import LIKELIHOOD_CRITERIA
from dnml.mixture.model.gaussian import em
from dnml.mixture.model.gaussian.data import SAMPLE_ROWS, Points
from dnml.mixture.model.gaussian.expectation import BLANK_ENTROPY, SCORE, SHARED
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.labelled import Labelled
from dnml.mixture.model.gaussian.layout import SHARE, label_blocks
from dnml.mixture.model.gaussian.lengths import shortest_length
from dnml.mixture.model.learner import MixtureFit, PassTotals
from dnml.mixture.model.posterior import posterior
from dnml.mixture.model.rows import thin
from dnml.numerics.stop import Stop, never_stop
from dnml.search.contract import FitFailed, FitScores, Size, deviances, nats

_FIRST_BACKGROUND_SHARE = 0.05


class ExtendedClusters(GaussianClusters):
    def __init__(self, data: Points, discrete: Discrete, forms: Sequence[str], box: Floats | None = None) -> None:
        """`box` is the log-width of the background in each standardised column; None for no background."""
        sample, self._sample_discrete = data, discrete
        if data.blocks.rows > 2 * SAMPLE_ROWS:
            rows, weights = thin(data.weights, np.ones(data.blocks.rows), SAMPLE_ROWS)
            sample, self._sample_discrete = data.subset(rows, weights), discrete.subset(rows)
        super().__init__(data, forms, sample=sample)
        self.criteria = nats("dnml", "dnml-soft", "dnml-robust") | deviances(*LIKELIHOOD_CRITERIA)
        self.discrete, self.box = discrete, box
        self._totals = discrete.statistics(data.weights[:, None])

    def sample_log_joint(self, fit: MixtureFit) -> Floats:
        return np.ascontiguousarray(self.full_log_joint(fit)[:, : fit.size.k])

    def assess(self, fit: MixtureFit, stop: Stop) -> FitScores:
        joint = self._log_joint(self.data, fit, stop)
        memberships, log_densities = posterior(joint)
        labels, jacobian = joint.argmax(axis=1), self.data.log_jacobian
        entropy = -float(np.vdot(memberships * self.weights[:, None], joint - log_densities[:, None]))
        sizes = np.bincount(labels, self.weights, joint.shape[1]).astype(float)
        complete = float(self.weights @ joint.max(axis=1)) - jacobian
        tally = PassTotals(float(self.weights @ log_densities) - jacobian, complete, entropy, sizes)
        hard, rest = self.labelled(fit.size, labels, stop)
        misfit = -complete + float(sizes @ np.log(np.maximum(sizes / self.n, 1e-300)))
        terms = {"fit": misfit, "complexity": hard.dnml() + rest - misfit - code_length(sizes)}
        soft = self._step(self.data, fit, memberships, stop)[1] - entropy if joint.shape[1] > 1 else hard.dnml() + rest
        return self.assessment(fit.size, tally, {**terms, "labels": code_length(sizes)}, {"dnml-soft": soft})

    def costly_scores(self, fit: MixtureFit, stop: Stop) -> Mapping[str, float]:
        hard, rest = self.labelled(fit.size, self._log_joint(self.data, fit, stop).argmax(axis=1), stop)
        return {"dnml-robust": hard.robust() + rest}

    def labelled(self, size: Size, labels: Ints, stop: Stop) -> tuple[Labelled, float]:
        """The clusters' own rows, and the length of all that they leave out. Label k is the background."""
        inside = np.flatnonzero(labels < size.k)
        if self.weights[inside].sum() < 2:
            raise FitFailed("the background took all the rows")
        points = self.data.subset(inside, self.weights[inside])
        hard = Labelled(points, FORMS[size.variant], label_blocks(labels[inside]), size.k, stop)
        rest = self._rest(self.data, np.eye(size.k + (self.box is not None))[labels]) - code_length(hard.sizes)
        return hard, rest + self.data.log_jacobian - points.log_jacobian

    def parameters(self, size: Size) -> int:
        has_background = self.box is not None
        return super().parameters(size) + has_background + (size.k + has_background) * self.discrete.parameters

    def reweighted(self, weights: Floats) -> Self:
        rows = np.flatnonzero(weights)
        return type(self)(self.data.subset(rows, weights[rows]), self.discrete.subset(rows), self.variants, self.box)

    def log_joint_under(self, training: Self, fit: MixtureFit, rows: Ints) -> Floats:
        points, model = self.data.subset(rows, np.ones(len(rows))), training.extended_model(fit)
        smoothed = replace(model, statistics=model.statistics + 0.5)
        return smoothed.standard_log_joint(points.blocks, self.discrete.subset(rows)) - points.log_jacobians()[:, None]

    def extended_model(self, fit: MixtureFit) -> ExtendedModel:
        gaussian = self.gaussian_model(fit)
        return ExtendedModel(gaussian, self._statistics(fit), np.diff(self.discrete.bounds), self.box)

    def gaussian_state(self, fit: MixtureFit) -> Floats:
        return np.ascontiguousarray(fit.state[:, : -self.discrete.width])

    def _statistics(self, fit: MixtureFit) -> Floats:
        own = fit.state[:, -self.discrete.width :]
        if self.box is None:
            return own
        return np.vstack([own, np.maximum(self._totals - own.sum(axis=0), 1e-4 * self._totals)])

    def _discrete_of(self, points: Points) -> Discrete:
        return self.discrete if points is self.data else self._sample_discrete

    def full_log_joint(self, fit: MixtureFit) -> Floats:
        return self._log_joint(self.sample, fit, never_stop())

    def _log_joint(self, points: Points, fit: MixtureFit, stop: Stop) -> Floats:
        joint, state = np.zeros((points.blocks.rows, fit.size.k)), self.gaussian_state(fit)
        em.run(points, FORMS[fit.size.variant], state, stop, mode=SCORE, out=joint)
        joint -= np.log(np.maximum(state[:, SHARE] / state[:, SHARE].sum(), 1e-300))
        joint = with_background(joint, points.blocks, self.box)
        return joint + self._discrete_of(points).log_joint(self._statistics(fit))

    def _em(self, points: Points, fit: MixtureFit, passes: int, stop: Stop) -> MixtureFit:
        last = -math.inf
        for done in range(passes):
            memberships, log_densities = posterior(self._log_joint(points, fit, stop))
            log_likelihood = float(points.weights @ log_densities)
            converged = abs(log_likelihood - last) < 2e-5 * self.n
            if stop[0] or not math.isfinite(log_likelihood):
                return MixtureFit(fit.size, fit.state, (math.inf, math.inf))
            if converged or done == passes - 1:
                break
            fit, last = MixtureFit(fit.size, self._gathered(points, fit, memberships, stop)[0]), log_likelihood
        return MixtureFit(
            fit.size, fit.state, (-log_likelihood, self._step(points, fit, memberships, stop)[1]), converged
        )

    def _gathered(self, points: Points, fit: MixtureFit, memberships: Floats, stop: Stop) -> tuple[Floats, em.Pass]:
        own = np.ascontiguousarray(memberships[:, : fit.size.k])
        last = em.run(points, FORMS[fit.size.variant], self.gaussian_state(fit), stop, mode=SHARED, out=own)
        return np.hstack([last.image, self._discrete_of(points).statistics(own * points.weights[:, None])]), last

    def _step(self, points: Points, fit: MixtureFit, memberships: Floats, stop: Stop) -> tuple[Floats, float]:
        """The next state, and DNML at its expected statistics."""
        state, last = self._gathered(points, fit, memberships, stop)
        sizes, statistics = last.image[:, SHARE] * self.n, last.image.copy()
        statistics[:, SHARE] = sizes / max(float(sizes.sum()), 1e-300)
        rows = shortest_length(statistics, sizes, FORMS[fit.size.variant], float(sizes.sum()), points.scaling.floors)
        length = rows.length - float(last.totals[BLANK_ENTROPY]) + self.data.log_jacobian
        return state, length + self._rest(points, memberships)

    def _rest(self, points: Points, memberships: Floats) -> float:
        """The labels, the discrete cells, and the background's measurements with the box that holds them."""
        discrete, weighted = self._discrete_of(points), memberships * points.weights[:, None]
        length = discrete.length(discrete.statistics(weighted), points.weights)
        if self.box is not None:
            uniform = with_background(np.empty((len(weighted), 0)), points.blocks, self.box)[:, 0]
            length += len(self.box) * math.log(self.n) - float(weighted[:, -1] @ uniform)
        return length

    def _gather(self, size: Size, labels: Codes) -> Floats:
        memberships = (labels[:, None] == np.arange(size.k)) * self.sample_weights[:, None]
        memberships *= 1 if self.box is None else 1 - _FIRST_BACKGROUND_SHARE
        # A little of an average row keeps answers that a start has not seen possible.
        statistics = self._sample_discrete.statistics(memberships) + 0.1 * self._totals / self.n
        return np.hstack([super()._gather(size, labels), statistics])
