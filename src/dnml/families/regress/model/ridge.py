"""A ridge penalty per coefficient, by the concave-convex procedure on uLNML (Miyaguchi and Yamanishi 2018)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from dnml.arrays import Floats
from dnml.families.regress.model.fit import Penalised, Subset, linear_estimate
from dnml.families.regress.model.problem import Problem

_MOST_STEPS, _SETTLED, _BOUND = 1_000, 1e-4, 1e8


class Ridge(NamedTuple):
    coefficients: Floats
    variances: Floats
    """The diagonal of inv(X'X + penalties)."""
    squares: float
    length: float

    def next_penalties(self, degrees: int) -> Floats:
        return 1 / (self.coefficients**2 * degrees / self.squares + self.variances)


def ridge_at(problem: Problem, penalties: Floats) -> Ridge:
    """In the dual form, whose size is the rank, so it serves both long and wide tables."""
    scaled = problem.z / np.sqrt(penalties)[:, None]
    factor = np.linalg.cholesky(np.eye(scaled.shape[1]) + scaled.T @ scaled)
    whitened = solve_triangular(factor, np.column_stack([problem.target, scaled.T]), lower=True, check_finite=False)
    target, columns = whitened[:, 0], whitened[:, 1:]
    squares = max(problem.outside + float(target @ target), problem.floor)
    length = problem.data_length(np.array(squares), 2 * np.log(factor.diagonal()).sum())
    variances = np.maximum(1 - np.square(columns).sum(axis=0), 1e-15) / penalties
    return Ridge(target @ columns / np.sqrt(penalties), variances, squares, float(length))


def fit_ulnml(problem: Problem) -> Penalised:
    design, n = problem.design, problem.design.rows
    ridge = ridge_at(problem, penalties := np.full(len(design.x), float(n)))
    for _ in range(_MOST_STEPS):
        penalties = np.clip(ridge.next_penalties(problem.degrees), n / _BOUND, n * _BOUND)
        before, ridge = ridge.length, ridge_at(problem, penalties)
        if before - ridge.length < _SETTLED:
            break
    # No penalty becomes infinite, so a column counts as selected if the bound would grow without it.
    lost = ridge.coefficients**2 / ridge.variances / ridge.squares
    by_column = (problem.degrees * np.log1p(lost) + np.log(penalties * ridge.variances)) / 2
    savings = np.add.reduceat(np.maximum(by_column, 0), design.starts[:-1])
    variables, noise = np.flatnonzero(savings > 1e-6), math.sqrt(ridge.squares / problem.degrees)
    left = problem.outside + np.square(problem.target - ridge.coefficients @ problem.z).sum()
    likelihood = -n / 2 * math.log(2 * math.pi * noise**2) - left / (2 * noise**2)
    subset = Subset(tuple(variables.tolist()), ridge.length, likelihood, len(design.x) + 2)
    spread = noise * _posterior_draws(problem, penalties)
    estimate = linear_estimate(np.arange(len(design.x)), ridge.coefficients, spread, noise, n)
    return Penalised(subset, estimate, savings[variables])


def _posterior_draws(problem: Problem, penalties: Floats, count: int = 200) -> Floats:
    """Centred, for a noise of 1. They stand for a covariance that would have columns squared entries."""
    rng, z = np.random.default_rng(0), problem.z
    prior, scaled = rng.standard_normal((count, len(z))) / np.sqrt(penalties), z / penalties[:, None]
    seen = prior @ z + rng.standard_normal((count, z.shape[1]))
    return (prior - np.linalg.solve(np.eye(z.shape[1]) + z.T @ scaled, seen.T).T @ scaled.T) / math.sqrt(count)
