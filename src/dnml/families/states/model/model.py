"""A fitted hidden Markov model, apart from the data that it came from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.families.states.model.chain import chances_of
from dnml.families.states.model.data import Roles, Sequences
from dnml.families.states.model.em import Smoothed, StateFit, posterior_of, weights_of
from dnml.families.states.model.emissions import CountRows, poisson_logs
from dnml.mixture.model.categorical.model import ClassModel
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.records import stored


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

    @classmethod
    def of(cls, data: Sequences, fit: StateFit) -> Self:
        emissions, roles = data.emissions[fit.size.variant], data.variants[fit.size.variant]
        parts = (kind.model(own) for kind, own in zip(emissions.kinds, emissions.split(fit.components), strict=True))
        models = [next(parts) if len(columns) else None for columns in (roles.measured, roles.items, roles.counted)]
        weights = np.eye(fit.size.k) if fit.mixing is None else weights_of(fit.mixing)
        return cls(roles, chances_of(fit.moves), weights, *models)  # type: ignore[arg-type]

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
        logs, offset = np.zeros((len(is_first), self.weights.shape[1])), 0.0
        if self.gaussian:
            logs += self.gaussian.log_joint(numbers[self.roles.measured])
        if self.classes:
            logs += self.classes.log_joint(answers[self.roles.items]) - np.log(self.classes.shares)
        if self.rates is not None:
            counts = CountRows.of(numbers[self.roles.counted], self.rates[0])
            logs, offset = logs + poisson_logs(counts.features, self.rates), counts.offset
        used = self.weights.any(axis=0)
        found = posterior_of(np.ascontiguousarray(logs[:, used]), is_first, self.chances, self.weights[:, used])
        return found._replace(log_likelihood=found.log_likelihood + offset)
