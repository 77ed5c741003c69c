"""The paid code of a logistic model, by Laplace's approximation, and a stepwise search for the shortest."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dnml.arrays import Floats, Ints
from dnml.families.regress.model.fit import (
    MOST_COLUMNS,
    Design,
    Estimate,
    Subset,
    exponent_costs,
    subset_costs,
    weights_of,
)

_EXPONENTS = np.arange(-2, 5)
_SLABS, _SLAB_COSTS = 4.0**_EXPONENTS, exponent_costs(_EXPONENTS, 0, 1.5)
_INTERCEPT_VARIANCE, _PATIENCE, _RIVALS = 100.0, 6, 12


class Mode(NamedTuple):
    weights: Floats
    """The intercept, then the coefficients."""
    hessian: Floats
    length: float
    log_likelihood: float


def find_mode(x: Floats, y: Floats, variance: float, start: Floats | None = None) -> Mode:
    """Newton's method with step halving. `x` is (columns, rows)."""
    x = np.vstack([np.ones(len(y)), x])
    precisions = np.append(1 / _INTERCEPT_VARIANCE, np.full(len(x) - 1, 1 / variance))

    def objective(w: Floats) -> float:
        return float(np.logaddexp(0, (1 - 2 * y) * (w @ x)).sum() + precisions @ w**2 / 2)

    w = np.zeros(len(x)) if start is None else start
    value = objective(w)
    for _ in range(100):
        p = expit(w @ x)
        scaled = x * np.sqrt(p * (1 - p))
        hessian, gradient = scaled @ scaled.T + np.diag(precisions), x @ (y - p) - precisions * w
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-7:
            break
        while (tried := objective(w + step)) > value + 1e-9:
            step /= 2
        w, value = w + step, tried
    occam = (np.linalg.slogdet(hessian)[1] - np.log(precisions).sum()) / 2
    return Mode(w, hessian, value + float(occam), float(precisions @ w**2 / 2) - value)


class LogisticSearch:
    exact = None

    def __init__(self, design: Design, y: Floats) -> None:
        self._design, self._y = design, y
        self._size_costs = subset_costs(design.variables, np.arange(design.most + 1))
        self._scored: dict[tuple[int, ...], tuple[Subset, Mode]] = {}
        self.subsets: dict[int, Subset] = {}
        self._climb(self._score((), None), 0)
        best = None
        while best is not self.best:
            self._look_around(best := self.best)
        self._climb(best, 0)
        self.inclusion = np.zeros(design.variables)
        for weight, (subset, _) in zip(self._weights(), self._scored.values(), strict=True):
            self.inclusion[list(subset.variables)] += weight

    @property
    def best(self) -> Subset:
        return min(self.subsets.values(), key=lambda subset: subset.length)

    def reach(self, sizes: Sequence[int]) -> None:
        if max(sizes) > (last := max(known := dict(self.subsets))):
            self._climb(known[last], max(sizes))
            self.subsets |= known

    def estimate(self, subset: Subset) -> Estimate:
        mode = self._scored[subset.variables][1]
        spread = np.linalg.inv(np.linalg.cholesky(mode.hessian))
        return Estimate(self._design.columns(subset.variables), mode.weights[1:], spread, float(mode.weights[0]))

    def savings(self, subset: Subset) -> Floats:
        return np.array([self._without(subset, v).length - subset.length for v in subset.variables])

    def average(self) -> Estimate:
        """Over the subsets that were scored, and ridge regression on all variables."""
        design, rng = self._design, np.random.default_rng(0)
        ridges, basis = self._ridges()
        scored = [subset for subset, _ in self._scored.values()]
        weights = weights_of(np.array([*(subset.length for subset in scored), *(length for length, _ in ridges)]))
        weights[weights < 1e-3 * weights.max()] = 0
        weights /= weights.sum()
        mean, draws = np.zeros(len(design.x) + 1), []
        picks = np.diff(np.round(128 * np.append(0, weights.cumsum()))).astype(int)
        for i in np.flatnonzero(weights):
            mode = self._scored[scored[i].variables][1] if i < len(scored) else ridges[i - len(scored)][1]
            noise = rng.standard_normal((len(mode.weights), picks[i]))
            own = np.vstack([np.zeros(len(mode.weights)), np.linalg.solve(np.linalg.cholesky(mode.hessian).T, noise).T])
            own += mode.weights
            full = np.zeros((len(own), len(mean)))
            if i < len(scored):
                full[:, np.append(0, design.columns(scored[i].variables) + 1)] = own
            else:
                full[:, 0], full[:, 1:] = own[:, 0], own[:, 1:] @ basis.T
            mean += weights[i] * full[0]
            draws.append(full[1:])
        spread = (np.concatenate(draws) - mean) / math.sqrt(128)
        return Estimate(np.arange(len(design.x)), mean[1:], spread, float(mean[0]))

    def _ridges(self) -> tuple[list[tuple[float, Mode]], Floats]:
        x, ridges, start = self._design.x, [], None
        if not len(x):
            return [], x
        is_wide = len(x) >= x.shape[1]
        values, vectors = np.linalg.eigh(x.T @ x if is_wide else x @ x.T)
        kept = values > 1e-10 * values[-1]
        basis = x @ (vectors[:, kept] / np.sqrt(values[kept])) if is_wide else vectors[:, kept]
        z, exponents = basis.T @ x, np.arange(-1, 7)
        for exponent, cost in zip(exponents, exponent_costs(exponents, 1, 2), strict=True):
            mode = find_mode(z, self._y, 4.0**exponent / self._design.variables, start)
            ridges.append((mode.length + float(cost + self._size_costs[0]), mode))
            start = mode.weights
            if ridges[-1][0] > min(length for length, _ in ridges) + 3:
                break
        return ridges, basis

    def _weights(self) -> Floats:
        return weights_of(np.array([subset.length for subset, _ in self._scored.values()]))

    def _climb(self, subset: Subset, least: int) -> None:
        while len(subset.variables) < min(self._design.most, max(least, len(self.best.variables) + _PATIENCE)):
            if not (grown := self._grown(subset, 2)):
                return
            subset = min(grown, key=lambda rival: rival.length)

    def _look_around(self, subset: Subset) -> None:
        """Score its likeliest neighbours: one more, one fewer, one exchanged."""
        self._grown(subset, _RIVALS)
        for variable in subset.variables:
            if (smaller := self._without(subset, variable)).length < subset.length + 10 or len(subset.variables) <= 10:
                self._grown(smaller, 4)

    def _without(self, subset: Subset, variable: int) -> Subset:
        return self._score(tuple(v for v in subset.variables if v != variable), subset)

    def _grown(self, subset: Subset, count: int) -> list[Subset]:
        """With each of the variables that a score test ranks first."""
        design, mode = self._design, self._scored[subset.variables][1]
        if len(subset.variables) == design.most or len(mode.weights) > MOST_COLUMNS:
            return []
        x = np.vstack([np.ones(design.rows), design.x[design.columns(subset.variables)]])
        p = expit(mode.weights @ x)
        weights, scores, slab = p * (1 - p), design.x @ (self._y - p), subset.variance
        shared = design.x @ np.linalg.solve(np.linalg.cholesky(mode.hessian), x * weights).T
        curvatures = np.einsum("ji,ji,i->j", design.x, design.x, weights) - np.square(shared).sum(axis=1)
        ratios = 1 + slab * np.maximum(curvatures, 0)
        gains = (slab * scores**2 / ratios - np.log(ratios))[design.starts[:-1]]
        for v in np.flatnonzero(np.diff(design.starts) > 1):
            run = slice(design.starts[v], design.starts[v + 1])
            block = slab * ((design.x[run] * weights) @ design.x[run].T - shared[run] @ shared[run].T)
            block += np.eye(len(block))
            gains[v] = slab * scores[run] @ np.linalg.solve(block, scores[run]) - np.linalg.slogdet(block)[1]
        gains[list(subset.variables)] = -np.inf
        ranked = [v for v in np.argsort(-gains, kind="stable")[:count].tolist() if gains[v] > -np.inf]
        return [self._score(tuple(sorted([*subset.variables, v])), subset) for v in ranked]

    def _score(self, variables: tuple[int, ...], near: Subset | None) -> Subset:
        if variables not in self._scored:
            columns, k = self._design.columns(variables), len(variables)
            x, level = self._design.x[columns], int(np.searchsorted(_SLABS, near.variance if near else 1))
            mode = find_mode(x, self._y, _SLABS[level], near and self._start(near, columns))
            while k and (better := self._better_level(mode, level)) != level:
                other = find_mode(x, self._y, _SLABS[better], mode.weights)
                if other.length + _SLAB_COSTS[better] >= mode.length + _SLAB_COSTS[level]:
                    break
                mode, level = other, better
            length = mode.length + float(self._size_costs[k] + (k > 0) * _SLAB_COSTS[level])
            subset = Subset(
                variables, length, mode.log_likelihood, len(columns) + 1, float(_SLABS[level]) if k else 1.0
            )
            self._scored[variables] = subset, mode
            if k not in self.subsets or length < self.subsets[k].length - 1e-7:
                self.subsets[k] = subset
        return self._scored[variables][0]

    @staticmethod
    def _better_level(mode: Mode, level: int) -> int:
        """The neighbour that MacKay's fixed point for the prior variance points to."""
        used = len(mode.weights) - 1 - np.linalg.inv(mode.hessian).diagonal()[1:].sum() / _SLABS[level]
        ratio = mode.weights[1:] @ mode.weights[1:] / max(used, 1e-9) / _SLABS[level]
        return int(np.clip(level + (ratio > 1.3) - (ratio < 0.6), 0, len(_SLABS) - 1))

    def _start(self, near: Subset, columns: Ints) -> Floats:
        weights, known = np.zeros(len(self._design.x)), self._scored[near.variables][1].weights
        weights[self._design.columns(near.variables)] = known[1:]
        return np.append(known[0], weights[columns])
