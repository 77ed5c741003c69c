"""The search for the shortest two-part code of a linear model, and the mixture that predicts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.families.regress.model.fit import Design, Estimate, Subset, linear_estimate, mixed_length
from dnml.families.regress.model.problem import Problem
from dnml.families.regress.model.sampling import sample
from dnml.families.regress.model.walk import Walk

_NONE = np.zeros(0, np.int64)
_SUBSET_ROUNDS, _MIXTURE_ROUNDS = 20, 40
_EXACT = 1e-20
"""The share of the target's variance that rounding may leave."""


class LinearSearch:
    def __init__(self, design: Design, y: Floats, rng: Generator) -> None:
        self.problem, self._y, self._rng = Problem.of(design, y), y, rng
        self.subsets = {0: self.problem.subset(())}
        """The best found at each size."""
        self.inclusion = np.zeros(design.variables)
        self.exact: Estimate | None = None
        self._walk = Walk(self.problem)
        if design.variables:
            self._explore()

    @property
    def best(self) -> Subset:
        return min(self.subsets.values(), key=lambda subset: subset.length)

    def reach(self, sizes: Sequence[int]) -> None:
        """Score these sizes too, without changing any other."""
        if missing := [k for k in sizes if k not in self.subsets and k <= self.problem.design.most]:
            self._start_at(self.best)
            self._walk.climb(max(missing))
            self._walk.descend()
            self._collect(missing)

    def estimate(self, subset: Subset) -> Estimate:
        return self.exact if self.exact and subset is self.best else self.problem.estimate(subset)

    def savings(self, subset: Subset) -> Floats:
        return self.problem.savings(subset)

    def average(self, favours_few: bool = False) -> Estimate:
        if self.exact or not self.problem.design.variables:
            return self.estimate(self.best)
        walk = Walk(problem := replace(self.problem, favours_few=favours_few))
        # A chain passes slowly between a sparse and a dense explanation, so it starts at the better.
        starts = [(self._columns(subset), len(subset.variables)) for subset in (self.best, self.subsets[0])]
        lengths = [self._by_background(columns) + problem.size_costs[k] for columns, k in starts]
        if (level := int(lengths[1].argmin())) and len(self.best.variables):
            walk.restart(_NONE, float(problem.backgrounds[level]), self.best.variance)
            walk.climb()
            k = int(walk.visited.lengths.argmin())
            starts.append((walk.best_columns(k), k))
            lengths.append(self._by_background(starts[-1][0]) + problem.size_costs[k])
        start = int(np.argmin([mixed_length(row) for row in lengths]))
        sampled = sample(walk, starts[start][0], int(lengths[start].argmin()), _MIXTURE_ROUNDS, self._rng)
        return sampled.estimate

    def _explore(self) -> None:
        problem, walk, slab = self.problem, self._walk, 1.0
        for _ in range(4):
            walk.restart(_NONE, 0.0, slab)
            walk.climb()
            if len(problem.z) <= min(problem.degrees - 2, len(walk.state.members), 400):
                # Variables that help only together are found from above.
                walk.restart(np.arange(len(problem.z)), 0.0, slab)
                walk.descend()
            self._collect([int(walk.visited.lengths.argmin())])
            if self.best is self.subsets[0] or 1 / 4 <= self.best.variance / slab <= 4:
                break
            slab = self.best.variance
        if self.best.variance < problem.slabs[-1] / 16 or not self._find_exact():
            self.inclusion = sample(walk, self._columns(self.best), None, _SUBSET_ROUNDS, self._rng).inclusion
        for _ in range(3):
            self._collect_near(len(self.best.variables))
            best = self.best
            self._start_at(best)
            walk.climb()
            self._start_at(best)
            walk.descend()
            self._collect_near(len(best.variables))
            if self.best is best:
                break
        if not self.exact and self.best.variance >= problem.slabs[-1] / 16:
            self._find_exact()

    def _find_exact(self) -> bool:
        """Least squares on the rows themselves keeps the digits that the updates lose."""
        design, y, problem = self.problem.design, self._y, self.problem

        def solved(variables: Sequence[int]) -> tuple[Floats, Floats]:
            x = design.x[design.columns(variables)]
            coefficients = np.linalg.lstsq(x.T, y)[0].astype(float)
            return coefficients, y - coefficients @ x

        def is_exact(left: Floats) -> bool:
            return bool(left @ left <= _EXACT * (y @ y))

        variables = list(self.best.variables)
        while not is_exact(left := solved(variables)[1]):
            if len(variables) >= min(design.most, len(self.best.variables) + 5):
                return False
            pulls = np.add.reduceat((design.x @ left) ** 2, design.starts[:-1])
            pulls[variables] = -1
            variables = sorted([*variables, int(pulls.argmax())])
        sizes = [np.abs(part).max() for c in solved(variables)[:1] for part in (c[r] for r in design.runs(variables))]
        needed = [v for v, size in zip(variables, sizes, strict=True) if size > math.sqrt(_EXACT)]
        variables = needed if is_exact(solved(needed)[1]) else variables
        columns = design.columns(variables)
        if len(columns) >= problem.degrees - 1:
            return False
        # The score is that of a residual at the floor, which keeps it finite.
        subset = problem.subset(tuple(variables))
        data = problem.data_length(np.zeros(1), np.log1p(problem.degrees * problem.slabs[-1:]) * len(columns))
        length = float(data[0] + problem.size_costs[len(variables)] + problem.slab_costs[-1])
        self.subsets[len(variables)] = subset._replace(length=min(length, subset.length))
        noise, self.inclusion = math.sqrt(_EXACT), np.isin(np.arange(design.variables), variables).astype(float)
        self.exact = linear_estimate(columns, solved(variables)[0], np.zeros((0, len(columns))), noise, design.rows)
        return True

    def _by_background(self, columns: Ints) -> Floats:
        problem = self.problem
        parts = np.array_split(problem.backgrounds, 1 if len(columns) < 100 else len(problem.backgrounds))
        lengths = np.concatenate([problem.lengths(columns, part) for part in parts])
        return problem.background_costs - np.logaddexp.reduce(-lengths, axis=1)

    def _columns(self, subset: Subset) -> Ints:
        return self.problem.design.columns(subset.variables)

    def _start_at(self, subset: Subset) -> None:
        self._walk.restart(self._columns(subset), 0.0, subset.variance if subset.variables else 0.25)

    def _collect_near(self, size: int) -> None:
        """A long table keeps its start, the sizes near the best, and a few between."""
        step = max(1, size // 20)
        self._collect([k for k in range(1, size + 11) if k <= 10 or k >= size - 10 or k % step == 0])

    def _collect(self, sizes: Sequence[int]) -> None:
        walk = self._walk
        for k in sizes:
            if k <= self.problem.design.most and walk.visited.lengths[k] < np.inf:
                variables, known = walk.variables(walk.best_columns(k)), self.subsets.get(k)
                if not known or known.variables != variables:
                    subset = self.problem.subset(variables)
                    self.subsets[k] = subset if not known or subset.length < known.length - 1e-7 else known
