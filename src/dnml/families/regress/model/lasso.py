"""The lasso's penalties by stochastic gradient on luckiness NML.

This is our adaptation of the method that Miyaguchi, Matsushima and Yamanishi (2017) give for graphical models.
"""

import math

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.families.regress.model.fit import Penalised, Subset, linear_estimate
from dnml.families.regress.model.problem import Problem
from dnml.numerics.kernel import kernel

_UPDATES, _STEPS = 150, 10


@kernel
def _descend(z: Floats, norms: Floats, penalties: Floats, coefficients: Floats, residual: Floats, most: int) -> None:
    """Coordinate descent. Between passes over all columns, it passes over those in use."""
    over_all = True
    for _ in range(most):
        largest = 0.0
        for j in range(len(z)):
            if not over_all and coefficients[j] == 0:
                continue
            pull = norms[j] * coefficients[j]
            for i in range(len(residual)):
                pull += z[j, i] * residual[i]
            value = math.copysign(max(abs(pull) - penalties[j], 0.0), pull) / norms[j]
            step = value - coefficients[j]
            if step != 0:
                coefficients[j], largest = value, max(largest, norms[j] * step * step)
                for i in range(len(residual)):
                    residual[i] -= step * z[j, i]
        if over_all and largest < 1e-7:
            return
        over_all = largest < 1e-7


class LangevinSampler:
    """Langevin steps through data drawn from the luckiness NML law, with the lasso refitted to each."""

    def __init__(self, z: Floats, rng: Generator) -> None:
        self._z, self._rng, self._norms = z, rng, np.square(z).sum(axis=1)
        self._stride = min(1.0, 1.2 / z.shape[1] ** (1 / 6))
        self._y, self._coefficients = rng.standard_normal(int(z.shape[1])), np.zeros(len(z))

    def solve(self, y: Floats, penalties: Floats, start: Floats, passes: int = 300) -> tuple[Floats, Floats, float]:
        """The coefficients, the residual and the penalised loss."""
        coefficients, residual = start.copy(), y - start @ self._z
        _descend(self._z, self._norms, penalties, coefficients, residual, passes)
        return coefficients, residual, float(residual @ residual / 2 + penalties @ np.abs(coefficients))

    def active_shares(self, penalties: Floats, steps: int) -> Floats:
        """How often each coefficient is not 0. Over its penalty, that is its mean size under the law."""
        y, stride, counts = self._y, self._stride, np.zeros(len(penalties))
        coefficients, residual, loss = self.solve(y, penalties, self._coefficients)
        for _ in range(steps):
            noise = self._rng.standard_normal(len(y))
            proposal = y - stride**2 / 2 * residual + stride * noise
            fitted = self.solve(proposal, penalties, coefficients)
            back = (y - proposal + stride**2 / 2 * fitted[1]) / stride
            if self._rng.exponential() > fitted[2] - loss + (back @ back - noise @ noise) / 2:
                y, (coefficients, residual, loss) = proposal, fitted
            counts += coefficients != 0
        self._y, self._coefficients = y, coefficients
        return counts / steps


def learn_penalties(chain: LangevinSampler, y: Floats, z: Floats, rows: int, each: bool) -> tuple[Floats, Floats]:
    """The penalties, and the last coefficients. The gradient is their size, less their mean size under the law."""
    universal = math.sqrt(2 * rows * math.log(max(len(z), 2)))
    # A coefficient that is 0 only ever gets a higher penalty, so penalties of their own start low: one standard error.
    logs = [np.log(np.square(z).sum(axis=1)) / 2 if each else np.full(len(z), math.log(universal))]
    coefficients = np.zeros(len(z))
    for t in range(_UPDATES):
        coefficients = chain.solve(y, penalties := np.exp(logs[-1]), coefficients)[0]
        seen, expected = penalties * np.abs(coefficients), chain.active_shares(penalties, _STEPS)
        if not each:
            seen, expected = seen.sum(), expected.sum()
        step = 0.5 * (1 + t / 10) ** -0.6 * (seen - expected) / (1 + seen + expected)
        logs.append(np.clip(logs[-1] - step, math.log(1e-3 * math.sqrt(rows)), math.log(10 * universal)))
    return np.exp(np.mean(logs[_UPDATES // 2 :], axis=0)), coefficients


def fit_lasso(problem: Problem, noise: float, rng: Generator, each: bool) -> Penalised:
    """One penalty for all columns, or one for `each`. The law needs the noise, which was estimated beforehand."""
    design, chain, y = problem.design, LangevinSampler(problem.z, rng), problem.target / noise
    penalties, coefficients = learn_penalties(chain, y, problem.z, n := design.rows, each)
    coefficients, residual, loss = chain.solve(y, penalties, coefficients, 20_000)
    columns, constant = (
        np.flatnonzero(coefficients),
        (n * math.log(2 * math.pi * noise**2) + problem.outside / noise**2),
    )
    variables = np.flatnonzero(np.add.reduceat(np.abs(coefficients), design.starts[:-1]))
    likelihood = -(constant + float(residual @ residual)) / 2
    subset = Subset(tuple(variables.tolist()), constant / 2 + loss, likelihood, len(columns) + 2)
    z = problem.z[columns]
    spread = noise * np.linalg.inv(
        np.linalg.cholesky(z @ z.T + np.diag(penalties[columns] / np.abs(coefficients[columns])))
    )
    return Penalised(subset, linear_estimate(columns, noise * coefficients[columns], spread, noise, n))
