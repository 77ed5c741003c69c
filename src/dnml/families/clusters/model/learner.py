"""Gaussian clusters as the search sees them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.random import Generator

from dnml.arrays import Codes, Floats, Ints
from dnml.codes.criteria import classical_scores
from dnml.codes.multinomial import code_length, log_complexity_between
from dnml.families.clusters.model.seeding import seed_labels, sphered
from dnml.families.clusters.model.splitting import best_cuts
from dnml.mixture.model.criteria import LIKELIHOOD_CRITERIA
from dnml.mixture.model.gaussian import em
from dnml.mixture.model.gaussian.data import Points, sample_of, sketch_of
from dnml.mixture.model.gaussian.expectation import BLANK_ENTROPY, COMPLETE, HARD, LABEL_ENTROPY, LOG_LIKELIHOOD, SCORE
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.labelled import Labelled
from dnml.mixture.model.gaussian.layout import LOG_SCALE, SHARE, label_blocks, means_of
from dnml.mixture.model.gaussian.lengths import shortest_length
from dnml.mixture.model.gaussian.maximisation import LEAST_TIE
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.mixture.model.learner import Mixture, MixtureFit, PassTotals, Split
from dnml.numerics.stop import Stop, never_stop
from dnml.search.contract import FitFailed, FitScores, Size, deviances, nats
from dnml.search.learner import Losses

PUBLISHED = "dnml-published"
ROUND_PASSES = (7, 400)
FINISHING_PASSES = 60
_EVERY_FORM_UP_TO, _LEADING_FORMS = 9, 2
_WITHIN_REACH = 100.0
"""Nats behind the shortest code. A form so near can lead a few sizes on, as one that follows a curve does."""


class GaussianClusters(Mixture):
    watched = ("dnml-soft",)
    survivors = (2,)
    tie = 0.05
    moves = 3
    is_sparing = False
    """Whether forms that trail go without starts of their own."""

    def __init__(
        self, data: Points, forms: Sequence[str] = tuple(FORMS), published: bool = False, sample: Points | None = None
    ) -> None:
        self.data = data
        self.variants = tuple(forms)
        extra = (PUBLISHED,) if published else ()
        self.criteria = nats("dnml", "dnml-soft", "dnml-robust", *extra, "lsc") | deviances(*LIKELIHOOD_CRITERIA)
        self.weights = data.weights
        self.n = data.blocks.total_weight
        self.largest = max(1, min(data.blocks.rows, round(self.n) - 1))
        self.sample = sample or sample_of(data)
        self.sample_weights = self.sample.weights
        self._sketch = sketch_of(self.sample)
        self._views = [np.ascontiguousarray(rows.T) for rows in (self._sketch, sphered(self._sketch))]
        self._gathering_passes = 3 if data.has_blanks else 1
        heaviest = int(self.sample_weights.argmax())
        is_tie = self.sample_weights[heaviest] > LEAST_TIE * self.sample.typical_weight
        self._tie_row = heaviest if is_tie else None

    def starts(self, size: Size) -> int:
        return int(np.clip(3e4 / (self.sample.blocks.rows * self.data.m * size.k), 2, 8))

    def start(self, size: Size, number: int, rng: Generator) -> MixtureFit:
        """By turns: careful k-means, k-means on sphered rows, and a rough grouping of each kind."""
        self._require_rows(size)
        view, tries, steps = ((0, 3, 3), (1, 2, 3), (0, 1, 0), (1, 1, 0))[number % 4]
        labels = seed_labels(self._views[view], self.sample_weights, size.k, tries, steps, rng)
        return self.from_labels(size, labels)

    def from_labels(self, size: Size, labels: Codes) -> MixtureFit:
        return MixtureFit(size, self._gather(size, labels))

    def adapt(self, fit: MixtureFit, size: Size, rng: Generator) -> list[MixtureFit]:
        self._require_rows(size)
        if size.k == fit.size.k:
            return [self.from_labels(size, self.sample_labels(fit)[0])]
        return super().adapt(fit, size, rng)

    def next_size(self, k: int) -> int:
        return k + k // 4 if self._is_open and k >= _EVERY_FORM_UP_TO else super().next_size(k)

    def variants_at(self, k: int, losses_below: Losses) -> Sequence[str]:
        if not self._is_open or k <= _EVERY_FORM_UP_TO or not losses_below:
            return self.variants
        leading = _shortest_forms(losses_below)
        return [name for name in self.variants if name in leading]

    def contenders(self, k: int, losses: Losses) -> Sequence[str]:
        """The forms whose codes lead or are near, and BIC's, whose choice is reported beside ours."""
        if not self.is_sparing or k < 2 or not losses:
            return self.variants

        def bic(name: str) -> float:
            return classical_scores(-losses[name][0], self.parameters(Size(k, name)), self.n)["bic"]

        shortest = _shortest_forms(losses)
        reach = losses[shortest[0]][-1] + _WITHIN_REACH
        return [min(losses, key=bic), *shortest, *(name for name in losses if losses[name][-1] <= reach)]

    @property
    def _is_open(self) -> bool:
        """With many forms to choose from, large sizes are searched sparingly."""
        return len(self.variants) > 4

    def splits(self, fit: MixtureFit, count: int, rng: Generator) -> Sequence[Split]:
        labels, _ = self.sample_labels(fit)
        cuts = best_cuts(self._sketch, self.sample_weights, labels, fit.size.k, count)
        sides = [(cut.cluster, self._sketch @ cut.direction > cut.threshold) for cut in cuts]
        if self._tie_row is not None:
            # No straight cut frees a heap of equal rows from the middle of a cluster.
            sides.append((int(labels[self._tie_row]), np.arange(len(labels)) == self._tie_row))
        splits = []
        for cluster, side in sides:
            halves = self._gather(Size(2, fit.size.variant), np.where(labels == cluster, side, -1))
            halves[:, LOG_SCALE] = fit.state[cluster, LOG_SCALE]
            splits.append(Split(cluster, halves))
        return splits

    def improve(self, fit: MixtureFit, round_: int, stop: Stop) -> MixtureFit:
        return self._em(self.sample, fit, ROUND_PASSES[round_], stop)

    def finish(self, fit: MixtureFit, stop: Stop) -> MixtureFit:
        return fit if self.sample is self.data else self._em(self.data, fit, FINISHING_PASSES, stop)

    def sample_log_joint(self, fit: MixtureFit) -> Floats:
        joint = np.empty((self.sample.blocks.rows, fit.size.k))
        em.run(self.sample, FORMS[fit.size.variant], fit.state, never_stop(), mode=SCORE, out=joint)
        return joint

    def assess(self, fit: MixtureFit, stop: Stop) -> FitScores:
        soft, hard = em.run(self.data, FORMS[fit.size.variant], fit.state, stop), self._labelled(fit, stop)
        lengths = self._expected_length(fit.size, soft), hard.dnml()
        found = self.assessed(fit.size, soft.totals, hard.sizes, *lengths, self.data.log_jacobian)
        return (
            replace(found, scores={**found.scores, PUBLISHED: hard.published()})
            if PUBLISHED in self.criteria
            else found
        )

    def assessed(
        self, size: Size, totals: Floats, sizes: Floats, soft: float, hard: float, jacobian: float
    ) -> FitScores:
        """From a soft pass's totals, the sizes by hard labels, and DNML at the expected and the hard statistics."""
        complete, entropy = float(totals[COMPLETE] - jacobian), float(totals[LABEL_ENTROPY])
        tally, labels = (
            PassTotals(float(totals[LOG_LIKELIHOOD] - jacobian), complete, entropy, sizes),
            code_length(sizes),
        )
        misfit = -complete - (labels - log_complexity_between(float(sizes.sum()), float(size.k)))
        terms = {"fit": misfit, "complexity": float(hard) - misfit - labels, "labels": labels}
        return self.assessment(size, tally, terms, {"dnml-soft": float(soft - entropy if size.k > 1 else hard)})

    def costly_scores(self, fit: MixtureFit, stop: Stop) -> Mapping[str, float]:
        hard = self._labelled(fit, stop)
        return {"dnml-robust": hard.robust(), "lsc": hard.lsc()}

    def parameters(self, size: Size) -> int:
        m = self.data.m
        return size.k - 1 + size.k * m + FORMS[size.variant].covariance_parameters(size.k, m)

    def reweighted(self, weights: Floats) -> Self:
        rows = np.flatnonzero(weights)
        return type(self)(self.data.subset(rows, weights[rows]), self.variants)

    def log_joint_under(self, training: Self, fit: MixtureFit, rows: Ints) -> Floats:
        points = self.data.subset(rows, np.ones(len(rows)))
        return training.model(fit).standard_log_joint(points.blocks) - points.log_jacobians()[:, None]

    def model(self, fit: MixtureFit) -> GaussianModel:
        last = em.run(self.data, FORMS[fit.size.variant], fit.state, never_stop())
        shares, scaling = fit.state[:, SHARE], self.data.scaling
        means = means_of(fit.state, self.data.m).copy()
        return GaussianModel(shares / shares.sum(), means, last.whiteners, scaling.center, scaling.scale)

    def gaussian_state(self, fit: MixtureFit) -> Floats:
        return fit.state

    def gaussian_model(self, fit: MixtureFit) -> GaussianModel:
        return GaussianClusters.model(self, replace(fit, state=self.gaussian_state(fit)))

    def full_log_joint(self, fit: MixtureFit) -> Floats:
        """The sample's, with a further column for any background."""
        return self.sample_log_joint(fit)

    def _labelled(self, fit: MixtureFit, stop: Stop) -> Labelled:
        form, labels = FORMS[fit.size.variant], np.zeros(self.data.blocks.weights.shape, np.int32)
        em.run(self.data, form, fit.state, stop, mode=HARD, labels=labels)
        return Labelled(self.data, form, labels, fit.size.k, stop)

    def _em(self, points: Points, fit: MixtureFit, passes: int, stop: Stop) -> MixtureFit:
        tolerance = 2e-5 * self.n
        last = em.run(points, FORMS[fit.size.variant], fit.state, stop, passes=passes, tolerance=tolerance)
        log_likelihood = float(last.totals[LOG_LIKELIHOOD])
        if not math.isfinite(log_likelihood):
            return MixtureFit(fit.size, last.state, (math.inf, math.inf))
        losses = (-log_likelihood, self._expected_length(fit.size, last))
        return MixtureFit(fit.size, last.state, losses, last.converged)

    def _expected_length(self, size: Size, last: em.Pass) -> float:
        """DNML at the expected statistics, which is at least its mean over the labels."""
        sizes = last.image[:, SHARE] * self.n
        rows = shortest_length(last.image, sizes, FORMS[size.variant], self.n, self.data.scaling.floors)
        return rows.length + code_length(sizes) - float(last.totals[BLANK_ENTROPY]) + self.data.log_jacobian

    def _gather(self, size: Size, labels: Codes) -> Floats:
        form, passes = FORMS[size.variant], self._gathering_passes
        return em.from_labels(self.sample, form, label_blocks(labels), size.k, passes, never_stop()).image

    def _require_rows(self, size: Size) -> None:
        needed = FORMS[size.variant].least_rows(size.k, self.data.m)
        if self.n < needed:
            raise FitFailed(f"{size.variant} covariances need at least {needed:,} rows at K = {size.k}")


def _shortest_forms(losses: Losses) -> list[str]:
    return sorted(losses, key=lambda name: losses[name][-1])[:_LEADING_FORMS]
