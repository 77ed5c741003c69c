"""From measurements to a fit: plain, or under the transform, factors and background that shorten the code."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.families.clusters.model.batches import best_shift, mean_of, shifted
from dnml.families.clusters.model.censoring import Censored
from dnml.families.clusters.model.discrete import Discrete
from dnml.families.clusters.model.extended import ExtendedClusters
from dnml.families.clusters.model.factors import FactorModel, Subspace, common_factors
from dnml.families.clusters.model.grouped import GroupedModel
from dnml.families.clusters.model.grouping import Grouper
from dnml.families.clusters.model.joining import CLEAR_NATS
from dnml.families.clusters.model.learner import PUBLISHED, GaussianClusters
from dnml.families.clusters.model.transform import POWERS, Transform
from dnml.families.clusters.search import Groups, Outside
from dnml.io.tables.columns import varies
from dnml.mixture.model.columnwise import measurement_lengths
from dnml.mixture.model.gaussian.data import Points, prepare
from dnml.mixture.model.gaussian.forms import CORRELATED, FORMS
from dnml.mixture.model.gaussian.labelled import Labelled
from dnml.mixture.model.gaussian.layout import label_blocks
from dnml.mixture.model.learner import MixtureFit
from dnml.mixture.model.posterior import posterior
from dnml.mixture.model.rows import distinct_rows
from dnml.numerics.stop import never_stop
from dnml.search.contract import Size
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import task_rng

_MOST_TRANSFORMS = 2
_REDRAWS = 3
_CENSORING = 3_000
"""Part of the seed of the draws, unlike any that the search uses."""


class Treatment(NamedTuple):
    """What stands between the measurements and the components."""

    forms: Sequence[str]
    transform: Transform | None = None
    has_factors: bool = False
    has_background: bool = False
    shifts: Floats | None = None
    is_open: bool = True
    """Whether other forms may replace the factors."""


class Attempt(NamedTuple):
    treatment: Treatment
    family: Groups
    outcome: Outcome[MixtureFit]
    subspace: Subspace | None

    @property
    def length(self) -> float:
        """Naming a transform is paid for."""
        transform = self.treatment.transform
        return self.family.length + (len(transform.powers) * math.log(len(POWERS)) if transform else 0.0)

    @property
    def parts(self) -> Any:
        learner, fit = self.family.learner, self.family.tree(self.outcome.fit).fit
        if isinstance(learner, ExtendedClusters):
            return learner.extended_model(fit)
        return FactorModel(self.subspace, learner.model(fit)) if self.subspace else learner.model(fit)

    def grouped(self, parts: Any) -> Any:
        groups = self.family.groups(self.outcome.fit)
        return GroupedModel(parts, groups) if groups.max() + 1 < len(groups) else parts


@dataclass(frozen=True, eq=False)
class Rows:
    values: Floats
    """(columns, rows): the measurements, then the categories' codes, then the counts."""
    measured: int
    levels: Ints
    weights: Floats
    batches: Ints | None = None
    censored: Censored | None = None
    entropy: float = 0.0
    """Of the values that were drawn for censored cells. A code gets it back."""

    def treated(self, treatment: Treatment) -> Floats:
        return self._treated(treatment, self.values, slice(None))[0]

    def best_attempt(
        self, first: Treatment, settings: Settings, may_transform: np.ndarray, outliers: bool
    ) -> tuple["Rows", Attempt, Attempt]:
        """These rows with any censored cells drawn, the attempt with the shortest code, and the plain one."""
        rng, rows = task_rng(settings.seed, _CENSORING), self
        if self.censored:
            rows = self._redrawn(None, rng)
        has_rivals = may_transform.any() or outliers or first.has_factors or self.censored or self.batches is not None
        quick = replace(settings, folds=None, resamples=None) if has_rivals else settings
        best = plain = rows._settled(first, quick)
        rivals = rows._transformed(plain, quick, may_transform)
        if outliers:
            treatments = [own.treatment._replace(has_background=True) for own in (plain, *rivals)]
            rivals += [rows._attempt(own, quick, plain.family.choices) for own in treatments]
        # While plain clusters stay plausible, they are the easier answer to read and to defend.
        if rivals and (rival := min(rivals, key=lambda own: own.length)).length < plain.length - CLEAR_NATS:
            best = rival
        for _ in range(_REDRAWS if self.censored else 0):
            rows = rows._redrawn(best, rng)
            best = rows._attempt(
                best.treatment, quick, None if best.treatment is plain.treatment else best.family.choices
            )
        if quick != settings and not best.outcome.is_partial:
            best = rows._attempt(best.treatment, settings, None if best is plain else best.family.choices)
        return rows, best, plain

    def code_length(self, labels: Ints, forms: Sequence[str]) -> float:
        """Under the form that codes these labels shortest."""
        k, stop = int(labels.max()) + 1, never_stop()
        possible = [name for name in forms if FORMS[name].least_rows(k, self.measured) <= self.weights.sum()]
        if not possible:
            raise InputError(f"{len(labels):,} rows are too few for {k:,} clusters. Merge some of the labels.")
        # Equal rows may carry different labels, so each pair of row and label is counted apart.
        points, rows = self._points(self.values, labels[None])
        if len(self.values) == self.measured:
            return min(Labelled(points, FORMS[name], label_blocks(labels[rows]), k, stop).dnml() for name in possible)
        learner = ExtendedClusters(points, Discrete.of(self.values[self.measured :, rows], self.levels), possible)
        parts = [learner.labelled(Size(k, name), labels[rows], stop) for name in possible]
        return min(hard.dnml() + rest for hard, rest in parts)

    def _treated(self, treatment: Treatment, values: Floats, rows: Any) -> tuple[Floats, Floats | float]:
        """Also each row's ln Jacobian."""
        jacobians: Floats | float = 0.0
        if transform := treatment.transform:
            values = transform.apply(values)
            jacobians = transform.log_jacobians(values)
        if treatment.shifts is not None and self.batches is not None:
            values = shifted(values, treatment.shifts, self.batches[rows])
        return values, jacobians

    def _points(self, values: Floats, *further: np.ndarray) -> tuple[Points, Ints]:
        """Rows that are alike in every column, `further` ones too, and an input row for each."""
        points, inverse = prepare(values[: self.measured], self.weights)
        distinct = distinct_rows(np.vstack([inverse, values[self.measured :], *further]), self.weights)
        return points.subset(inverse[distinct.first], distinct.weights), distinct.first

    def _attempt(self, treatment: Treatment, settings: Settings, choices: Mapping[str, int] | None) -> Attempt:
        values, log_densities = self._treated(treatment, self.values, slice(None))
        parameters = 0 if treatment.shifts is None else treatment.shifts[1:].size
        cost, subspace = parameters * math.log(self.weights.sum()) / 2, None
        if treatment.has_factors:
            subspace, more, nats = common_factors(values, self.weights)
            values, outside = subspace.split(values)
            log_densities, parameters, cost = log_densities + outside, parameters + more, cost + nats
        if len(self.values) == self.measured and not treatment.has_background:
            points = prepare(values, self.weights)[0]
            learner = GaussianClusters(points, treatment.forms, published=settings.criterion == PUBLISHED)
        else:
            points, rows = self._points(values)
            widths = [np.nanmax(column) - np.nanmin(column) for column in map(points.column, range(points.m))]
            discrete, box = Discrete.of(values[self.measured :, rows], self.levels), np.log(widths)
            learner = ExtendedClusters(points, discrete, treatment.forms, box if treatment.has_background else None)
        common = Outside(float(np.sum(self.weights * log_densities)) + self.entropy, parameters, cost)
        grouper = partial(
            Grouper, lengths=points.scaling.scale if subspace else 1.0, is_transformed=bool(treatment.transform)
        )
        family = Groups(learner, common, grouper, choices)
        return Attempt(treatment, family, select(family, settings), subspace)

    def _settled(self, treatment: Treatment, settings: Settings, choices: Mapping[str, int] | None = None) -> Attempt:
        """Factors miss a column that separates groups by itself. Where columns seem independent, all are fitted."""
        attempt = self._with_shifts(treatment, settings, choices)
        if not treatment.has_factors or not treatment.is_open or attempt.outcome.is_partial:
            return attempt
        values, jacobians = self._treated(attempt.treatment, self.values, slice(None))
        labels = np.unique(attempt.parts.log_joint(values).argmax(axis=1), return_inverse=True)[1]
        apart = replace(self, values=values).code_length(labels, ["tied-diagonal"])
        if apart - np.sum(self.weights * jacobians) > attempt.family.length:
            return attempt
        forms = [name for name in treatment.forms if FORMS[name].structure != CORRELATED]
        rival = self._attempt(attempt.treatment._replace(forms=forms, has_factors=False), settings, choices)
        return min(attempt, rival, key=lambda own: own.length)

    def _with_shifts(self, treatment: Treatment, settings: Settings, choices: Mapping[str, int] | None) -> Attempt:
        """Shifts start from the batches' means, and from matching each batch to a fit of the largest alone."""
        if self.batches is None:
            return self._attempt(treatment, settings, choices)
        values, weights = self.treated(treatment := treatment._replace(shifts=None)), self.weights
        members = [self.batches == batch for batch in range(self.batches.max() + 1)]
        sizes = np.array([weights[own].sum() for own in members])

        def attempt(shifts: Sequence[Floats]) -> Attempt:
            centred = np.array(shifts) - sizes @ np.array(shifts) / sizes.sum()
            return self._attempt(treatment._replace(shifts=centred), settings, choices)

        def matched_to(fitted: Attempt) -> Attempt:
            return attempt([best_shift(fitted.parts, values[:, own], weights[own]) for own in members])

        overall = mean_of(values[: self.measured], weights)[:, None]
        found = [attempt([mean_of(values[: self.measured, own] - overall, weights[own]) for own in members])]
        largest = members[int(sizes.argmax())]
        if largest.sum() > 2 * self.measured + 10 and all(varies(values[: self.measured, largest], axis=1)):
            alone = Rows(self.values[:, largest], self.measured, self.levels, weights[largest])
            found.append(matched_to(alone._attempt(treatment, replace(settings, sizes=None), None)))
        found.append(matched_to(min(found, key=lambda own: own.length)))
        return min(found, key=lambda own: own.length)

    def _transformed(self, plain: Attempt, settings: Settings, may_transform: np.ndarray) -> list[Attempt]:
        """By turns, the powers that suit the groups and the groups under those powers."""
        if not may_transform.any():
            return []
        none, attempts = Transform.none_for(self.values[: self.measured]), [plain]
        while len(attempts) <= _MOST_TRANSFORMS and not attempts[-1].outcome.is_partial:
            last = attempts[-1].treatment.transform or none
            lengths = self._lengths_by_power(attempts[-1], none, may_transform)
            powers = np.array(list(POWERS))[lengths.argmin(axis=0)]
            now = lengths[[list(POWERS).index(power) for power in last.powers], np.arange(self.measured)]
            naming = self.measured * math.log(len(POWERS)) * (last is none)
            if (now - lengths.min(axis=0)).sum() < naming + CLEAR_NATS or (powers == 1).all():
                break
            treatment = plain.treatment._replace(transform=replace(none, powers=powers))
            attempts.append(self._settled(treatment, settings, plain.family.choices))
            if attempts[-1].length > attempts[-2].length:
                break
        return attempts[1:]

    def _lengths_by_power(self, attempt: Attempt, none: Transform, may_transform: np.ndarray) -> Floats:
        """(powers, columns), each column by itself. Surplus components hide skew, so it is given the groups."""
        tree, parts = attempt.family.tree(attempt.outcome.fit), attempt.parts
        groups = np.append(tree.groups(1 + sum(join.nats > 0 for join in tree.joins)), -1)
        rows, lengths = slice(None, None, 1 + self.values.size // 2_000_000), []
        labels = groups[parts.log_joint(self._treated(attempt.treatment, self.values[:, rows], rows)[0]).argmax(axis=1)]
        if self.batches is not None:
            labels = labels + len(groups) * self.batches[rows]
        for power in POWERS:
            transform = replace(none, powers=np.where(may_transform, power, 1.0))
            values, weights = transform.apply(self.values[: self.measured, rows]), self.weights[rows]
            slopes = [np.nan_to_num(transform.log_slopes(j, row)) @ weights for j, row in enumerate(values)]
            # The identity gets a head start, so that a column is not transformed for a trifle.
            lengths.append(measurement_lengths(values, labels, weights) - slopes + 2 * (power != 1))
        return np.array(lengths)

    def _redrawn(self, attempt: Attempt | None, rng: np.random.Generator) -> "Rows":
        """Before any fit, a censored value follows a normal law with its column's mean and deviation."""
        assert self.censored
        centre, deviations = mean_of(self.censored.limits, self.weights)[:, None], self.censored.deviations[:, None]
        parts = attempt and attempt.parts

        def log_density(values: Floats, rows: Ints) -> Floats:
            if attempt is None:
                return -np.nansum(np.square((values[: self.measured] - centre) / deviations), axis=0) / 2
            treated, jacobians = self._treated(attempt.treatment, values, rows)
            return posterior(parts.log_joint(treated))[1] + jacobians  # type: ignore[union-attr]

        values, entropies = self.censored.completed(self.values, log_density, rng)
        return replace(self, values=values, entropy=float(self.weights @ entropies))
