"""From measurements to a fit: plain, or with the transform and background that shorten the code."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.families.clusters.model.discrete import Discrete
from dnml.families.clusters.model.extended import ExtendedClusters
from dnml.families.clusters.model.extended_model import ExtendedModel
from dnml.families.clusters.model.learner import PUBLISHED, GaussianClusters
from dnml.mixture.model.columnwise import measurement_lengths
from dnml.mixture.model.gaussian.data import Points, prepare
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.labelled import Labelled
from dnml.mixture.model.gaussian.layout import label_blocks
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.mixture.model.gaussian.transform import POWERS, Transform
from dnml.mixture.model.learner import MixtureFit
from dnml.mixture.model.rows import distinct_rows
from dnml.numerics.stop import never_stop
from dnml.report.certainty import PLAUSIBLE_NATS
from dnml.search.contract import Size
from dnml.search.multistart import Multistart
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Settings

_MOST_TRANSFORMS = 6


class Attempt(NamedTuple):
    family: GaussianClusters
    outcome: Outcome[MixtureFit]
    transform: Transform | None

    @property
    def has_background(self) -> bool:
        return isinstance(self.family, ExtendedClusters) and self.family.box is not None

    @property
    def length(self) -> float:
        """The shortest over all sizes. Naming a transform is paid for."""
        naming = len(self.transform.powers) * math.log(len(POWERS)) if self.transform else 0.0
        return naming + min(row.scores.get("dnml-soft", math.inf) for row in self.outcome.table)

    @property
    def components(self) -> GaussianModel | ExtendedModel:
        family = self.family
        return (
            family.extended_model(self.outcome.fit)
            if isinstance(family, ExtendedClusters)
            else family.model(self.outcome.fit)
        )


@dataclass(frozen=True, eq=False)
class Rows:
    values: Floats
    """(columns, rows): the measurements, then the categories' codes, then the counts."""
    measured: int
    levels: Ints
    weights: Floats
    forms: Sequence[str]

    def transformed(self, transform: Transform | None) -> Floats:
        if not transform:
            return self.values
        return np.vstack([transform.apply(self.values[: self.measured]), self.values[self.measured :]])

    def best_attempt(self, settings: Settings, transform: bool, outliers: bool) -> tuple[Attempt, Attempt]:
        """The attempt with the shortest code, and the plain one."""
        if not (transform or outliers):
            return (plain := self._attempt(settings, None, False)), plain
        quick = replace(settings, folds=None, resamples=None)
        best = plain = self._attempt(quick, None, False)
        if transform:
            best = self._best_transform(quick, plain)
        if outliers:
            rivals = [self._attempt(quick, own, True) for own in dict.fromkeys([None, best.transform])]
            best = min([best, *rivals], key=lambda attempt: attempt.length)
        # While plain clusters stay plausible, they are the easier answer to read and to defend.
        best = best if best.length < plain.length - PLAUSIBLE_NATS else plain
        return best if quick == settings else self._attempt(settings, best.transform, best.has_background), plain

    def code_length(self, labels: Ints, transform: Transform | None = None) -> float:
        """Under the form that codes these labels shortest."""
        k, stop = int(labels.max()) + 1, never_stop()
        possible = [name for name in self.forms if FORMS[name].least_rows(k, self.measured) <= self.weights.sum()]
        if not possible:
            raise InputError(f"{len(labels):,} rows are too few for {k:,} clusters. Merge some of the labels.")
        # Equal rows may carry different labels, so each pair of row and label is counted apart.
        points, rows = self._points(transform, labels[None])
        if len(self.values) == self.measured:
            return min(Labelled(points, FORMS[name], label_blocks(labels[rows]), k, stop).dnml() for name in possible)
        family = ExtendedClusters(points, Discrete.of(self.values[self.measured :, rows], self.levels), possible)
        parts = [family.labelled(Size(k, name), labels[rows], stop) for name in possible]
        return min(hard.dnml() + rest for hard, rest in parts)

    def _points(self, transform: Transform | None, *further: np.ndarray) -> tuple[Points, Ints]:
        """Rows that are alike in every column, `further` ones too, and an input row for each."""
        points, inverse = prepare(self.values[: self.measured], self.weights, transform)
        distinct = distinct_rows(np.vstack([inverse, self.values[self.measured :], *further]), self.weights)
        return points.subset(inverse[distinct.first], distinct.weights), distinct.first

    def _attempt(self, settings: Settings, transform: Transform | None, background: bool) -> Attempt:
        if len(self.values) == self.measured and not background:
            points, _ = prepare(self.values, self.weights, transform)
            family = GaussianClusters(points, self.forms, published=settings.criterion == PUBLISHED)
        else:
            points, rows = self._points(transform)
            widths = [np.nanmax(column) - np.nanmin(column) for column in map(points.column, range(points.m))]
            discrete = Discrete.of(self.values[self.measured :, rows], self.levels)
            family = ExtendedClusters(points, discrete, self.forms, np.log(widths) if background else None)
        return Attempt(family, select(Multistart(family), settings), transform)

    def _best_transform(self, settings: Settings, plain: Attempt) -> Attempt:
        """Surplus clusters hide skew, so start from logarithms too. Then alternate between groups and powers."""
        measurements = self.values[: self.measured]
        none, can_change = Transform.none_for(measurements), np.nanmin(measurements, axis=1) >= 0
        attempts = {tuple(none.powers): plain}
        pending = [np.where(can_change, 0.0, 1.0), self._powers_for(plain, none, can_change)]
        while pending and len(attempts) <= _MOST_TRANSFORMS:
            if tuple(powers := pending.pop(0)) not in attempts:
                attempts[tuple(powers)] = attempt = self._attempt(settings, replace(none, powers=powers), False)
                pending.append(self._powers_for(attempt, none, can_change))
        return min(attempts.values(), key=lambda attempt: attempt.length)

    def _powers_for(self, attempt: Attempt, none: Transform, can_change: np.ndarray) -> Floats:
        """Each column's best power by itself, given the attempt's groups."""
        labels = attempt.components.log_joint(self.transformed(attempt.transform)).argmax(axis=1)
        lengths = []
        for power in POWERS:
            transform = replace(none, powers=np.where(can_change, power, 1.0))
            values = transform.apply(self.values[: self.measured])
            slopes = [np.nan_to_num(transform.log_slopes(j, row)) @ self.weights for j, row in enumerate(values)]
            # The identity gets a head start, so that a column is not transformed for a trifle.
            lengths.append(measurement_lengths(values, labels, self.weights) - slopes + 2 * (power != 1))
        return np.array(list(POWERS))[np.argmin(lengths, axis=0)]
