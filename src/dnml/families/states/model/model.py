"""A fitted hidden Markov model, apart from the data that it came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.families.states.model.carrying import Carry
from dnml.families.states.model.chain import chances_of, relative_densities, smooth
from dnml.families.states.model.data import Roles, Sequences
from dnml.families.states.model.em import Smoothed, StateFit, posterior_of, weights_of
from dnml.families.states.model.emissions import CountRows, poisson_logs
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.records import stored

_LEVEL_ROUNDS = 3
"""The levels shape the innovations, and those the levels. At first nothing is carried."""


@stored("state-model")
@dataclass(frozen=True, eq=False)
class StateModel:
    roles: Roles
    chances: Floats
    """A row of transitions for each state, and then one for the opening of a sequence."""
    weights: Floats
    """(states, components)."""
    gaussian: GaussianModel | None = None
    classes: ClassModel | None = None
    rates: Floats | None = None
    slopes: Floats | None = None
    is_sudden: bool = False
    """These two are of an autoregression."""

    @classmethod
    def of(cls, data: Sequences, fit: StateFit) -> Self:
        emissions, roles = data.emissions[fit.size.variant], data.variants[fit.size.variant]
        parts = (kind.model(own) for kind, own in zip(emissions.kinds, emissions.split(fit.components), strict=True))
        models = [next(parts) if len(columns) else None for columns in (roles.measured, roles.items, roles.counted)]
        weights = np.eye(fit.size.k) if fit.mixing is None else weights_of(fit.mixing)
        plain = cls(roles, chances_of(fit.moves), weights, *models)  # type: ignore[arg-type]
        slopes, levels = data.carry or (None, None)
        return replace(plain, slopes=slopes, is_sudden=levels is not None)

    @property
    def transitions(self) -> Floats:
        return self.chances[:-1]

    @property
    def dwell_times(self) -> Floats:
        """The mean steps of one stay. It is infinite in a state that is never left."""
        leaving = (self.transitions * (1 - np.eye(len(self.transitions)))).sum(axis=1)
        return np.where(leaving > 1e-7, 1 / np.maximum(leaving, 1e-7), np.inf)

    def keep(self, states: Ints) -> Self:
        chances = self.chances[np.ix_(np.append(states, -1), states)]
        return replace(self, chances=chances / chances.sum(axis=1, keepdims=True), weights=self.weights[states])

    def smoothed(self, numbers: Floats, answers: Codes, is_first: Flags) -> Smoothed:
        levels = self.levels(numbers, answers, is_first) if self.is_sudden else None
        logs, offset = self._log_densities(numbers, answers, is_first, levels)
        used = self.weights.any(axis=0)
        found = posterior_of(np.ascontiguousarray(logs[:, used]), is_first, self.chances, self.weights[:, used])
        return found._replace(log_likelihood=found.log_likelihood + offset)

    def levels(self, numbers: Floats, answers: Codes, is_first: Flags) -> Floats:
        """The (measurements, rows) mean of each row's state. It never looks ahead, so a code may use it."""
        assert self.gaussian
        means = self.weights @ self.gaussian.means
        levels = numbers[self.roles.measured]
        for _ in range(_LEVEL_ROUNDS if self.is_sudden else 1):
            logs = self._log_densities(numbers, answers, is_first, levels)[0][:, self.weights.argmax(axis=1)]
            densities = relative_densities(np.ascontiguousarray(logs))[0]
            shares = smooth(densities, is_first, self.chances, forward=True)[0][:, : len(means)]
            levels = means.T @ shares.T / shares.sum(axis=1)
        return levels

    def _log_densities(
        self, numbers: Floats, answers: Codes, is_first: Flags, levels: Floats | None
    ) -> tuple[Floats, float]:
        """(rows, components), and the sum of what they lack."""
        logs, offset = np.zeros((len(is_first), self.weights.shape[1])), 0.0
        if self.gaussian:
            values = numbers[self.roles.measured]
            if self.slopes is not None:
                values, offset = Carry(self.slopes, levels).innovations(values, is_first, self.gaussian.center)
            logs += self.gaussian.log_joint(values)
        if self.classes:
            logs += self.classes.log_joint(answers[self.roles.items]) - np.log(self.classes.shares)
        if self.rates is not None:
            counts = CountRows.of(numbers[self.roles.counted], self.rates[0])
            logs, offset = logs + poisson_logs(counts.features, self.rates), offset + counts.offset
        return logs, offset
